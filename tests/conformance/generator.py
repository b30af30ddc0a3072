"""Makes a small random model, its inputs and its targets from a seed."""

import contextlib
import copy
import functools
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import onnx
from onnx import helper
from onnx.reference import ReferenceEvaluator

from tests.conformance.draft import Draft, Interface, Tensor, type_of
from tests.conformance.placement import Piece, Placer, can_share_function
from tests.conformance.recipes import RECIPES, Recipe, Result
from tests.conformance.trial import Expected, Trial
from tests.support import models, runtime

Direction = Literal["up", "down"]

# The opsets that onnxruntime runs. Others are reached as targets, and judged by the way back.
_RUNNABLE = {"": range(7, 27), models.ML: range(1, 6)}
_ATTEMPTS = 8


@dataclass
class _Stage:
    """One use of an operator, and what it computed."""

    recipe: Recipe
    draft: Draft
    outputs: dict[str, Any]
    exact: bool
    by_the_text: dict[str, Any]

    def expected(self, name: str) -> Expected:
        how = {"departure": self.draft.departure, "by_the_text": self.by_the_text.get(name)}
        return Expected(self.outputs[name], self.recipe.op, self.exact, self.draft.precision, **how)


@functools.cache
def _versions() -> dict[str, list[int]]:
    versions: dict[str, list[int]] = {}
    for schema in onnx.defs.get_all_schemas_with_history():
        versions.setdefault(schema.name, []).append(schema.since_version)
    return {op: sorted(history) for op, history in versions.items()}


@functools.cache
def _exists(recipe: Recipe, opset: int) -> bool:
    return opset >= _versions()[recipe.op][0] and not onnx.defs.get_schema(recipe.op, opset, recipe.domain).deprecated


def _draw(rng: random.Random, recipes: Sequence[Recipe]) -> Recipe:
    return rng.choices(recipes, [recipe.weight for recipe in recipes])[0]


def _opsets(rng: random.Random, recipe: Recipe, direction: Direction) -> tuple[int, int] | None:
    """A source and a target on either side of one of the operator's versions."""
    runnable = _RUNNABLE[recipe.domain]
    sources = [opset for opset in runnable if _exists(recipe, opset)]
    latest = runnable[-1] if recipe.domain else onnx.defs.onnx_opset_version()
    # An operator's last versions mostly add types, so its early ones count for more.
    changes = [v for v in _versions()[recipe.op] if v > runnable[0] for _ in range(1 if v > 21 else 4)]
    change = rng.choice(changes) if changes and rng.random() < 0.9 else rng.choice(runnable[1:])
    if direction == "up":
        sources = [opset for opset in sources if opset < change][-rng.choice([1, 3, 30]) :]
        targets = range(change, latest + 1)[: rng.choice([1, 30, 30])]
    else:
        sources = [opset for opset in sources if opset >= change][: rng.choice([1, 30])]
        targets = (
            range(runnable[0], change)[-rng.choice([1, 3, 30]) :] if rng.random() < 0.93 else range(1, min(7, change))
        )
    return (rng.choice(sources), rng.choice(targets)) if sources else None


def _model(interface: Interface, nodes: list[onnx.NodeProto], outputs: list[onnx.ValueInfoProto]) -> onnx.ModelProto:
    graph = helper.make_graph(nodes, "g", interface.inputs, outputs, interface.initializers)
    imports = [helper.make_opsetid(*entry) for entry in interface.opsets.items()]
    return helper.make_model(graph, opset_imports=imports, ir_version=interface.ir_version)


def _evaluate(draft: Draft) -> dict[str, Any]:
    """The results by onnx's reference implementation."""
    inputs = [onnx.ValueInfoProto(name=name) for name in draft.operands]
    graph = helper.make_graph(draft.nodes, "g", inputs, [onnx.ValueInfoProto(name=name) for name in draft.outputs])
    with np.errstate(all="ignore"):
        results = ReferenceEvaluator(graph, opsets=draft.interface.opsets).run(None, draft.operands)
    return dict(zip(draft.outputs, results, strict=True))


def _write(
    rng: random.Random, interface: Interface, recipe: Recipe, before: list[_Stage], offer: Tensor | None
) -> _Stage | None:
    """Tries until onnxruntime runs what the recipe wrote: it has no kernel for many valid types and options."""
    for tried in range(_ATTEMPTS):
        attempt = copy.copy(interface)
        attempt.inputs, attempt.initializers, attempt.feeds = (
            [*interface.inputs],
            [*interface.initializers],
            {**interface.feeds},
        )
        draft = Draft(rng, attempt, recipe.op, recipe.domain, offer if tried < 2 else None)
        with np.errstate(all="ignore"):
            recipe.write(draft)
        nodes = [node for part in (*(stage.draft for stage in before), draft) for node in part.setup + part.nodes]
        model = _model(attempt, nodes, [onnx.ValueInfoProto(name=name) for name in draft.outputs])
        with contextlib.suppress(*runtime.ERRORS, ValueError):  # The reference has gaps too.
            outputs = dict(zip(draft.outputs, runtime.run(model, attempt.feeds), strict=True))
            by_the_text = _evaluate(draft) if draft.departure else {}
            # The reference lets numpy widen integers.
            by_the_text = {name: np.asarray(value, outputs[name].dtype) for name, value in by_the_text.items()}
            if any(np.ndim(value) != np.ndim(outputs[name]) for name, value in by_the_text.items()):
                continue  # No declaration of the output would fit both.
            vars(interface).update(vars(attempt))
            return _Stage(recipe, draft, outputs, recipe.result is not Result.ROUNDED, by_the_text)
    return None


def _stages(rng: random.Random, interface: Interface, recipe: Recipe) -> list[_Stage]:
    """The recipe's operator, at times between others that feed it and read from it."""
    others = [r for r in RECIPES.values() if not r.domain and _exists(r, interface.opsets[""])]
    plan = [
        _draw(rng, [r for r in others if r.result is not Result.ROUNDED]) for _ in range(rng.choice([0, 0, 0, 1, 1, 2]))
    ]
    plan += [recipe] + [_draw(rng, others) for _ in range(rng.choice([0, 0, 0, 1]))]
    stages: list[_Stage] = []
    for step in plan:
        last = stages[-1] if stages else None
        offer = None
        # Most operators would turn a difference in rounding into a large one.
        if last and not last.draft.departure and (last.exact or step.result is Result.MOVED):
            name, value = rng.choice(list(last.outputs.items()))
            offer = Tensor(name, value) if isinstance(value, np.ndarray) else None
        if stage := _write(rng, interface, step, stages, offer):
            if last and offer and any(offer.name in node.input for node in stage.draft.nodes):
                stage.exact &= last.exact
                if not last.exact:
                    stage.draft.precision = min(stage.draft.precision, last.draft.precision)
            stages.append(stage)
        elif step is recipe:
            return []
    return stages


def _place(
    rng: random.Random, interface: Interface, placer: Placer, stages: list[_Stage]
) -> tuple[list[onnx.NodeProto], dict[str, Expected]]:
    """The nodes of the main graph, and its outputs."""
    last = stages[-1]
    twin = None
    if interface.ir_version >= 8 and len(last.draft.nodes) == 1 and rng.random() < 0.25:
        twin = _write(rng, interface, last.recipe, stages, None)
    if twin:
        stages = [*stages, twin]
        if len(both := last.draft.nodes + twin.draft.nodes) == 2 and can_share_function(both):
            last.draft.nodes, twin.draft.nodes = ([call] for call in placer.share_function(both))

    nodes = [node for stage in stages for node in stage.draft.setup + stage.draft.nodes]
    read = {name for node in nodes for name in node.input}
    outputs = {
        name: stage.expected(name)
        for stage in stages
        for name in stage.outputs
        if name not in read or rng.random() < 0.3
    }
    if all(isinstance(output.value, np.ndarray) for output in outputs.values()):
        for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 2])):
            # The nodes before the cut stay outside, so that operands come from an enclosing scope.
            cut = rng.choice([0, rng.randrange(len(nodes)), len(nodes) - 1])
            inner = {name: outputs.pop(name) for node in nodes[cut:] for name in node.output if name in outputs}
            piece = placer.nest(Piece(nodes[cut:], inner))
            outputs |= piece.outputs
            nodes = nodes[:cut] + piece.nodes
    return nodes, outputs


def _declare(rng: random.Random, model: onnx.ModelProto, outputs: dict[str, Any]) -> None:
    """Gives the outputs their types, with the lengths that inference finds or with none."""
    inferred = onnx.shape_inference.infer_shapes(model).graph
    known = {value.name: value.type.tensor_type.shape.dim for value in inferred.value_info}
    if rng.random() < 0.3:  # As many exporters do.
        model.graph.value_info.extend(value for value in inferred.value_info if value.name not in outputs)
        for index, node in enumerate(model.graph.node):
            node.name = f"node{index}"
    for name, value in outputs.items():
        if isinstance(value, list):
            model.graph.output.append(
                helper.make_tensor_sequence_value_info(name, type_of(value[0].dtype if value else "f4"), None)
            )
            continue
        found = [axis.dim_value for axis in known.get(name, [])] if rng.random() < 0.6 else []
        dims = [length if found[axis : axis + 1] == [length] else None for axis, length in enumerate(value.shape)]
        model.graph.output.append(helper.make_tensor_value_info(name, type_of(value.dtype), dims))


def generate(seed: int, direction: Direction, ops: Sequence[str] = ()) -> Trial | None:
    """None if onnxruntime runs nothing that was drawn. `ops` limits the operator that the model is about."""
    rng = random.Random(f"{direction} {seed}")
    recipes = [RECIPES[op] for op in ops or RECIPES]
    for _ in range(100):
        recipe = _draw(rng, recipes)
        if opsets := _opsets(rng, recipe, direction):
            break
    else:
        return None
    source, target = opsets
    versions = {"": rng.randint(11, 22), recipe.domain: source}
    usual = models.ir_version_for(versions[""], versions.get(models.ML))
    interface = Interface(versions, max(usual, rng.choice([3, 4, 8, 10])))
    if not (stages := _stages(rng, interface, recipe)):
        return None
    placer = Placer(rng, interface)
    nodes, outputs = _place(rng, interface, placer, stages)
    model = _model(interface, nodes, [])
    if placer.functions:
        model.functions.extend(placer.functions)
        model.opset_import.append(helper.make_opsetid(models.LOCAL, 1))
    _declare(rng, model, {name: output.value for name, output in outputs.items()})
    back = rng.randint(source, _RUNNABLE[recipe.domain][-1]) if direction == "down" else None
    return Trial(recipe.op, model, interface.feeds, list(outputs.values()), recipe.domain, target, back)

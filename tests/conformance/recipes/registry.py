"""The table of recipes, by operator."""

import enum
from collections.abc import Callable
from dataclasses import dataclass

from tests.conformance.draft import Draft

Write = Callable[[Draft], None]


class Result(enum.Enum):
    MOVED = enum.auto()  # Elements change places but not values, so an error in them does not grow.
    EXACT = enum.auto()  # Any correct rewrite gives the same values.
    ROUNDED = enum.auto()  # A rewrite may round in another order.


@dataclass(frozen=True)
class Recipe:
    op: str
    domain: str
    write: Write
    result: Result
    weight: float  # How often it is drawn, which follows how much there is to get wrong.


RECIPES: dict[str, Recipe] = {}


def recipe(ops: str, result: Result, weight: float = 1, domain: str = "") -> Callable[[Write], Write]:
    def register(write: Write) -> Write:
        RECIPES.update({op: Recipe(op, domain, write, result, weight) for op in ops.split()})
        return write

    return register


MOVED, EXACT, ROUNDED = Result

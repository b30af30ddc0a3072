"""Draws time against nodes."""

from pathlib import Path

from matplotlib.figure import Figure


def draw(curves: dict[str, dict[int, float]], path: Path) -> None:
    """`curves` holds each tool's seconds by the number of nodes."""
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for tool, curve in curves.items():
        axes.loglog(*zip(*sorted(curve.items()), strict=True), marker="o", label=tool)
    axes.set(xlabel="nodes", ylabel="seconds", title="Opset 11 to 21, whole process")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)

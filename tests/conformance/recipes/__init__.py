"""For each operator, a function that writes a random, valid use of it whose result the standard defines."""

from . import (
    attention,
    containers,
    control_flow,
    elementwise,
    indexing,
    layout,
    linear,
    ml,
    normalization,
    quantization,
    reduction,
    sampling,
    signal,
    text,
    windows,
)
from .registry import RECIPES, Recipe, Result

__all__ = [
    "RECIPES",
    "Recipe",
    "Result",
    "attention",
    "containers",
    "control_flow",
    "elementwise",
    "indexing",
    "layout",
    "linear",
    "ml",
    "normalization",
    "quantization",
    "reduction",
    "sampling",
    "signal",
    "text",
    "windows",
]

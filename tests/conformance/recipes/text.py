"""Operators on strings and bits."""

from typing import Any

import numpy as np

from tests.conformance.draft import Draft, Shape, Tensor, type_of
from tests.conformance.recipes.registry import EXACT, recipe


def _words(d: Draft, shape: Shape) -> Tensor:
    return d.data(np.asarray(d.numpy.choice(["a b", "B", "c", "a"], shape), object))


@recipe("StringConcat", EXACT, 0.1)
def string_concat(d: Draft) -> None:
    d.emit(_words(d, [2]), _words(d, [2]))


@recipe("RegexFullMatch StringNormalizer StringSplit", EXACT, 0.1)
def string_unary(d: Draft) -> None:
    d.emit(_words(d, [3]), outputs=1 + (d.op == "StringSplit"), pattern="a.*", locale="C", is_case_sensitive=1)


@recipe("TfIdfVectorizer", EXACT, 0.1)
def tf_idf(d: Draft) -> None:
    grams = {"min_gram_length": 1, "max_gram_length": 1, "max_skip_count": 0}
    d.emit(
        d.other(np.int64, [2, 5]),
        mode="TF",
        ngram_counts=[0],
        ngram_indexes=[0, 1],
        pool_int64s=[1, 2],
        **dict[str, Any](grams),
    )


@recipe("BitCast", EXACT)
def bit_cast(d: Draft) -> None:
    x = d.first(
        extreme=True, among=("float32", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
    )
    d.emit(x, to=type_of(f"{d.pick('i', 'u')}{x.dtype.itemsize}"))

"""Einsum, against numpy."""

import numpy as np
import pytest

from tests.support.cases import Close, Malformed, Refused


def model(equation, *shapes, kind="float"):
    names = "abc"[: len(shapes)]
    inputs = ", ".join(
        f"{kind}{f'[{shape}]' if shape else ''} {name}" for shape, name in zip(shapes, names, strict=True)
    )
    return inputs, f'y = Einsum<equation = "{equation}">({", ".join(names)})'


def lowered(name, equation, shapes, ops, kind="float", **options):
    def want(**operands):
        return np.einsum(equation, *map(np.float64, operands.values()))

    return Close(name, 12, 11, *model(equation, *shapes, kind=kind), ops, want=want, **options)


CASES = [
    lowered("matrix_product", "ij,jk->ik", ["N,3", "3,M"], "MatMul", empty="N"),
    lowered("attention_scores", "bhqd, bhkd -> bhqk", ["N,2,S,4", "N,2,T,4"], "Transpose MatMul"),
    lowered("shared_weights", "bsd,de->bse", ["N,S,3", "3,4"], "MatMul"),
    lowered("transpose", "ijk->kij", ["2,3,4"], "Transpose"),
    lowered("identity", "ij->ij", ["2,3"], "Identity"),
    lowered("sum", "ijk->j", ["2,N,4"], "ReduceSum"),
    lowered("outer_product", "i,j->ij", ["N", "M"], "Unsqueeze Mul"),
    lowered("scalar_operand", ",ij->ji", ["", "2,3"], "Mul Transpose"),
    lowered("dot_product", "i,i", ["N", "N"], "Unsqueeze Unsqueeze MatMul Squeeze"),
    lowered("matrix_and_vector", "ij,j", ["2,3", "3"], "Unsqueeze MatMul Squeeze"),
    lowered("implicit_output_is_sorted", "bZ,Za", ["2,3", "3,4"], "MatMul Transpose"),
    lowered("capitals_sort_first", "aB", ["2,3"], "Transpose"),
    lowered("two_inner_axes", "ijk,kjl->il", ["N,3,4", "4,3,2"], "... MatMul ...", lacks="Shape"),
    lowered("two_dynamic_inner_axes", "ijk,jkl->il", ["2,J,K", "J,K,3"], "... MatMul ...", empty="J"),
    lowered("axis_of_one_operand_is_summed_first", "ijx,jk->ik", ["2,3,4", "3,2"], "ReduceSum MatMul"),
    lowered("three_operands", "ij,jk,kl->li", ["2,3", "3,4", "4,2"], "MatMul MatMul Transpose"),
    lowered("axis_that_a_later_operand_needs", "ij,ij,jk->k", ["2,3", "2,3", "3,4"], "... MatMul ..."),
    lowered("diagonal", "bii->bi", ["N,3,3"], "Reshape Gather"),
    lowered("dynamic_trace", "ii", ["N,N"], "... Gather ReduceSum"),
    lowered("diagonal_of_three_axes", "ijii->ji", ["3,2,3,3"], "... Gather ... Gather"),
    lowered("ellipsis_broadcasts", "...ij,...jk->...ik", ["4,1,2,3", "5,3,2"], "... MatMul ..."),
    lowered("inner_axis_of_length_1_broadcasts", "ij,jk->ik", ["2,1", "3,4"], "... Mul", lacks="MatMul"),
    lowered("integers", "ij,jk->ik", ["2,3", "3,4"], "MatMul", "int64"),
    lowered("float16_computes_in_float", "ij,jk->i", ["2,3", "3,4"], "Cast Cast ... Cast", "float16"),
    lowered("letters_tell_the_rank", "ij,jk->ik", ["2,3", "3,4"], "MatMul", unranked="a b"),
    Refused("ellipsis_of_unknown_rank", 12, 11, *model("...i->i", "2,3"), "rank", unranked="a"),
    Malformed("too_many_terms", 12, 11, *model("i,i->i", "2"), "does not fit its inputs"),
    Malformed("wrong_rank", 12, 11, *model("ijk->i", "2,3"), "does not fit the rank"),
    Malformed("unknown_output_axis", 12, 11, *model("ij->k", "2,3"), "one that no input has"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()

"""The reductions of ScatterElements and ScatterND."""

import pytest

from tests.support.cases import Exact, Refused

# Each with the opset that it appears in, and what it does to numbers.
REDUCTIONS = [("add", 16, "Add"), ("mul", 16, "Mul"), ("max", 18, "Max"), ("min", 18, "Min")]
REPEATED = {"i": [[1, -3, 1], [0, 3, -1]]}


def elements(reduction):
    return f'y = ScatterElements<reduction = "{reduction}", axis = -1>(x, i, u)'


def tuples(reduction):
    return f'y = ScatterND<reduction = "{reduction}">(x, i, u)'


CASES = [
    Exact("no_reduction", 18, 13, "float[2,4] x, int64[2,1] i = {1, 1}, float[2,1] u", elements("none"),
          "ScatterElements", attrs={"axis": -1}),
    Exact("add_stays_where_it_exists", 18, 16, "float[2,4] x, int64[2,3] i, float[2,3] u", elements("add"),
          "ScatterElements", feed=REPEATED),
    *(Exact(f"{how}_at_distinct_elements", since, since - 1, "float[N,4] x, int64[1,3] i = {1, -1, 0}, float[1,3] u",
            elements(how), f"GatherElements {op} ScatterElements", attrs={"axis": -1})
      for how, since, op in REDUCTIONS),
    *(Exact(f"{how}_at_distinct_tuples", since, since - 1, "float[2,3,2] x, int64[2,2] i = {1, -1, 0, 2}, float[2,2] u",
            tuples(how), f"GatherND {op} ScatterND", attrs={})
      for how, since, op in REDUCTIONS),
    *(Exact(f"{how}_at_repeated_elements", since, since - 1, "float[2,4] x, int64[2,3] i, float[2,3] u", elements(how),
            "... Loop Reshape", warns="became a Loop", feed=REPEATED)
      for how, since, _ in REDUCTIONS),
    *(Exact(f"{how}_at_repeated_tuples", since, since - 1, "float[3,N] x, int64[3,1] i = {2, 0, -1}, float[3,N] u",
            tuples(how), "... Loop ...", warns="became a Loop")
      for how, since, _ in REDUCTIONS),
    *(Exact(f"{how}_of_bool", 16, 13, "bool[2,4] x, int64[2,3] i, bool[2,3] u", elements(how), "... Loop Reshape",
            warns="became a Loop", feed=REPEATED)
      for how in ("add", "mul")),
    Exact("negative_index_may_repeat_along_a_dynamic_axis", 16, 13, "float[N] x, int64[2] i = {0, -1}, float[2] u",
          elements("add"), "... Loop ...", warns="became a Loop"),
    Exact("no_updates", 16, 13, "float[4] x, int64[K] i, float[K] u", elements("add"), "... Loop ...",
          warns="became a Loop", feed={"i": [], "u": []}),
    Refused("unknown_type", 16, 13, "float[4] x, int64[2] i, float[2] u", elements("add"), "element type",
            untyped="x u"),
    Refused("unknown_rank", 16, 13, "float[4] x, int64[2] i, float[2] u", elements("add"), "rank", unranked="x i"),
    Refused("tuples_of_run_time_width", 16, 13, "float[4] x, int64[2,W] i, float[2] u", tuples("add"),
            "length of an input's axis"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

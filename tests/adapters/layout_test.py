"""Concat, Flatten, DepthToSpace and Tile."""

import numpy as np
import pytest

from tests.support.cases import Exact, Refused

CRD = 'y = DepthToSpace<blocksize = 2, mode = "CRD">(x)'

CASES = [
    Exact("Concat_writes_out_its_default", 3, 4, "float[2,3] x", "y = Concat(x, x)", "Concat", attrs={"axis": 1},
          want=lambda x: np.hstack([x, x])),
    Exact("Concat_keeps_its_axis", 3, 13, "float[2,3] x", "y = Concat<axis = 0>(x, x)", "Concat", attrs={"axis": 0},
          want=lambda x: np.vstack([x, x])),
    Exact("any_input_of_Concat_tells_the_rank", 11, 10, "float[2,3] x, float[2,1] z", "y = Concat<axis = -1>(x, z)",
          "Concat", attrs={"axis": 1}, unranked="x"),
    Refused("Concat_of_unknown_rank", 11, 10, "float[2,3] x", "y = Concat<axis = -1>(x, x)", "rank is unknown",
            unranked="x"),
    Exact("Flatten_negative_axis", 11, 10, "float[2,3,4] x", "y = Flatten<axis = -1>(x)", "Flatten", attrs={"axis": 2}),
    Exact("DepthToSpace_in_the_old_order", 11, 10, "float[1,8,2,3] x",
          'y = DepthToSpace<blocksize = 2, mode = "DCR">(x)', "DepthToSpace", attrs={"blocksize": 2}),
    Exact("DepthToSpace_reorders_its_channels", 11, 10, "float[N,12,H,W] x", CRD, "Gather DepthToSpace",
          attrs={"blocksize": 2}),
    Exact("DepthToSpace_with_dynamic_channels", 11, 10, "float[1,C,2,3] x", CRD, "Shape ... Gather DepthToSpace",
          dims=[{"C": 4}, {"C": 12}]),
    Exact("Tile_gets_a_count_for_every_axis", 5, 6, "float[2,3,2] x, float n = {3}, float a = {1}", "y = Tile(x, n, a)",
          "Tile", consts={1: [1, 3, 1]}, want=lambda x: np.tile(x, (1, 3, 1))),
    Exact("Tile_with_a_run_time_count", 5, 13, "float[2,3] x, float n, float a = {0}", "y = Tile(x, n, a)",
          "Cast Reshape Concat Tile", feed={"n": 2}, want=lambda x, n: np.tile(x, (2, 1))),
    Refused("Tile_along_a_run_time_axis", 5, 6, "float[2,3] x, float n, float a", "y = Tile(x, n, a)",
            "axis is only known"),
    Refused("Tile_of_unknown_rank", 5, 6, "float[2,3] x, float n = {1}", "y = Tile(x, n, n)", "rank", unranked="x"),
    Exact("one_Tile_for_each_axis", 6, 5, "float[2,3,2] x, int64[3] r = {2, 1, 3}", "y = Tile(x, r)", "Tile Tile",
          consts={1: 3, 2: 2}),
    Refused("Tile_with_run_time_counts", 6, 5, "float[2] x, int64[1] r", "y = Tile(x, r)", "repeats is only known"),
    Refused("Tile_of_unknown_type", 6, 5, "float[2] x, int64[1] r = {2}", "y = Tile(x, r)", "element type",
            untyped="x"),
    Refused("Tile_of_integers", 6, 5, "int64[2] x, int64[1] r = {2}", "y = Tile(x, r)", "only floats"),
    Refused("count_that_float16_cannot_hold", 6, 5, "float16[2] x, int64[1] r = {2049}", "y = Tile(x, r)",
            "hold its counts"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()

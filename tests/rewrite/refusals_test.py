"""A refusal lists every blocker, with its place, a way out, and the opset that is in reach."""

import pytest

from tests.support import models
from tests.support.rewrite import assert_refused
from tools.python import opshift

BLOCKED = """
    g (float[2,3] x, int64[1] a, bool c, string[2] s) => (float[?,?] y, float[?,?] z, float[?,?] w, string[2] t) {
        [first] y = ReduceMax(x, a)
        [choice] z = If<then_branch = yes () => (float[?,?] p) { [second] p = ReduceMax(x, a) },
                        else_branch = no () => (float[?,?] q) { q = Relu(x) }>(c)
        w = local.f(x, a)
        t = StringConcat(s, s) }
    <local> f (v, axes) => (r) { [third] r = ReduceMax(v, axes) }"""


def test_one_run_finds_them_all():
    refusal = assert_refused(BLOCKED, 22, 13, "only known at run time")
    assert {(blocker.node, blocker.place) for blocker in refusal.blockers} == {
        ("first", "graph 'g'"),
        ("second", "graph 'g' > If 'choice' then_branch"),
        ("third", "function 'local.f'"),
        ("t", "graph 'g'"),
    }
    assert {blocker.way_out for blocker in refusal.blockers} == {
        "make it a constant, or target opset 18 or later",
        "target opset 20 or later",
    }
    assert refusal.reachable_opset == 20
    assert str(refusal).count("only known at run time") == 1


def test_an_upgrade_names_the_highest_opset_in_reach():
    text = """g (float[2,3] x, float[3] p) => (float[3] saved) {
        y, m, v, saved, other = BatchNormalization(x, p, p, p, p) }"""
    assert assert_refused(text, 9, 21, "saved mean").reachable_opset == 13


def test_a_blocker_inside_a_rewrite_names_the_source_node():
    refusal = assert_refused("g (float[2] x) => (float[2] y) { [act] y = Gelu(x) }", 20, 8, "its rewrite uses Erf")
    assert [(blocker.op_type, blocker.node) for blocker in refusal.blockers] == [("Gelu", "act")]
    assert refusal.reachable_opset == 9


@pytest.mark.parametrize(("element", "first"), [("bfloat16", 13), ("float8e5m2", 19), ("int4", 21)])
def test_a_type_that_the_target_lacks_is_refused(element, first):
    text = f"g ({element}[2] x) => (float[2] y) {{ y = Cast<to = 1>(x) }}"
    assert assert_refused(text, 25, first - 1, element).reachable_opset == first


def test_a_signature_that_the_target_lacks_is_refused():
    text = """g (int64 n, bool c) => (int64[?] y) {
        y = Loop<body = b (int64 i, bool go) => (bool on, int64 k) { on = Identity(go)  k = Identity(i) }>(n, c) }"""
    assert_refused(text, 11, 10, "at least 3 inputs")


@pytest.mark.parametrize(("target", "message"), [(28, "opset 28"), ({"acme": 2}, "domain 'acme'")])
def test_a_target_that_does_not_exist_is_a_usage_error(target, message):
    with pytest.raises(opshift.UsageError, match=message):
        opshift.convert_version(models.parse("g (float[2] x) => (float[2] y) { y = Relu(x) }", 13), target)

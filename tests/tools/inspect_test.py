import os

import onnx

from tests.tools import support
from tests.tools.support import run, run_json, save


def test_interface_operators_and_functions(tmp_path):
    graph = """
        g (float[n,?,3] x, seq(int64[2]) s, map(string, float) m, optional(bool[]) o, bool c, float[1] w = {1})
          => (float[n,?,3] y) {
            y = If(c) <then_branch = a () => (float[n,?,3] p) { p = local.F(x) },
                       else_branch = b () => (float[n,?,3] q) { q = Relu(x) }>
        }
        <domain: "local", opset_import: ["" : 18]> F (i) => (j) { j = Relu(i) }"""
    facts = run_json("inspect", save(tmp_path / "m.onnx", graph, 18, ', "local" : 1'))
    assert (facts["ir_version"], facts["opsets"]) == (10, {"ai.onnx": 18, "local": 1})
    assert {value["name"]: value["type"] for value in facts["inputs"]} == {
        "x": "float[n,?,3]",
        "s": "seq(int64[2])",
        "m": "map(string, float[])",
        "o": "optional(bool[...])",
        "c": "bool[]",
    }
    assert facts["outputs"] == [{"name": "y", "type": "float[n,?,3]"}]
    assert facts["operators"] == {"If": 1, "Relu": 2, "local.F": 1}
    assert (facts["functions"], facts["inline_bytes"], facts["data_files"]) == (["local.F"], 4, [])


def test_targets_are_what_convert_does(tmp_path):
    model = save(tmp_path / "m.onnx", support.RUN_TIME_AXES, 18)
    targets = run_json("inspect", model)["targets"]
    assert [target["opset"] for target in targets] == list(range(7, onnx.defs.onnx_opset_version() + 1))
    for target in targets:
        assert target["reachable"] == (target["opset"] >= 18)
        assert [(cause["op_type"], cause["count"]) for cause in target["blocked_by"]] == [("ReduceMax", 1)] * (
            not target["reachable"]
        )
        run(
            "convert",
            "--dry-run",
            "--target-opset",
            target["opset"],
            model,
            tmp_path / "o.onnx",
            status=int(not target["reachable"]),
        )
    text = run("inspect", model).stdout
    assert f"ai.onnx 18-{targets[-1]['opset']}  reachable" in text
    assert "ai.onnx 7-17   blocked" in text and "ai.onnx 7-17   1 ReduceMax: " in text


def test_the_ml_domain_has_targets_of_its_own(tmp_path):
    model = save(
        tmp_path / "m.onnx", "g (float[2] x) => (float[2] y) { y = ai.onnx.ml.Binarizer(x) }", 13, ', "ai.onnx.ml" : 2'
    )
    targets = run_json("inspect", model)["targets"]
    assert [t["opset"] for t in targets if t["domain"] == "ai.onnx.ml" and t["reachable"]] == [1, 2, 3, 4, 5]


def test_data_files_whole_short_and_missing(tmp_path):
    model = support.save_with_data(tmp_path / "m.onnx")
    assert run_json("inspect", model)["data_files"] == [
        {"location": "weights.bin", "tensors": 2, "bytes": 8192, "fault": None}
    ]
    os.truncate(tmp_path / "weights.bin", 8191)
    assert "cut short" in run_json("inspect", model)["data_files"][0]["fault"]
    assert "cut short" in run("inspect", model).stdout
    (tmp_path / "weights.bin").unlink()
    assert "weights.bin" in run_json("inspect", model)["data_files"][0]["fault"]


def test_a_terabyte_of_weights_is_not_read(tmp_path):
    model = support.save_with_sparse_data(tmp_path / "m.onnx", 1 << 40)
    assert "1.0 TiB in weights.bin (1 tensor): whole" in run("inspect", model).stdout


def test_an_unreadable_file(tmp_path):
    (tmp_path / "m.onnx").touch()
    assert "empty" in run_json("inspect", tmp_path / "m.onnx", status=3)["error"]["message"]

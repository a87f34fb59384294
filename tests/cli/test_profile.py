import json
import re
from pathlib import Path

import pytest

from tests.cli import models

QUICKLY = ("--seconds", "0.01", "--threads", "1")


def test_a_step_has_its_layers_and_its_work(hotgraph):
    report = hotgraph.json("profile", "dense.pbtxt", "--batch", "2", *QUICKLY)
    (step,) = report["steps"]
    assert (step["name"], step["layers"]) == ("product", ["product", "sum", "y"])
    assert (step["ops"], step["runs"], step["kernels"]) == (["matmul", "add", "relu"], 1, 1)
    assert [tensor["shape"] for tensor in step["inputs"] + step["outputs"]] == [[2, 3], [3, 4], [2, 4]]
    assert (step["flops"], step["bytes"]) == (2 * 2 * 3 * 4, 4 * (6 + 12 + 4 + 8))
    rates = report["attainable"]
    floor = max(step["flops"] / rates["flops_per_s"]["fp32"], step["bytes"] / rates["bytes_per_s"])
    assert step["floor_us"] == pytest.approx(1e6 * floor)
    assert min(step["us"], report["compute_ms"]) > 0


def test_the_table_leaves_out_the_common_scope(hotgraph):
    Path("m.pbtxt").write_text(
        models.placeholder("x", [4, 4])
        + models.float_node("net/first", "MatMul", "x", "x")
        + models.float_node("net/second", "Softmax", "net/first")
    )
    text = hotgraph.succeeds("profile", "m.pbtxt", *QUICKLY)
    assert re.search(r" first +matmul +float32\[4,4\] -> float32\[4,4\]\n.* second +softmax", text)
    assert re.search(r"100\.0%.* 2 +total\n$", text)


def test_the_timeline_has_each_step_in_turn(hotgraph):
    Path("m.pbtxt").write_text(models.DENSE + models.float_node("scores", "Softmax", "y"))
    steps = hotgraph.json("profile", "m.pbtxt", "--timeline", "t.json", *QUICKLY)["steps"]
    events = [event for event in json.loads(Path("t.json").read_text())["traceEvents"] if event["ph"] == "X"]
    assert [(event["name"], event["ts"], event["dur"]) for event in events] == [
        ("product", 0, steps[0]["us"]),
        ("scores", steps[0]["us"], steps[1]["us"]),
    ]


def test_the_timeline_may_not_replace_the_model(hotgraph):
    assert "overwrite the model" in hotgraph.fails("profile", "dense.pbtxt", "--timeline", "dense.pbtxt")


def test_each_op_on_the_host_is_a_step(hotgraph):
    where = models.float_node("places", "Where", "y")
    Path("m.pbtxt").write_text(
        models.DENSE + where + models.node("twice", "AddV2", "places", "places", T="type: DT_INT64")
    )
    steps = hotgraph.json("profile", "m.pbtxt", *QUICKLY)["steps"]
    hosted = [step for step in steps if step["tactic"] == "host"]
    assert [step["name"] for step in hosted] == ["places", "twice"]
    assert all(step["us"] > 0 and "depend on the data" in step["slow_reason"] for step in hosted)

"""What a build says about the engine that it has made."""

import re
from pathlib import Path

import numpy as np

from tests.cli import models, networks

BUILD = ("-o", "m.hotgraph", "--threads", "1")


def lines_of(text):
    """The text after each label."""
    return {line[:13].strip(): line[13:] for line in text.splitlines()}


def test_it_fits_in_a_dozen_lines(hotgraph):
    np.save("samples.npy", networks.pictures(8))
    text = hotgraph.succeeds(
        "build", networks.convnet().save(), *BUILD, "--precision", "int8", "--calibrate", "samples.npy"
    )
    assert len(text.splitlines()) <= 12
    assert {"graph", "work", "error", "memory", "slow path", "saved"} <= set(lines_of(text))


def test_it_counts_nodes_kernels_and_memory(hotgraph):
    lines = lines_of(hotgraph.succeeds("build", "dense.pbtxt", *BUILD))
    assert (lines["graph"], lines["slow path"]) == ("5 nodes in, 3 ops after rewriting, 1 kernel out", "none")

    report = hotgraph.json("build", "dense.pbtxt", *BUILD, "--batch", "1,1000")
    assert report["graph"] == {"model_nodes": 5, "ops": 3}
    small, large = (tuned["plan"] for tuned in report["tuned"])
    assert small["buffer_bytes"] < 1000 * 4 * 4 <= large["buffer_bytes"] < large["device_bytes"]


def test_an_engine_file_has_no_nodes_to_count(hotgraph):
    lines = lines_of(hotgraph.succeeds("build", Path(__file__).with_name("version1.hotgraph"), *BUILD))
    assert lines["graph"] == "3 ops after rewriting, 1 kernel out"


def test_it_says_what_is_slow_and_why(hotgraph):
    Path("m.pbtxt").write_text(models.DENSE + models.float_node("places", "Where", "y"))
    assert re.fullmatch(
        r"shapes depend on the data.*: 1 op \(where\), such as 'places'",
        lines_of(hotgraph.succeeds("build", "m.pbtxt", *BUILD))["slow path"],
    )
    narrow = hotgraph.succeeds("build", "dense.pbtxt", *BUILD, "--precision", "fp16")
    assert lines_of(narrow)["slow path"] == "the device lacks fp16, so 100.0% of the work is computed in fp32"


def test_a_batch_that_must_be_split_is_a_slow_path(hotgraph):
    report = hotgraph.json("build", "dense.pbtxt", *BUILD, "--batch", "100000", "--memory-limit", "1MB")
    (path,) = report["tuned"][0]["plan"]["slow_paths"]
    assert "in slices" in path["reason"]


def test_it_claims_nothing_of_shapes_that_it_lacks(hotgraph):
    Path("m.pbtxt").write_text(models.placeholder("x", [-1, -1]) + models.float_node("y", "Relu", "x"))
    lines = lines_of(hotgraph.succeeds("build", "m.pbtxt", *BUILD))
    assert "kernel" not in lines["graph"]
    assert "not known" in lines["slow path"]

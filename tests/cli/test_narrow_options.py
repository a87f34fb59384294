"""The options of builds in a narrow precision."""

import numpy as np
import pytest

from tests.cli import models

BUILD = ("build", "dense.pbtxt", "-o", "m.hotgraph")


@pytest.mark.parametrize("size", ["1GiB", "1.5GB", "512 mib", "800000kB", "1000000000"])
def test_a_memory_limit_takes_any_unit(hotgraph, size):
    np.testing.assert_allclose(hotgraph.run("dense.pbtxt", "--memory-limit", size)["y"], models.dense(models.X))


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *[("--memory-limit", size) for size in ["0", "-1GiB", "GiB", "1 bit", "1e30GB"]],
        *[("--max-error", error) for error in ["-1", "nan", "2%"]],
        *[("--scale", scale) for scale in ["1/0", "1,,2", ""]],
        ("--ranges", "kl"),
        ("--preprocess", "resnet"),
        ("--calibrate", ""),
        ("--calibrate-limit", "5"),
    ],
)
def test_a_bad_value_is_wrong_usage(hotgraph, option, value):
    assert option in hotgraph.fails(*BUILD, option, value, status=2)


def test_a_tolerance_of_one_must_say_its_unit(hotgraph):
    assert "such as 1%" in hotgraph.fails("eval", "dense.pbtxt", "--data", "in.npz", "--tolerance", "1", status=2)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("dense.pbtxt", "overwrite the model"),
        ("in.npz", "overwrite the samples"),
        ("./m.hotgraph", "both the engine and its calibration"),
        ("nowhere/ranges", "cannot write nowhere/ranges"),
    ],
)
def test_the_calibration_is_saved_over_nothing_else(hotgraph, path, message):
    assert message in hotgraph.fails(*BUILD, "--precision", "int8", "--calibrate", ".", "--save-calibration", path)


def test_no_engine_is_written_if_there_is_no_calibration_to_save(hotgraph):
    assert "calibrat" in hotgraph.fails(*BUILD, "--save-calibration", "ranges")


def test_every_report_has_the_engines_accuracy(hotgraph):
    built = hotgraph.json(*BUILD, "--precision", "fp16", "--calibrate", "in.npz", "--max-error", "none")
    assert set(built["accuracy"]) == {"error", "max_error", "method", "raised", "compact", "work"}
    assert (built["precision"], built["accuracy"]["max_error"]) == ("fp16", None)
    for words in [
        ("run", "--inputs", "in.npz", "--save", "out.npz"),
        ("bench", "--seconds", "0"),
        ("eval", "--data", "in.npz", "--reference", "dense.pbtxt"),
    ]:
        report = hotgraph.json(*words, "m.hotgraph")
        assert (report["arithmetic"], report["accuracy"]) == (built["arithmetic"], built["accuracy"])

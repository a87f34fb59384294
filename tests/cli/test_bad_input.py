from pathlib import Path

import numpy as np
import pytest

from tests.cli import models
from tests.cli.models import X


def assert_says(message, *parts):
    assert all(part in message for part in parts), message


@pytest.mark.parametrize("command", [("inspect",), ("bench",), ("build", "-o", "m"), ("run", "--save", "out.npz")])
def test_a_missing_model(hotgraph, command):
    assert_says(hotgraph.fails(*command, "absent.pb"), "absent.pb", "No such file")


def test_missing_inputs(hotgraph):
    assert_says(hotgraph.refuses_to_run("dense.pbtxt", inputs="absent.npz"), "absent.npz", "No such file")
    assert_says(hotgraph.fails("run", "dense.pbtxt", "--save", "out.npz"), "'x' is missing", "float32[?, 3]")


@pytest.mark.parametrize("name", ["dense.pbtxt", "m.hotgraph", "in.npz"])
def test_a_cut_off_file(hotgraph, name):
    hotgraph.succeeds("build", "dense.pbtxt", "-o", "m.hotgraph")
    Path(name).write_bytes(Path(name).read_bytes()[:-20])
    assert_says(hotgraph.refuses_to_run("m.hotgraph" if name == "in.npz" else name), name, "cut off")


@pytest.mark.parametrize(
    "contents", [b"", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), b"<html>Not found</html>"], ids=["empty", "png", "html"]
)
@pytest.mark.parametrize(
    ("name", "advice"), [("m.pb", "m.pb"), ("m.hotgraph", "not an engine file"), ("in.npz", "numpy.savez")]
)
def test_a_foreign_file(hotgraph, name, advice, contents):
    Path(name).write_bytes(contents)
    assert_says(hotgraph.refuses_to_run("dense.pbtxt" if name == "in.npz" else name), name, advice)


@pytest.mark.parametrize("model", ["dense.pbtxt", "m.hotgraph"])
@pytest.mark.parametrize(
    ("arrays", "parts"),
    [
        ({"image": X}, ["'image'", "'x'"]),
        ({"x": X.T}, ["'x'", "[3, 2]", "[?, 3]"]),
        ({"x": X[0]}, ["'x'", "[3]", "[?, 3]"]),
        ({"x": X.astype(np.float64)}, ["'x'", "float64", "float32"]),
    ],
)
def test_wrong_inputs(hotgraph, model, arrays, parts):
    hotgraph.succeeds("build", "dense.pbtxt", "-o", "m.hotgraph")
    np.savez("in.npz", **arrays)
    assert_says(hotgraph.refuses_to_run(model), *parts)


def test_a_shape_that_fails_inside_the_model(hotgraph):
    Path("m.pbtxt").write_text(
        models.placeholder("x", [-1, 3])
        + models.constant("shape", np.array([-1, 4]))
        + models.float_node("regroup", "Reshape", "x", "shape")
    )
    assert_says(hotgraph.refuses_to_run("m.pbtxt"), "'x' float32[2, 3]", "regroup")


def test_cuda_with_no_gpu(hotgraph):
    assert_says(hotgraph.refuses_to_run("dense.pbtxt", "--device", "cuda"), "GPU", "cpu")


def test_unsupported_ops_are_listed_at_once(hotgraph):
    odd = models.float_node("first", "Frobnicate", "y") + models.float_node("second", "Discombobulate", "first")
    Path("m.pbtxt").write_text(models.DENSE + odd)
    assert_says(hotgraph.refuses_to_run("m.pbtxt"), "Frobnicate", "first", "Discombobulate", "second")


@pytest.mark.parametrize(
    ("option", "value", "advice"),
    [
        ("--precision", "fp16", "built in fp32"),
        ("--tags", "train", "tags"),
        ("--signature", "other", "serving_default"),
        ("--feeds", "product", '["x"]'),
        ("--outputs", "sum", '["y"]'),
    ],
)
def test_options_that_contradict_an_engine(hotgraph, option, value, advice):
    hotgraph.succeeds("build", "dense.pbtxt", "-o", "m.hotgraph")
    assert_says(hotgraph.refuses_to_run("m.hotgraph", option, value), value, advice)


@pytest.mark.parametrize("output", ["absent/m.hotgraph", "saved", ""])
def test_the_output_is_checked_before_the_model_is_read(hotgraph, output):
    assert_says(hotgraph.fails("build", "absent.pb", "-o", output), "cannot write", output)


def test_the_model_and_the_inputs_are_never_overwritten(hotgraph):
    Path("saved/variables").mkdir()
    Path("saved/variables/variables.index").touch()
    Path("link").symlink_to("saved")
    for model, output in [
        ("dense.pbtxt", "./dense.pbtxt"),
        ("saved/", "link/saved_model.pbtxt"),
        ("saved/saved_model.pbtxt", "saved/variables/variables.index"),
    ]:
        assert_says(hotgraph.fails("build", model, "-o", output), "overwrite the model")
    assert_says(hotgraph.fails("run", "dense.pbtxt", "--inputs", "in.npz", "--save", "in.npz"), "overwrite the inputs")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("", "inspect, run, build, bench, profile, eval, serve or ops"),
        ("convert dense.pbtxt", "inspect, run, build, bench, profile, eval, serve or ops"),
        ("inspect dense.pbtxt --fast", "--fast"),
        ("build dense.pbtxt", "--output"),
        ("bench dense.pbtxt --precision int4", "fp32, tf32, fp16, bf16, int8"),
        ("bench dense.pbtxt --device gpu", "auto, cpu, cuda"),
        ("bench dense.pbtxt --device cuda:-1", "cuda:N"),
        ("bench dense.pbtxt --batch 0", "at least 1"),
        ("profile dense.pbtxt --batch 1,8", "one --batch"),
        ("bench dense.pbtxt --shape x=1xN", "'N'"),
        ("bench dense.pbtxt --threads 0", "--threads"),
        ("bench dense.pbtxt --batch 2 --inputs in.npz", "excludes"),
    ],
)
def test_wrong_usage(hotgraph, words, advice):
    assert_says(hotgraph.fails(*words.split(), status=2), advice)

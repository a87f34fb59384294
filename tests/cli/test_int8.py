"""Calibration, and the engines that it makes."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.cli import networks
from tests.cli.models import SAVED_MODEL, constant, node, placeholder
from tests.cli.networks import Network, pictures, relative_error, rows

INT8 = ("--precision", "int8")
CALIBRATED = (*INT8, "--calibrate", "samples.npy")


@pytest.fixture
def convnet(hotgraph):  # noqa: ARG001 (it enters the folder)
    np.save("samples.npy", pictures(200))
    np.savez("in.npz", x=pictures(40, seed=2))
    return networks.convnet().save()


@pytest.mark.parametrize("method", ["mse", "entropy", "percentile", "minmax"])
def test_every_method_gives_an_engine_as_good_as_it_says(hotgraph, convnet, method):
    accuracy = hotgraph.json("build", convnet, "-o", "m.hotgraph", *CALIBRATED, "--ranges", method)["accuracy"]
    assert accuracy["work"] == {"int8": pytest.approx(1)}
    error = relative_error(hotgraph.run("m.hotgraph")["y"], hotgraph.run(convnet)["y"])
    assert 0.001 < error < 0.04
    assert accuracy["error"] == pytest.approx(error, rel=0.4)


def test_activations_stay_bytes_between_layers(hotgraph, convnet):
    hotgraph.succeeds("build", convnet, "-o", "m.hotgraph", *CALIBRATED)
    graph = hotgraph.succeeds("inspect", "m.hotgraph", "--graph")
    assert re.findall(r": (\w+)\[.*= (?:pool|concat)", graph) == ["uint8"] * 3
    assert re.findall(r": (\w+)\[.*= quantize", graph) == ["int8"] + ["uint8"] * 5


@pytest.mark.usefixtures("convnet")
@pytest.mark.parametrize(("classes", "precisions"), [(160, {"int8", "fp16"}), (1000, {"int8"})])
def test_a_classifier_stays_in_floats_if_that_costs_little_room(hotgraph, classes, precisions):
    net = networks.Network(-1, 8, 8, 3)
    x = net.op("Relu", net.conv(net.op("Relu", net.conv("x", 3, 256)), 256, 256))
    net.dense(net.op("Mean", x, np.array([1, 2])), 256, classes, "y")
    built = hotgraph.json("build", net.save(), "-o", "m.hotgraph", *CALIBRATED)
    assert set(built["accuracy"]["work"]) == precisions


def test_a_processor_without_vnni_gives_the_same_answers(hotgraph, convnet, monkeypatch):
    hotgraph.succeeds("build", convnet, "-o", "m.hotgraph", *CALIBRATED)
    expected = hotgraph.run("m.hotgraph")["y"]
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert hotgraph.json("bench", "m.hotgraph", "--seconds", "0")["arithmetic"] == "fp32"
    assert relative_error(hotgraph.run("m.hotgraph")["y"], expected) < 0.002


def test_a_saved_calibration_gives_the_same_engine(hotgraph, convnet):
    bound = ("--max-error", "0.006")
    first = hotgraph.json("build", convnet, "-o", "m.hotgraph", *CALIBRATED, *bound, "--save-calibration", "saved.cal")
    assert first["accuracy"]["raised"]
    for source in ("saved.cal", "m.hotgraph"):
        again = hotgraph.json("build", convnet, "-o", "again.hotgraph", *INT8, "--calibration", source)
        assert again["accuracy"] == first["accuracy"]
        assert_array_equal(hotgraph.run("again.hotgraph")["y"], hotgraph.run("m.hotgraph")["y"])

    other = ("-o", "other.hotgraph", *INT8, "--calibration", "saved.cal")
    assert "--calibrate" in hotgraph.fails("build", convnet, *other, "--max-error", "0.0001")
    assert "another model" in hotgraph.fails("build", networks.chain([1, 1]).save("chain.pbtxt"), *other)
    assert "not an engine" in hotgraph.refuses_to_run("saved.cal")


def test_a_saved_report_stands_only_for_the_same_outputs(hotgraph):
    net = Network(-1, -1, -1, 3)
    features, weights = net.conv("x", 3, 8), net.weights(8, 4)
    net.op("MatMul", net.op("Mean", features, np.array([1, 2])), weights, name="mean")
    net.op("MatMul", net.op("Max", features, np.array([1, 2])), weights, name="peak")
    np.save("samples.npy", pictures(8))
    first = hotgraph.json("build", net.save(), "-o", "m.hotgraph", *CALIBRATED, "--outputs", "mean")
    again = ("build", "model.pbtxt", "-o", "again.hotgraph", *INT8, "--calibration", "m.hotgraph", "--outputs")
    assert "other outputs" in hotgraph.fails(*again, "peak")
    assert hotgraph.json(*again, "mean")["accuracy"] == first["accuracy"]


def test_a_second_name_for_the_default_signature_is_in_int8_too(hotgraph):
    default = re.search(r'signature_def { key: "serving_default".*?(?= signature_def)', SAVED_MODEL, re.DOTALL)[0]
    Path("saved/saved_model.pbtxt").write_text(
        SAVED_MODEL.replace(default, default + default.replace("serving_default", "predict"))
    )
    samples = np.float32(np.random.default_rng(0).normal(0, 1, (50, 3)))
    np.save("samples.npy", samples)
    np.savez("in.npz", features=samples)
    hotgraph.succeeds("build", "saved", "-o", "m.hotgraph", *CALIBRATED, "--max-error", "none")
    narrow, alias = (hotgraph.run("m.hotgraph", "--signature", name) for name in ["serving_default", "predict"])
    assert_array_equal(alias["scores"], narrow["scores"])
    assert 0.001 < relative_error(alias["scores"], hotgraph.run("saved")["scores"]) < 0.05


def test_the_calibration_of_a_random_model_can_be_used_again(hotgraph):
    net = Network(1, 16)
    noise = net.op("RandomUniform", np.array([1, 16]), T="type: DT_INT32", dtype="type: DT_FLOAT")
    net.dense(net.op("AddV2", "x", noise), 16, 16, "y")
    np.save("samples.npy", rows(8))
    first = hotgraph.json("build", net.save(), "-o", "m.hotgraph", *CALIBRATED)
    again = hotgraph.json("build", "model.pbtxt", "-o", "again.hotgraph", *INT8, "--calibration", "m.hotgraph")
    assert again["accuracy"] == first["accuracy"]


def test_files_of_format_1_still_work(hotgraph):
    # Both are of networks.chain([1, 1]). Never build them again: they stand for the files that users have.
    here = Path(__file__).parent
    np.savez("in.npz", x=rows(20))
    model = networks.chain([1, 1]).save()
    built = hotgraph.run(model, *INT8, "--calibration", here / "version1.calibration")["y"]
    assert_array_equal(hotgraph.run(here / "version1_int8.hotgraph")["y"], built)
    assert 0 < relative_error(built, hotgraph.run(model)["y"]) < 0.03


def test_bias_correction_removes_the_mean_error(hotgraph):
    net = Network(-1, 256)
    net.dense("x", 256, 64, "y")
    np.save("samples.npy", rows(300, 256) + 4)
    error = hotgraph.run(net.save(), *CALIBRATED, inputs="samples.npy")["y"]
    error -= hotgraph.run("model.pbtxt", inputs="samples.npy")["y"]
    assert np.std(error.mean(axis=0)) < 0.2 * np.std(error)


def test_a_large_embedding_is_stored_in_bytes(hotgraph):
    net = Network(-1, 64)
    table = np.float32(net.random.normal(0, 1, (4096, 64)) * net.random.uniform(0.5, 2, (4096, 1)))
    net.text = placeholder("ids", [-1], "INT32") + constant("table", table)
    net.text += node("found", "Gather", "table", "ids", Tparams="type: DT_FLOAT", Tindices="type: DT_INT32")
    net.dense("found", 64, 16, "y")
    np.save("samples.npy", np.arange(0, 4096, 10, dtype=np.int32))
    hotgraph.succeeds("build", net.save(), "-o", "m.hotgraph", *CALIBRATED)
    assert Path("m.hotgraph").stat().st_size < 0.3 * table.nbytes
    found, expected = (hotgraph.run(model, inputs="samples.npy")["y"] for model in ("m.hotgraph", "model.pbtxt"))
    assert relative_error(found, expected) < 0.03


def test_trained_ranges_need_no_samples(hotgraph):
    net = Network(-1, 16)
    x = net.op("FakeQuantWithMinMaxArgs", "x", min="f: 0", max="f: 2", T="type: DT_FLOAT")
    net.op(
        "MatMul",
        x,
        np.float32(np.eye(16) + net.random.integers(-100, 100, (16, 16)) * (1 - np.eye(16)) / 127),
        name="y",
    )
    np.savez("in.npz", x=rows(20))
    assert hotgraph.json("build", net.save(), "-o", "m.hotgraph", *INT8)["accuracy"]["work"] == {"int8": 1}
    assert relative_error(hotgraph.run("m.hotgraph")["y"], hotgraph.run("model.pbtxt")["y"]) < 1e-5


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (pictures(0), "no samples"),
        (np.where(np.arange(9)[:, None, None, None] == 6, np.nan, pictures(9)).astype(np.float32), "NaN"),
        (pictures(9)[:, :4], "[?, 8, 8, 3]"),
        (pictures(9) * np.float32(1e30), "scaled"),
    ],
)
def test_bad_samples_are_named(hotgraph, convnet, samples, cause):
    np.save("samples.npy", samples)
    assert cause in hotgraph.fails("build", convnet, "-o", "m.hotgraph", *CALIBRATED)


def test_int8_without_ranges_says_what_to_pass(hotgraph, convnet):
    assert "--calibrate DATA" in hotgraph.refuses_to_run(convnet, *INT8)
    assert "int8" in hotgraph.refuses_to_run(convnet, "--calibrate", "samples.npy")

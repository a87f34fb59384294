"""A build meets its bound by raising the layers that break it, or says why it cannot."""

from pathlib import Path

import numpy as np
import pytest

from tests.cli import networks
from tests.cli.models import constant, node, placeholder
from tests.cli.networks import Network, pictures, relative_error, rows


def accuracy_of(hotgraph, model, precision, *words):
    return hotgraph.json("build", model, "-o", "m.hotgraph", "--precision", precision, *words)["accuracy"]


def raised(accuracy):
    return {layer["name"]: layer["precision"] for layer in accuracy["raised"]}


@pytest.mark.parametrize(
    ("precision", "least", "most"), [("tf32", 1e-4, 2e-3), ("fp16", 1e-4, 2e-3), ("bf16", 1e-3, 2e-2)]
)
def test_the_check_rounds_as_a_gpu_would(hotgraph, precision, least, most):
    model = networks.convnet().save()
    np.save("in.npy", pictures(32))
    accuracy = accuracy_of(hotgraph, model, precision, "--calibrate", "in.npy")
    assert (accuracy["work"], accuracy["max_error"]) == ({precision: pytest.approx(1)}, 0.02)
    expected = hotgraph.run(model, inputs="in.npy")["y"]
    simulated = relative_error(hotgraph.run("m.hotgraph", "--simulate-rounding", inputs="in.npy")["y"], expected)
    assert least < simulated < most
    assert accuracy["error"] == pytest.approx(simulated, rel=0.1)
    assert relative_error(hotgraph.run("m.hotgraph", inputs="in.npy")["y"], expected) < simulated
    assert "fp32" in hotgraph.succeeds("run", "m.hotgraph", "--inputs", "in.npy", "--save", "out.npz")


def test_seeded_inputs_find_an_overflow(hotgraph):
    model = networks.chain([1, 1e3, 1e3, 1e-3, 1e-3, 1]).save()
    accuracy = accuracy_of(hotgraph, model, "fp16")
    assert "seeded" in accuracy["method"]
    assert raised(accuracy) == {"layer3": "fp32"}
    assert accuracy["error"] < 0.02
    assert not raised(accuracy_of(hotgraph, model, "fp16", "--max-error", "none"))


def test_int8_raises_the_layer_that_loses_most(hotgraph):
    # The third layer reads a small signal on a large offset.
    net = Network(-1, 16)
    x = net.dense(net.dense("x", 16, 16, "first"), 16, 16, "second")
    weights = net.weights(16, 16)
    x = net.op("MatMul", net.op("AddV2", x, np.float32([150])), weights - weights.mean(axis=0), name="fragile")
    net.dense(x, 16, 16, "y")
    np.save("samples.npy", rows(200))
    accuracy = accuracy_of(hotgraph, net.save(), "int8", "--calibrate", "samples.npy")
    assert raised(accuracy) == {"fragile": "fp16"}
    assert accuracy["work"] == {"int8": 0.75, "fp16": 0.25}
    assert "fragile" in hotgraph.succeeds("inspect", "m.hotgraph")


def fragile_layer(net, x, width, name):
    """It reads a small signal on a few large offsets, which leave no steps for it."""
    offsets = np.float32(np.arange(width) < 2) * 4000
    weights = net.weights(width, width) * np.float32(offsets == 0)[:, None]
    return net.op("MatMul", net.op("AddV2", x, offsets), weights, name=name)


def fragile_network(width):
    net = Network(-1, width)
    net.op("Identity", fragile_layer(net, net.dense("x", width, width, "first"), width, "fragile"), name="y")
    return net


def test_a_large_raised_layer_keeps_its_8_bit_weights(hotgraph):
    width = 320
    model = fragile_network(width).save()
    np.save("samples.npy", rows(400, width))
    accuracy = accuracy_of(hotgraph, model, "int8", "--calibrate", "samples.npy", "--ranges", "minmax")
    assert raised(accuracy) == {"fragile": "fp16"}
    assert accuracy["compact"]
    assert Path("m.hotgraph").stat().st_size < 0.3 * 2 * width * width * 4
    found = hotgraph.run("m.hotgraph", inputs="samples.npy")["y"]
    assert relative_error(found, hotgraph.run(model, inputs="samples.npy")["y"]) < 0.05

    hotgraph.succeeds("build", model, "-o", "again.hotgraph", "--precision", "int8", "--calibration", "m.hotgraph")
    np.testing.assert_array_equal(hotgraph.run("again.hotgraph", inputs="samples.npy")["y"], found)

    words = ("--reference", model, "--report", "r.html", "--inputs", "samples.npy", "--seconds", "0")
    fragile = hotgraph.json("profile", "m.hotgraph", *words)["layers"][-1]
    assert fragile["error"] == pytest.approx(accuracy["error"], rel=0.5)


def test_a_layer_whose_weights_round_badly_is_spared(hotgraph):
    width, depth = 192, 12
    net = Network(-1, width)
    # The one huge row of weights meets zeros, but it leaves the others few steps.
    weights = net.weights(width, width)
    weights[0] = 40
    x = net.op("MatMul", net.op("Relu", "x"), weights, name="lopsided")
    for index in range(depth - 1):
        x = fragile_layer(net, x, width, f"fragile{index}")
    net.op("Identity", x, name="y")
    model = net.save()
    samples = rows(400, width)
    samples[:, 0] = -1
    np.save("samples.npy", samples)

    accuracy = accuracy_of(hotgraph, model, "int8", "--calibrate", "samples.npy", "--ranges", "minmax")
    assert accuracy["compact"]
    assert accuracy["error"] <= 0.05
    assert "lopsided" in raised(accuracy)
    assert Path("m.hotgraph").stat().st_size < 0.32 * depth * width * width * 4
    hotgraph.succeeds("build", model, "-o", "again.hotgraph", "--precision", "int8", "--calibration", "m.hotgraph")
    hotgraph.succeeds("profile", "m.hotgraph", "--reference", model, "--seconds", "0.01", "--report", "r.html")
    found, again = (hotgraph.run(name, inputs="samples.npy")["y"] for name in ("m.hotgraph", "again.hotgraph"))
    np.testing.assert_array_equal(again, found)


def test_a_tight_bound_matters_more_than_size(hotgraph):
    width = 320
    np.save("samples.npy", rows(400, width))
    words = ["--calibrate", "samples.npy", "--max-error", "0.005"]
    assert accuracy_of(hotgraph, fragile_network(width).save(), "int8", *words)["error"] <= 0.005
    assert Path("m.hotgraph").stat().st_size > 0.45 * 2 * width * width * 4


def test_a_bound_that_cannot_be_met_names_a_layer(hotgraph):
    # Folding the scale into the weights changes the last bits.
    net = Network(-1, 16)
    net.op("Mul", net.dense("x", 16, 16, "last_layer"), np.float32([0.3]), name="y")
    message = hotgraph.fails("build", net.save(), "-o", "m.hotgraph", "--precision", "fp16", "--max-error", "1e-12")
    assert "last_layer" in message


def test_the_error_is_taken_before_an_argmax(hotgraph):
    net = networks.convnet()
    logits = accuracy_of(hotgraph, net.save(), "bf16")["error"]
    net.op("ArgMax", "y", np.array(1), name="classes")
    assert accuracy_of(hotgraph, net.save(), "bf16")["error"] == pytest.approx(logits)


def test_layers_after_a_decision_are_checked_too(hotgraph):
    net = Network(-1, 16)
    scores = net.op("Max", net.dense("x", 16, 16, "first"), np.array(1))
    kept = net.op("Where", net.op("Greater", scores, np.float32([1.5])), T="type: DT_BOOL")
    net.text += node("picked", "GatherNd", "x", kept, Tparams="type: DT_FLOAT", Tindices="type: DT_INT64")
    net.dense(net.dense(net.dense("picked", 16, 16, "a", 1e3), 16, 16, "b", 1e3), 16, 16, "y")
    np.save("samples.npy", rows(32))
    assert raised(accuracy_of(hotgraph, net.save(), "fp16", "--calibrate", "samples.npy")) == {"y": "fp32"}


def test_a_random_model_is_built_unchecked(hotgraph):
    net = Network(1, 16)
    noise = net.op("RandomUniform", np.array([1, 16]), T="type: DT_INT32", dtype="type: DT_FLOAT")
    net.dense(net.op("AddV2", "x", noise), 16, 16, "y")
    accuracy = accuracy_of(hotgraph, net.save(), "fp16")
    assert accuracy["error"] is None
    assert "random" in accuracy["method"]


def test_the_error_is_taken_before_the_answer_is_rounded(hotgraph):
    net = Network(-1, 16)
    scores = net.dense("x", 16, 16, "scores")
    expected = accuracy_of(hotgraph, net.save(), "bf16")["error"]
    net.op("Round", scores, name="y")
    assert accuracy_of(hotgraph, net.save(), "bf16")["error"] == pytest.approx(expected)


def test_seeded_inputs_take_a_shape_that_fits(hotgraph):
    net = Network(-1, -1, -1, -1)
    net.conv("x", 1, 4)
    assert "seeded" in accuracy_of(hotgraph, net.save(), "fp16")["method"]


def test_inputs_that_cannot_be_made_up_are_named(hotgraph):
    net = Network(-1, -1, -1, -1)
    net.conv("x", 5, 4)
    assert "'x'" in accuracy_of(hotgraph, net.save(), "fp16")["method"]


def test_empty_results_prove_nothing(hotgraph):
    net = Network(-1, 16)
    kept = net.op("Where", net.op("Greater", net.op("Max", "x", np.array(1)), np.float32([2])), T="type: DT_BOOL")
    net.text += node("picked", "GatherNd", "x", kept, Tparams="type: DT_FLOAT", Tindices="type: DT_INT64")
    net.dense("picked", 16, 16, "y")
    accuracy = accuracy_of(hotgraph, net.save(), "fp16")
    assert accuracy["error"] is None
    assert "empty" in accuracy["method"]


def test_a_simulated_overflow_gives_the_right_answer(hotgraph):
    accuracy_of(hotgraph, networks.chain([1, 1, 1]).save(), "fp16")
    np.savez("in.npz", x=rows(4) * 1e6)
    found = hotgraph.run("m.hotgraph", "--simulate-rounding")["y"]
    assert relative_error(found, hotgraph.run("model.pbtxt")["y"]) < 0.002


@pytest.mark.parametrize(("scale", "bytes_each"), [(1, 2), (1e5, 4)])
def test_a_large_embedding_is_stored_narrow_if_it_fits(hotgraph, scale, bytes_each):
    net = Network(-1, 16)
    table = np.float32(net.random.normal(0, scale, (16384, 16)))
    net.text = placeholder("ids", [-1], "INT32") + constant("table", table)
    net.text += node("found", "Gather", "table", "ids", Tparams="type: DT_FLOAT", Tindices="type: DT_INT32")
    net.dense("found", 16, 16, "y")
    np.savez("in.npz", ids=np.arange(0, 16384, 500, dtype=np.int32))
    accuracy_of(hotgraph, net.save(), "fp16")
    assert Path("m.hotgraph").stat().st_size == pytest.approx(table.size * bytes_each, rel=0.1)
    assert relative_error(hotgraph.run("m.hotgraph")["y"], hotgraph.run("model.pbtxt")["y"]) < 0.001

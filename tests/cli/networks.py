"""Seeded networks with enough layers to choose precisions for, in TensorFlow's text format."""

from pathlib import Path

import numpy as np

from tests.cli.models import constant, float_node, node, placeholder


class Network:
    def __init__(self, *dims):
        self.text = placeholder("x", dims)
        self.random = np.random.default_rng(0)
        self.count = 0

    def op(self, op, *inputs, name=None, **attrs):
        self.count += 1
        name = name or f"{op}{self.count}"
        sources = [f"{name}_{at}" if isinstance(given, np.ndarray) else given for at, given in enumerate(inputs)]
        for source, given in zip(sources, inputs, strict=True):
            if isinstance(given, np.ndarray):
                self.text += constant(source, given)
        self.text += node(name, op, *sources, **attrs) if "T" in attrs else float_node(name, op, *sources, **attrs)
        return name

    def weights(self, *shape):
        return np.float32(self.random.normal(0, np.sqrt(2 / np.prod(shape[:-1])), shape))

    def dense(self, x, inputs, outputs, name=None, scale=1):
        return self.op("MatMul", x, self.weights(inputs, outputs) * np.float32(scale), name=name)

    def conv(self, x, inputs, outputs, op="Conv2D"):
        y = self.op(op, x, self.weights(3, 3, inputs, outputs), strides="list { i: [1, 1, 1, 1] }", padding="s: 'SAME'")
        return self.op("BiasAdd", y, self.weights(inputs if op != "Conv2D" else outputs) / 8)

    def pool(self, x, op):
        return self.op(op, x, ksize="list { i: [1, 2, 2, 1] }", strides="list { i: [1, 2, 2, 1] }", padding="s: 'SAME'")

    def save(self, path="model.pbtxt"):
        Path(path).write_text(self.text)
        return path


def convnet():
    """Has a residual add, both kinds of pooling, a concatenation and a depthwise layer. It ends in the logits "y"."""
    net = Network(-1, 8, 8, 3)
    x = net.pool(net.op("Relu", net.conv("x", 3, 16)), "MaxPool")
    x = net.op("Relu", net.op("AddV2", x, net.conv(net.op("Relu", net.conv(x, 16, 16)), 16, 16)))
    branch = net.op("Relu6", net.conv(x, 16, 1, "DepthwiseConv2dNative"))
    x = net.pool(net.op("ConcatV2", x, branch, np.array(3), N="i: 2"), "AvgPool")
    x = net.op("Mean", net.op("Relu", net.conv(x, 32, 24)), np.array([1, 2]))
    net.dense(x, 24, 10, "y")
    return net


def pictures(count, seed=1):
    return np.float32(np.random.default_rng(seed).normal(0, 1, (count, 8, 8, 3)))


def rows(count, width=16, seed=1):
    return np.float32(np.random.default_rng(seed).normal(0, 1, (count, width)))


def chain(scales):
    """Dense layers "layer0" and so on, with weights of these sizes. It ends in "y"."""
    net, x = Network(-1, 16), "x"
    for index, scale in enumerate(scales):
        x = net.op("Relu", net.dense(x, 16, 16, f"layer{index}", scale))
    net.op("Identity", x, name="y")
    return net


def with_a_loop():
    """The layer "before", and then "inside" in a loop of as many turns as the input "turns" says. It ends in "y"."""
    net, frame, whole = Network(-1, 16), "s: 'loop'", {"T": "type: DT_INT32"}
    net.text += placeholder("turns", [], "INT32") + constant("zero", np.array(0))
    net.op("Enter", "zero", name="count/first", frame_name=frame, **whole)
    net.op("Enter", net.dense("x", 16, 16, "before"), name="state/first", frame_name=frame)
    for name, types in [("count", whole), ("state", {})]:
        net.op("Merge", f"{name}/first", f"{name}/next", name=f"{name}/now", N="i: 2", **types)
        net.op("Switch", f"{name}/now", "goes_on", name=name, **types)

    def fixed(value, **types):
        return net.op("Enter", value, frame_name=frame, is_constant="b: true", **types)

    condition = net.op("Less", "count/now", fixed("turns", **whole), **whole)
    net.text += node("goes_on", "LoopCond", condition)
    one_more = net.op("AddV2", "count:1", fixed(np.array(1), **whole), **whole)
    net.op("NextIteration", one_more, name="count/next", **whole)
    net.op("NextIteration", net.op("MatMul", "state:1", fixed(net.weights(16, 16)), name="inside"), name="state/next")
    net.op("Exit", "state", name="y")
    return net


def relative_error(found, expected):
    return np.linalg.norm(np.float64(found) - expected) / np.linalg.norm(np.float64(expected))

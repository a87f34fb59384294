"""Makes hotgraph's model: a net as the FP32 frozen graph that TensorFlow would export, with nothing folded."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.frozen_lstm import lstm_loop
from benchmarks.graph_def import BOOL, FLOAT, INT32, INT64, Attribute, GraphWriter
from benchmarks.layers import Activation, Conv, Pool
from benchmarks.nets import Net

# Weights are scaled so that activations stay near 1, far from FP16's limits: an activation's input is made larger by
# what it cuts off, and a residual branch is damped, as the sum would otherwise double its variance in every block.
GAINS: dict[Activation, float] = {"relu": math.sqrt(2), "relu6": math.sqrt(2), "gelu": math.sqrt(2), "swish": 2.25}
BRANCH_GAIN = 0.25


@dataclass(frozen=True)
class Value:
    """A node's output, and its shape after the batch. Images are NHWC."""

    node: str
    shape: tuple[int, ...]

    @property
    def channels(self) -> int:
        return self.shape[-1]


class GraphLayers:
    def __init__(self, graph: GraphWriter) -> None:
        self._graph = graph
        self._integers = graph.integers
        self._random = np.random.default_rng(0)

    def conv(self, x: Value, conv: Conv, residual: Value | None = None) -> Value:
        side = (x.shape[0] + 2 * conv.padding[0] - (conv.window[0] - 1) * conv.rate - 1) // conv.stride + 1
        if explicit := conv.stride > 1 and any(conv.padding):
            x = self._apply("Pad", x, self._integers([[0, 0], *([edge] * 2 for edge in conv.padding), [0, 0]]))
        shape = (*conv.window, x.channels, 1 if conv.depthwise else conv.channels)
        y = self._apply(
            "DepthwiseConv2dNative" if conv.depthwise else "Conv2D",
            x,
            self._kernel(shape, math.prod(shape[: 2 if conv.depthwise else 3]), conv.activation, residual),
            strides=[1, conv.stride, conv.stride, 1],
            dilations=[1, conv.rate, conv.rate, 1],
            padding="SAME" if conv.padded and not explicit else "VALID",
            data_format="NHWC",
        )
        y = Value(y.node, (side, side, conv.channels))
        return self._finish(self._norm(y) if conv.norm else self._bias(y), conv.activation, residual)

    def up_conv(self, x: Value, channels: int) -> Value:
        shape = (2 * x.shape[0], 2 * x.shape[1], channels)
        operands = (self._batch_of(x, shape), self._kernel((2, 2, channels, x.channels), x.channels), x.node)
        y = self._graph.node("Conv2DBackpropInput", *operands, T=FLOAT, strides=[1, 2, 2, 1], padding="SAME")
        return self._bias(Value(y, shape))

    def dense(self, x: Value, units: int, activation: Activation = None, residual: Value | None = None) -> Value:
        steps = x.shape[:1] if len(x.shape) == 2 else ()
        features = math.prod(x.shape[len(steps) :])
        kernel = self._kernel((features, units), features, activation, residual)
        y = Value(self._apply("MatMul", self._reshape(x, (features,)), kernel).node, (units,))
        return self._finish(self._bias(self._reshape(y, (*steps, units))), activation, residual)

    def norm_relu(self, x: Value) -> Value:
        return self._apply("Relu", self._norm(x))

    def pool(self, x: Value, pool: Pool) -> Value:
        y = self._apply(
            "AvgPool" if pool.average else "MaxPool",
            x,
            ksize=[1, pool.size, pool.size, 1],
            strides=[1, pool.stride, pool.stride, 1],
            padding="SAME" if pool.padding else "VALID",
        )
        side = (x.shape[0] + 2 * pool.padding - pool.size) // pool.stride + 1
        return Value(y.node, (side, side, x.channels))

    def mean(self, x: Value) -> Value:
        shape = (1, 1, x.channels)
        return self._reshape(Value(self._apply("Mean", x, self._integers([1, 2])).node, (x.channels,)), shape)

    def multiply(self, x: Value, gates: Value) -> Value:
        return self._apply("Mul", x, gates.node)

    def resize(self, x: Value, like: Value) -> Value:
        y = self._apply("ResizeBilinear", x, self._integers(like.shape[:2]), half_pixel_centers=True)
        return Value(y.node, (*like.shape[:2], x.channels))

    def concat(self, parts: Sequence[Value]) -> Value:
        y = self._apply("ConcatV2", parts[0], *(part.node for part in parts[1:]), self._integers(3), N=len(parts))
        return Value(y.node, (*y.shape[:2], sum(part.channels for part in parts)))

    def argmax(self, x: Value) -> Value:
        return Value(self._apply("ArgMax", x, self._integers(3), output_type=INT64).node, x.shape[:2])

    def softmax(self, x: Value) -> Value:
        return self._apply("Softmax", x)

    def layer_norm(self, x: Value) -> Value:
        """`tf.nn.moments`, then `tf.nn.batch_normalization`."""
        mean = self._apply("Mean", x, self._integers([2]), keep_dims=True)
        squares = self._apply("SquaredDifference", x, self._apply("StopGradient", mean).node)
        variance = self._apply("Mean", squares, self._integers([2]), keep_dims=True)
        scale = self._apply("Rsqrt", self._apply("AddV2", variance, self._scalar(1e-12)))
        scale = self._apply("Mul", scale, self._vector(x.channels, 1))
        shift = self._graph.node("Sub", self._vector(x.channels, 0), self.multiply(mean, scale).node, T=FLOAT)
        return self._apply("AddV2", self.multiply(x, scale), shift)

    def embed(self, tokens: Value, vocabulary: int, width: int) -> Value:
        operands = (self._kernel((vocabulary, width), 1), tokens.node, self._integers(0))
        y = self._graph.node("GatherV2", *operands, Tparams=FLOAT, Tindices=INT32, Taxis=INT32)
        return Value(y, (*tokens.shape, width))

    def add_positions(self, x: Value) -> Value:
        return self._apply("AddV2", x, self._kernel((1, *x.shape), 1))

    def patches(self, x: Value) -> Value:
        x = self._reshape(x, (x.shape[0] * x.shape[1], x.channels))
        first = self._kernel((1, 1, x.channels), 1)
        first = self._graph.node("BroadcastTo", first, self._batch_of(x, (1, x.channels)), T=FLOAT)
        y = self._graph.node("ConcatV2", first, x.node, self._integers(1), T=FLOAT, N=2)
        return Value(y, (x.shape[0] + 1, x.channels))

    def step(self, x: Value, index: int) -> Value:
        bounds = map(self._integers, ([0, index], [0, index + 1], [1, 1]))
        y = self._apply("StridedSlice", x, *bounds, Index=INT32, begin_mask=1, end_mask=1, shrink_axis_mask=2)
        return Value(y.node, (x.channels,))

    def padding_mask(self, tokens: Value) -> Value:
        is_word = self._graph.node("NotEqual", tokens.node, self._integers(0), T=INT32)
        mask = Value(self._graph.node("Cast", is_word, SrcT=BOOL, DstT=FLOAT), tokens.shape)
        mask = self._reshape(mask, (1, 1, *mask.shape))
        mask = replace(mask, node=self._graph.node("Sub", self._scalar(1), mask.node, T=FLOAT))
        return self._apply("Mul", mask, self._scalar(-10000))

    def attention(self, x: Value, heads: int, mask: Value | None = None) -> Value:
        """As Google's BERT and Hugging Face write it."""
        split, swap = (x.shape[0], heads, x.channels // heads), self._integers([0, 2, 1, 3])
        q, k, v = (self._apply("Transpose", self._reshape(self.dense(x, x.channels), split), swap) for _ in range(3))
        scores = self._apply("BatchMatMulV2", q, k.node, adj_y=True)
        scores = self._apply("RealDiv", scores, self._scalar(math.sqrt(split[2])))
        weights = self.softmax(self._apply("AddV2", scores, mask.node) if mask else scores)
        return self._reshape(self._apply("Transpose", self._apply("BatchMatMulV2", weights, v.node), swap), x.shape)

    def lstm(self, x: Value, units: int, layers: int) -> Value:
        for _ in range(layers):
            zeros = self._graph.node("Fill", self._batch_of(x, (units,)), self._scalar(0), T=FLOAT)
            kernels = [self._kernel((rows, 4 * units), rows) for rows in (x.channels, units)]
            weights = [*kernels, self._vector(4 * units, 0)]
            y = lstm_loop(self._graph, x.node, zeros, weights, (x.shape[0], x.channels, units))
            x = Value(y, (x.shape[0], units))
        return x

    def _finish(self, x: Value, activation: Activation, residual: Value | None) -> Value:
        x = self._apply("AddV2", residual, x.node) if residual else x
        if activation == "swish":
            return self.multiply(x, self._apply("Sigmoid", x))
        if activation == "gelu":
            erf = self._apply("Erf", self._apply("RealDiv", x, self._scalar(math.sqrt(2))))
            return self.multiply(self._apply("Mul", x, self._scalar(0.5)), self._apply("AddV2", erf, self._scalar(1)))
        return self._apply(activation.capitalize(), x) if activation else x

    def _norm(self, x: Value) -> Value:
        scale, offset, mean, variance = (self._vector(x.channels, centre) for centre in (1, 0, 0, 1))
        return self._apply(
            "FusedBatchNormV3", x, scale, offset, mean, variance, U=FLOAT, epsilon=1e-5, is_training=False
        )

    def _bias(self, x: Value) -> Value:
        return self._apply("BiasAdd", x, self._vector(x.channels, 0))

    def _reshape(self, x: Value, shape: tuple[int, ...]) -> Value:
        return x if shape == x.shape else Value(self._apply("Reshape", x, self._integers([-1, *shape])).node, shape)

    def _batch_of(self, x: Value, shape: tuple[int, ...]) -> str:
        """The shape of as many items as `x` has."""
        bounds = (self._apply("Shape", x).node, *map(self._integers, ([0], [1], [1])))
        batch = self._graph.node("StridedSlice", *bounds, T=INT32, Index=INT32, shrink_axis_mask=1)
        return self._graph.node("Pack", batch, *map(self._integers, shape), T=INT32, N=1 + len(shape))

    def _apply(self, op: str, x: Value, *operands: str, **attributes: Attribute) -> Value:
        return replace(x, node=self._graph.node(op, x.node, *operands, T=FLOAT, **attributes))

    def _kernel(
        self, shape: tuple[int, ...], terms: int, activation: Activation = None, residual: Value | None = None
    ) -> str:
        kernel = self._random.standard_normal(shape, np.float32)
        kernel *= (BRANCH_GAIN if residual else GAINS.get(activation, 1)) / math.sqrt(terms)
        return self._graph.constant(kernel)

    def _vector(self, size: int, centre: float) -> str:
        return self._graph.constant(self._random.uniform(centre - 0.1, centre + 0.1, size).astype(FLOAT))

    def _scalar(self, value: float) -> str:
        return self._graph.constant(np.array(value, FLOAT))


def graph_of(net: Net) -> tuple[GraphWriter, str, str]:
    """The net for any batch size, and the names of its input and its output."""
    graph, sample = GraphWriter(), net.inputs(1)[0]
    given = graph.node("Placeholder", dtype=sample.dtype, shape=(-1, *sample.shape))
    return graph, given, net.forward(GraphLayers(graph), Value(given, sample.shape)).node


def frozen_graph(net: Net) -> bytes:
    """The net's GraphDef. Its first node is the input and its last the output."""
    return graph_of(net)[0].serialize()

"""XLA, the compiler behind TensorFlow's `jit_compile=True`, through JAX."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from benchmarks import peer
from benchmarks.layers import Activation, Conv, Pool
from benchmarks.nets import Net

ACTIVATIONS: dict[Activation, Callable[[Array], Array]] = {
    None: lambda x: x,
    "relu": jax.nn.relu,
    "relu6": jax.nn.relu6,
    "swish": jax.nn.silu,
    "sigmoid": jax.nn.sigmoid,
    "tanh": jnp.tanh,
    "gelu": partial(jax.nn.gelu, approximate=False),
}
CHANNELS_LAST = ("NHWC", "OHWI", "NHWC")
STEPS_UNROLLED = 10


class JaxLayers:
    """Channels last. `weight` is called with each weight's shape, always in the same order."""

    def __init__(self, weight: Callable[..., Array]) -> None:
        self._weight = weight

    def conv(self, x: Array, conv: Conv, residual: Array | None = None) -> Array:
        groups = conv.channels if conv.depthwise else 1
        y = jax.lax.conv_general_dilated(
            x,
            self._weight(conv.channels, *conv.window, x.shape[3] // groups),
            window_strides=(conv.stride,) * 2,
            padding=[(edge, edge) for edge in conv.padding],
            rhs_dilation=(conv.rate,) * 2,
            dimension_numbers=CHANNELS_LAST,
            feature_group_count=groups,
        )
        return self._finish(y if conv.spare_bias else y + self._weight(conv.channels), conv.activation, residual)

    def up_conv(self, x: Array, channels: int) -> Array:
        kernel = self._weight(channels, 2, 2, x.shape[3])
        return jax.lax.conv_transpose(x, kernel, (2, 2), "VALID", None, CHANNELS_LAST) + self._weight(channels)

    def dense(self, x: Array, units: int, activation: Activation = None, residual: Array | None = None) -> Array:
        x = x.reshape(len(x), -1) if x.ndim == 4 else x
        return self._finish(x @ self._weight(units, x.shape[-1]).T + self._weight(units), activation, residual)

    def norm_relu(self, x: Array) -> Array:
        return jax.nn.relu(x * self._weight(x.shape[3]) / 4 + self._weight(x.shape[3]))

    def pool(self, x: Array, pool: Pool) -> Array:
        edge = (pool.padding,) * 2
        window = ((1, pool.size, pool.size, 1), (1, pool.stride, pool.stride, 1), [(0, 0), edge, edge, (0, 0)])
        if not pool.average:
            return jax.lax.reduce_window(x, -np.inf, jax.lax.max, *window)
        ones = jnp.ones((1, *x.shape[1:3], 1), x.dtype)
        sums, counts = (jax.lax.reduce_window(terms, 0.0, jax.lax.add, *window) for terms in (x, ones))
        return sums / counts

    def mean(self, x: Array) -> Array:
        return x.mean((1, 2), keepdims=True)

    def multiply(self, x: Array, gates: Array) -> Array:
        return x * gates

    def resize(self, x: Array, like: Array) -> Array:
        return jax.image.resize(x, (*like.shape[:3], x.shape[3]), "bilinear")

    def concat(self, parts: Sequence[Array]) -> Array:
        return jnp.concatenate(parts, 3)

    def argmax(self, x: Array) -> Array:
        return x.argmax(3)

    def softmax(self, x: Array) -> Array:
        return jax.nn.softmax(x.astype(jnp.float32))

    def layer_norm(self, x: Array) -> Array:
        y = jax.nn.standardize(x.astype(jnp.float32)).astype(x.dtype)
        return y * self._weight(x.shape[2]) + self._weight(x.shape[2])

    def embed(self, tokens: Array, vocabulary: int, width: int) -> Array:
        return self._weight(vocabulary, width)[tokens]

    def add_positions(self, x: Array) -> Array:
        return x + self._weight(*x.shape[1:])

    def patches(self, x: Array) -> Array:
        batch, *_, width = x.shape
        return jnp.concatenate([jnp.tile(self._weight(width), (batch, 1, 1)), x.reshape(batch, -1, width)], 1)

    def step(self, x: Array, index: int) -> Array:
        return x[:, index]

    def padding_mask(self, tokens: Array) -> Array:
        return (tokens != 0)[:, None, None].repeat(tokens.shape[1], 2)

    def attention(self, x: Array, heads: int, mask: Array | None = None) -> Array:
        qkv = jnp.unstack(self.dense(x, 3 * x.shape[2]).reshape(*x.shape[:2], 3, heads, -1), axis=2)
        fused = x.dtype == jnp.float16
        return jax.nn.dot_product_attention(*qkv, mask=mask, implementation="cudnn" if fused else "xla").reshape(
            x.shape
        )

    def lstm(self, x: Array, units: int, layers: int) -> Array:
        def cell(kernel: Array, state: tuple[Array, Array], projected: Array) -> tuple[tuple[Array, Array], Array]:
            i, f, g, o = jnp.split(projected + state[0] @ kernel.T, 4, axis=1)
            c = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(g)
            h = jax.nn.sigmoid(o) * jnp.tanh(c)
            return (h, c), h

        zeros, x = jnp.zeros((len(x), units), x.dtype), x.swapaxes(0, 1)
        for _ in range(layers):
            step = partial(cell, self._weight(4 * units, units))
            _, x = jax.lax.scan(step, (zeros, zeros), self.dense(x, 4 * units), unroll=STEPS_UNROLLED)
        return x.swapaxes(0, 1)

    def _finish(self, x: Array, activation: Activation, residual: Array | None) -> Array:
        return ACTIVATIONS[activation](x if residual is None else x + residual)


def prepare(net: Net, batch: int, precision: str) -> peer.Sampler:
    jax.config.update("jax_default_matmul_precision", "highest" if precision == "fp32" else None)
    dtype = np.float16 if precision == "fp16" else np.float32
    random = np.random.default_rng(0)
    drawn: list[NDArray[Any]] = []

    def draw(*shape: int) -> Array:
        drawn.append((random.standard_normal(shape, np.float32) / math.prod(shape[1:]) ** 0.5).astype(dtype))
        return jnp.zeros(shape, dtype)

    def run(weight: Callable[..., Array], x: Array) -> Array:
        return net.forward(JaxLayers(weight), x if net.takes_tokens else x.astype(dtype))

    def forward(weights: list[Array], x: Array) -> Array:
        given = iter(weights)
        return run(lambda *_: next(given), x)

    inputs = jnp.asarray(net.inputs(batch))
    jax.eval_shape(partial(run, draw), inputs)
    weights = [jnp.asarray(weight) for weight in drawn]
    model = jax.jit(forward).lower(weights, inputs).compile()

    def sample() -> float:
        start = time.perf_counter()
        jax.block_until_ready([model(weights, inputs) for _ in range(peer.CALLS_PER_SAMPLE)])
        return (time.perf_counter() - start) * 1000

    return sample


if __name__ == "__main__":
    # Without this, a JAX that lacks its CUDA plugin would quietly be timed on the CPU.
    jax.config.update("jax_platforms", "cuda")
    peer.main(prepare)

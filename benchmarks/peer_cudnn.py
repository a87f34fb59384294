"""cuDNN through PyTorch: autotuned, with bias, sum and ReLU fused into convolutions, replayed as a CUDA graph."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from benchmarks import peer
from benchmarks.layers import Activation, Conv, Pool
from benchmarks.nets import Net

ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    None: lambda x: x,
    "relu": torch.relu_,
    "relu6": lambda x: functional.relu6(x, inplace=True),
    "swish": lambda x: functional.silu(x, inplace=True),
    "sigmoid": torch.sigmoid_,
    "tanh": torch.tanh_,
    "gelu": functional.gelu,
}


class TorchLayers:
    """Channels last. The first pass fills `weights`, and later passes use them again."""

    def __init__(self, weights: list[Any], dtype: torch.dtype) -> None:
        self._weights = weights
        self._dtype = dtype
        self._used = 0

    def conv(self, x: Tensor, conv: Conv, residual: Tensor | None = None) -> Tensor:
        groups = conv.channels if conv.depthwise else 1
        kernel = self._weight(conv.channels, x.shape[1] // groups, *conv.window)
        bias = None if conv.spare_bias else self._weight(conv.channels)
        geometry = ((conv.stride,) * 2, conv.padding, (conv.rate,) * 2, groups)
        if conv.depthwise or conv.activation not in {"relu", "relu6"}:
            return self._finish(functional.conv2d(x, kernel, bias, *geometry), conv.activation, residual)
        if residual is None:
            y = torch.cudnn_convolution_relu(x, kernel, bias, *geometry)
        else:
            y = torch.cudnn_convolution_add_relu(x, kernel, residual, 1.0, bias, *geometry)
        return y.clamp_max_(6) if conv.activation == "relu6" else y

    def up_conv(self, x: Tensor, channels: int) -> Tensor:
        return functional.conv_transpose2d(x, self._weight(x.shape[1], channels, 2, 2), self._weight(channels), 2)

    def dense(self, x: Tensor, units: int, activation: Activation = None, residual: Tensor | None = None) -> Tensor:
        x = x.permute(0, 2, 3, 1).flatten(1) if x.dim() == 4 else x
        y = functional.linear(x, self._weight(units, x.shape[-1]), self._weight(units))
        return self._finish(y, activation, residual)

    def norm_relu(self, x: Tensor) -> Tensor:
        offset, scale = self._weight(x.shape[1], 1, 1), self._weight(x.shape[1], 1, 1, gain=0.25)
        return functional.relu(torch.addcmul(offset, x, scale))

    def pool(self, x: Tensor, pool: Pool) -> Tensor:
        if pool.average:
            return functional.avg_pool2d(x, pool.size, pool.stride, pool.padding, count_include_pad=False)
        return functional.max_pool2d(x, pool.size, pool.stride, pool.padding)

    def mean(self, x: Tensor) -> Tensor:
        return x.mean((2, 3), keepdim=True)

    def multiply(self, x: Tensor, gates: Tensor) -> Tensor:
        return x * gates

    def resize(self, x: Tensor, like: Tensor) -> Tensor:
        return functional.interpolate(x, like.shape[2:], mode="bilinear").contiguous(memory_format=torch.channels_last)

    def concat(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), 1)

    def argmax(self, x: Tensor) -> Tensor:
        return x.argmax(1)

    def softmax(self, x: Tensor) -> Tensor:
        return x.float().softmax(1)

    def layer_norm(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[2:], self._weight(x.shape[2]), self._weight(x.shape[2]))

    def embed(self, tokens: Tensor, vocabulary: int, width: int) -> Tensor:
        return functional.embedding(tokens, self._weight(vocabulary, width, gain=width**0.5))

    def add_positions(self, x: Tensor) -> Tensor:
        return x + self._weight(*x.shape[1:])

    def patches(self, x: Tensor) -> Tensor:
        return torch.cat([self._weight(x.shape[1]).expand(len(x), 1, -1), x.permute(0, 2, 3, 1).flatten(1, 2)], 1)

    def step(self, x: Tensor, index: int) -> Tensor:
        return x[:, index]

    def padding_mask(self, tokens: Tensor) -> Tensor:
        return (tokens == 0).to(self._dtype)[:, None, None] * -10000

    def attention(self, x: Tensor, heads: int, mask: Tensor | None = None) -> Tensor:
        q, k, v = self.dense(x, 3 * x.shape[2]).unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        return functional.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)

    def lstm(self, x: Tensor, units: int, layers: int) -> Tensor:
        lstm = self._kept(lambda: torch.nn.LSTM(x.shape[2], units, layers, batch_first=True, dtype=self._dtype).eval())
        return lstm(x)[0]

    def _finish(self, x: Tensor, activation: Activation, residual: Tensor | None) -> Tensor:
        return ACTIVATIONS[activation](x if residual is None else x.add_(residual))

    def _weight(self, *shape: int, gain: float = 1) -> Tensor:
        def draw() -> Tensor:
            drawn = torch.randn(shape)
            drawn = (drawn * (gain / drawn[0].numel() ** 0.5)).to(self._dtype)
            return drawn.to(memory_format=torch.channels_last) if drawn.dim() == 4 else drawn

        return self._kept(draw)

    def _kept(self, make: Callable[[], Any]) -> Any:
        if self._used == len(self._weights):
            self._weights.append(make())
        self._used += 1
        return self._weights[self._used - 1]


class CapturedNet:
    """A CUDA graph of a net, with the tensors that it reads."""

    def __init__(self, net: Net, batch: int, precision: str) -> None:
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
        dtype = torch.float16 if precision == "fp16" else torch.float32
        self._inputs = torch.tensor(net.inputs(batch))
        self._weights: list[Any] = []

        def forward() -> None:
            x = self._inputs if net.takes_tokens else self._inputs.permute(0, 3, 1, 2).to(dtype)
            net.forward(TorchLayers(self._weights, dtype), x)

        for _ in range(4):
            forward()
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph):
            forward()

    def __call__(self) -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        for _ in range(peer.CALLS_PER_SAMPLE):
            self._graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end))


if __name__ == "__main__":
    torch.backends.cudnn.benchmark = True
    with torch.no_grad(), torch.device("cuda"):
        peer.main(CapturedNet)

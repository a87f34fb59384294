"""The few layers that every runtime supplies, and that the networks are written over."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

type Activation = Literal["relu", "relu6", "swish", "sigmoid", "tanh", "gelu"] | None


@dataclass(frozen=True)
class Conv:
    """A convolution, and what follows it."""

    channels: int
    size: int | tuple[int, int]
    stride: int = 1
    rate: int = 1
    activation: Activation = "relu"
    # Batch norm follows, not a bias. hotgraph has to fold it; the peers get it folded.
    norm: bool = True
    # A neighbouring layer's bias can take this one's in, so the peers are spared it.
    spare_bias: bool = False
    padded: bool = True
    depthwise: bool = False

    @property
    def window(self) -> tuple[int, int]:
        return (self.size, self.size) if isinstance(self.size, int) else self.size

    @property
    def padding(self) -> list[int]:
        """On either side of each axis."""
        return [size // 2 * self.rate * self.padded for size in self.window]


@dataclass(frozen=True)
class Pool:
    size: int
    stride: int
    padded: bool = True
    average: bool = False

    @property
    def padding(self) -> int:
        return (self.size - 1) // 2 * self.padded


class Layers[T](Protocol):
    """Layers over a runtime's batches, T, of square images, sequences or vectors. Each makes its own weights."""

    def conv(self, x: T, conv: Conv, residual: T | None = None) -> T: ...
    def norm_relu(self, x: T) -> T: ...
    def pool(self, x: T, pool: Pool) -> T: ...
    def mean(self, x: T) -> T: ...
    def multiply(self, x: T, gates: T) -> T: ...
    def resize(self, x: T, like: T) -> T: ...
    def concat(self, parts: Sequence[T]) -> T: ...
    def argmax(self, x: T) -> T: ...
    def softmax(self, x: T) -> T: ...
    def layer_norm(self, x: T) -> T: ...
    def embed(self, tokens: T, vocabulary: int, width: int) -> T: ...
    def add_positions(self, x: T) -> T: ...

    def up_conv(self, x: T, channels: int) -> T:
        """A transposed convolution that doubles the side."""

    def dense(self, x: T, units: int, activation: Activation = None, residual: T | None = None) -> T:
        """Flattens an image, but takes each step of a sequence by itself."""

    def patches(self, x: T) -> T:
        """An image's pixels as a sequence, after a learned first step."""

    def step(self, x: T, index: int) -> T:
        """One step of a sequence."""

    def padding_mask(self, tokens: T) -> T:
        """What `attention` needs to ignore the tokens that are 0."""

    def attention(self, x: T, heads: int, mask: T | None = None) -> T:
        """Self-attention, with the projections before it but not the one after."""

    def lstm(self, x: T, units: int, layers: int) -> T:
        """The last layer's output at every step."""

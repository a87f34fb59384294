"""The benchmark's networks, each described once for every runtime."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import image_nets, sequence_nets
from benchmarks.layers import Layers


@dataclass(frozen=True)
class Net:
    """A network, and the side of the RGB images or the number of the tokens that it takes."""

    forward: Callable[[Layers[Any], Any], Any]
    size: int
    takes_tokens: bool = False

    def inputs(self, batch: int) -> NDArray[Any]:
        """Like those that `hotgraph bench` makes."""
        random = np.random.default_rng(0)
        if self.takes_tokens:
            return random.integers(0, 2, (batch, self.size), np.int32)
        return random.random((batch, self.size, self.size, 3), np.float32)


NETS = {
    "resnet50": Net(image_nets.resnet50, 224),
    "vgg16": Net(image_nets.vgg16, 224),
    "deeplabv3plus": Net(image_nets.deeplabv3plus, 513),
    "mobilenet_v2": Net(image_nets.mobilenet_v2, 224),
    "efficientnet_b0": Net(image_nets.efficientnet_b0, 224),
    "inception_v3": Net(image_nets.inception_v3, 299),
    "unet": Net(image_nets.unet, 256),
    "bert_base": Net(sequence_nets.bert_base, 128, takes_tokens=True),
    "vit_b16": Net(sequence_nets.vit_b16, 224),
    "lstm": Net(sequence_nets.lstm, 100, takes_tokens=True),
}


def find_net(name: str) -> Net:
    """`resnet50`, or `resnet50@299` for another size. Raises ValueError if there is no such net."""
    base, resized, size = name.partition("@")
    if base not in NETS:
        raise ValueError(f"{base} is not one of {', '.join(NETS)}")
    if resized and not (size.isdecimal() and int(size) > 0):
        raise ValueError(f"the size in {name} is not a positive number")
    return replace(NETS[base], size=int(size)) if resized else NETS[base]

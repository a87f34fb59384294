"""Convolutional networks."""

from benchmarks.layers import Activation, Conv, Layers, Pool


def resnet50[T](n: Layers[T], x: T) -> T:
    """ResNet-50 v1.5."""
    x = n.pool(n.conv(x, Conv(64, 7, 2)), Pool(3, 2))
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            shortcut = n.conv(x, Conv(4 * width, 1, stride, activation=None, spare_bias=True)) if block == 0 else x
            x = n.conv(n.conv(x, Conv(width, 1)), Conv(width, 3, stride))
            x = n.conv(x, Conv(4 * width, 1), residual=shortcut)
    return n.softmax(n.dense(n.mean(x), 1000))


def vgg16[T](n: Layers[T], x: T) -> T:
    for width, layers in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3)):
        for _ in range(layers):
            x = n.conv(x, Conv(width, 3, norm=False))
        x = n.pool(x, Pool(2, 2))
    x = n.dense(n.dense(x, 4096, "relu"), 4096, "relu")
    return n.softmax(n.dense(x, 1000))


def dilated_resnet101[T](n: Layers[T], image: T) -> tuple[T, T]:
    """ResNet-101 v2's features at a quarter and at a sixteenth of the image's side."""
    x = n.pool(n.conv(image, Conv(64, 7, 2, activation=None, norm=False)), Pool(3, 2))
    for units, width, last_stride, rate in ((3, 64, 2, 1), (4, 128, 2, 1), (23, 256, 1, 1), (3, 512, 1, 2)):
        widen = Conv(4 * width, 1, activation=None, norm=False, spare_bias=True)
        for unit in range(units):
            stride = last_stride if unit == units - 1 else 1
            active = n.norm_relu(x)
            if unit == 0:
                x = n.conv(active, widen)
            elif stride > 1:
                x = n.pool(x, Pool(1, stride))
            reduced = n.conv(active, Conv(width, 1))
            x = n.conv(n.conv(reduced, Conv(width, 3, stride, rate)), widen, residual=x)
        if width == 64:
            fine = reduced
    return fine, x


def deeplabv3plus[T](n: Layers[T], image: T) -> T:
    fine, x = dilated_resnet101(n, image)
    branches = [n.conv(x, Conv(256, 1)), *(n.conv(x, Conv(256, 3, rate=rate)) for rate in (6, 12, 18))]
    branches.append(n.resize(n.conv(n.mean(x), Conv(256, 1)), like=x))
    x = n.conv(n.concat(branches), Conv(256, 1))
    x = n.concat([n.resize(x, like=fine), n.conv(fine, Conv(48, 1))])
    x = n.conv(n.conv(x, Conv(256, 3)), Conv(256, 3))
    return n.argmax(n.resize(n.conv(x, Conv(21, 1, activation=None, norm=False)), like=image))


def inverted_residuals[T](
    n: Layers[T], x: T, stages: list[tuple[int, int, int, int, int]], activation: Activation, *, excite: bool
) -> T:
    """A stage is its expansion, window, first stride, width and number of blocks."""
    x, channels = n.conv(x, Conv(32, 3, 2, activation=activation)), 32
    for expansion, size, stride, width, blocks in stages:
        for block in range(blocks):
            wide = expansion * channels
            y = n.conv(x, Conv(wide, 1, activation=activation)) if expansion > 1 else x
            y = n.conv(y, Conv(wide, size, 1 if block else stride, activation=activation, depthwise=True))
            if excite:
                squeezed = n.conv(n.mean(y), Conv(channels // 4, 1, activation=activation, norm=False))
                y = n.multiply(y, n.conv(squeezed, Conv(wide, 1, activation="sigmoid", norm=False)))
            x, channels = n.conv(y, Conv(width, 1, activation=None), residual=x if block else None), width
    return n.softmax(n.dense(n.mean(n.conv(x, Conv(1280, 1, activation=activation))), 1000))


def mobilenet_v2[T](n: Layers[T], x: T) -> T:
    stages = [(1, 3, 1, 16, 1), (6, 3, 2, 24, 2), (6, 3, 2, 32, 3), (6, 3, 2, 64, 4), (6, 3, 1, 96, 3)]
    return inverted_residuals(n, x, [*stages, (6, 3, 2, 160, 3), (6, 3, 1, 320, 1)], "relu6", excite=False)


def efficientnet_b0[T](n: Layers[T], x: T) -> T:
    stages = [(1, 3, 1, 16, 1), (6, 3, 2, 24, 2), (6, 5, 2, 40, 2), (6, 3, 2, 80, 3), (6, 5, 1, 112, 3)]
    return inverted_residuals(n, x, [*stages, (6, 5, 2, 192, 4), (6, 3, 1, 320, 1)], "swish", excite=True)


def inception_v3[T](n: Layers[T], x: T) -> T:
    def chain(x: T, *layers: Conv | Pool) -> T:
        for layer in layers:
            x = n.conv(x, layer) if isinstance(layer, Conv) else n.pool(x, layer)
        return x

    def mix(x: T, *branches: list[Conv | Pool]) -> T:
        return n.concat([chain(x, *branch) for branch in branches])

    def halve(channels: int) -> Conv:
        return Conv(channels, 3, 2, padded=False)

    def fork(x: T) -> list[T]:
        return [n.conv(x, Conv(384, (1, 3))), n.conv(x, Conv(384, (3, 1)))]

    shrink, blur, row, column = Pool(3, 2, padded=False), Pool(3, 1, average=True), (1, 7), (7, 1)
    x = chain(x, halve(32), Conv(32, 3, padded=False), Conv(64, 3), shrink)
    x = chain(x, Conv(80, 1), Conv(192, 3, padded=False), shrink)
    narrow = [Conv(64, 1), Conv(96, 3)]
    for pooled in (32, 64, 64):
        x = mix(x, [Conv(64, 1)], [Conv(48, 1), Conv(64, 5)], [*narrow, Conv(96, 3)], [blur, Conv(pooled, 1)])
    x = mix(x, [halve(384)], [*narrow, halve(96)], [shrink])
    for width in (128, 160, 160, 192):
        once: list[Conv | Pool] = [Conv(width, 1), Conv(width, row), Conv(192, column)]
        twice = [Conv(width, size) for size in (1, column, row, column)]
        x = mix(x, [Conv(192, 1)], once, [*twice, Conv(192, row)], [blur, Conv(192, 1)])
    x = mix(x, [Conv(192, 1), halve(320)], [Conv(192, 1), Conv(192, row), Conv(192, column), halve(192)], [shrink])
    for _ in range(2):
        forks = [*fork(n.conv(x, Conv(384, 1))), *fork(chain(x, Conv(448, 1), Conv(384, 3)))]
        x = n.concat([n.conv(x, Conv(320, 1)), *forks, chain(x, blur, Conv(192, 1))])
    return n.softmax(n.dense(n.mean(x), 1000))


def unet[T](n: Layers[T], x: T) -> T:
    """With padding and batch norm, as it is mostly trained. The side must be a multiple of 16."""

    def level(x: T, width: int) -> T:
        x = n.conv(n.conv(x, Conv(width, 3)), Conv(width, 3))
        if width == 1024:
            return x
        x = n.concat([x, n.up_conv(level(n.pool(x, Pool(2, 2)), 2 * width), width)])
        return n.conv(n.conv(x, Conv(width, 3)), Conv(width, 3))

    return n.conv(level(x, 64), Conv(1, 1, activation="sigmoid", norm=False))

"""Transformers and recurrent networks."""

from benchmarks.layers import Conv, Layers

VOCABULARY = 30522
WIDTH, HEADS, DEPTH = 768, 12, 12


def feed_forward[T](n: Layers[T], x: T, residual: T) -> T:
    return n.dense(n.dense(x, 4 * WIDTH, "gelu"), WIDTH, residual=residual)


def bert_base[T](n: Layers[T], tokens: T) -> T:
    mask = n.padding_mask(tokens)
    x = n.layer_norm(n.add_positions(n.embed(tokens, VOCABULARY, WIDTH)))
    for _ in range(DEPTH):
        x = n.layer_norm(n.dense(n.attention(x, HEADS, mask), WIDTH, residual=x))
        x = n.layer_norm(feed_forward(n, x, x))
    return n.softmax(n.dense(n.dense(n.step(x, 0), WIDTH, "tanh"), 2))


def vit_b16[T](n: Layers[T], image: T) -> T:
    x = n.add_positions(n.patches(n.conv(image, Conv(WIDTH, 16, 16, activation=None, norm=False, padded=False))))
    for _ in range(DEPTH):
        x = n.dense(n.attention(n.layer_norm(x), HEADS), WIDTH, residual=x)
        x = feed_forward(n, n.layer_norm(x), x)
    return n.softmax(n.dense(n.step(n.layer_norm(x), 0), 1000))


def lstm[T](n: Layers[T], tokens: T) -> T:
    x = n.lstm(n.embed(tokens, VOCABULARY, 512), 512, layers=2)
    return n.softmax(n.dense(n.step(x, -1), 1000))

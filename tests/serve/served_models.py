"""SavedModels for the server's tests."""

import numpy as np
import tensorflow as tf

DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64".split()  # noqa: SIM905
COMPLEX_DTYPES = ["complex64", "complex128"]
WEIGHTS = np.random.default_rng(0).normal(size=(3, 4)).astype(np.float32)


def signature(function, **specs):
    named = [tf.TensorSpec(shape, dtype, name) for name, (dtype, shape) in specs.items()]
    return tf.function(function, autograph=False).get_concrete_function(*named)


def save(folder, signatures, **parts):
    root = tf.Module()
    root.parts = parts
    tf.saved_model.save(root, str(folder), signatures)
    return folder


def spin(steps, ballast):
    """Takes time in proportion to `steps`."""
    start = (0, tf.reduce_sum(tf.cast(ballast, tf.float32)))
    return {"y": tf.while_loop(lambda at, _: at < steps, lambda at, y: (at + 1, tf.sin(y + 1)), start)[1]}


def save_assortment(folder):
    calls = tf.Variable(0)
    rows, texts = ("float32", [None, 3]), ("string", [None])
    signatures = {
        "serving_default": signature(lambda x: {"scores": tf.nn.softmax(x @ WEIGHTS)}, x=rows),
        "pair": signature(
            lambda x, k: {"sum": x + tf.cast(k, tf.float32)[:, None], "next": k + 1}, x=rows, k=("int64", [None])
        ),
        "text": signature(
            lambda text: {"loud": text + "!", "same_bytes": tf.identity(text), "size": tf.strings.length(text)},
            text=texts,
        ),
        "positive": signature(lambda x: {"kept": tf.boolean_mask(x, x[:, 0] > 0)}, x=rows),
        "half_of_rows": signature(lambda x: {"y": x * 0.5 + 2}, x=("float32", [None, 1])),
        "half_of_one": signature(lambda x: {"y": x * 0.5 + 2}, x=("float32", [1])),
        "total": signature(lambda x: {"total": tf.reduce_sum(x)}, x=rows),
        "count": signature(lambda step: {"calls": calls.assign_add(step)}, step=("int32", [])),
        "spin": signature(spin, steps=("int32", []), ballast=("uint8", [None])),
    }
    for dtype in [*DTYPES, *COMPLEX_DTYPES, "string"]:
        signatures[dtype] = signature(lambda x: {"y": tf.identity(x)}, x=(dtype, None))
    return save(folder, signatures, calls=calls)


def save_table(folder, offset):
    """y = 10 * index + offset, for indices below 1000. Its rows are independent."""
    table = tf.Variable(10 * np.arange(1000, dtype=np.int32) + offset)
    return save(folder, signature(lambda index: {"y": tf.gather(table, index)}, index=("int32", [None])), table=table)


def load_in_tensorflow(folder):
    model = tf.saved_model.load(str(folder))

    def answer(signature, inputs):
        outputs = model.signatures[signature](**{name: tf.constant(value) for name, value in inputs.items()})
        return {name: tensor.numpy() for name, tensor in outputs.items()}

    return answer

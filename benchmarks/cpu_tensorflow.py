"""TensorFlow on the CPU, with oneDNN. It runs in FP32 beside INT8."""

import os
from typing import Any

os.environ |= {"TF_ENABLE_ONEDNN_OPTS": "1", "TF_CPP_MIN_LOG_LEVEL": "3", "CUDA_VISIBLE_DEVICES": ""}

import tensorflow as tf
from google.protobuf import text_format

from benchmarks.cases import Call, Case, tensor_name

tf1 = tf.compat.v1


def convert(_case: Case, _precision: str) -> None:
    """It reads the model as it is."""


def load(case: Case, _precision: str, threads: int) -> Call:
    spec = case.spec
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(threads)
    # Some models stop at a fusion that TensorFlow makes and then has no kernel for.
    tf.config.optimizer.set_experimental_options({"remapping": spec.get("tensorflow_remapping", True)})
    is_tensorflow_2 = "signature" in spec and has_checkpointed_objects(case)
    return function_call(case) if is_tensorflow_2 else session_call(case, threads)


def has_checkpointed_objects(case: Case) -> bool:
    index = case.model / "variables/variables.index"
    return index.exists() and b"_CHECKPOINTABLE_OBJECT_GRAPH" in index.read_bytes()


def function_call(case: Case) -> Call:
    model = tf.saved_model.load(str(case.model), case.spec.get("tags"))
    signature = case.spec["signature"]
    inputs = {name: tf.constant(array) for name, array in case.inputs().items()}
    return lambda: [output.numpy() for output in model.signatures[signature](**inputs).values()]


def session_call(case: Case, threads: int) -> Call:
    spec = case.spec
    config = tf1.ConfigProto(
        allow_soft_placement=True, intra_op_parallelism_threads=threads, inter_op_parallelism_threads=threads
    )
    rewrites = config.graph_options.rewrite_options
    rewrites.cpu_layout_conversion = rewrites.NCHW_TO_NHWC
    session = tf1.Session(graph=tf.Graph(), config=config)
    with session.graph.as_default():
        if "signature" in spec:
            signature = tf1.saved_model.load(session, spec["tags"], str(case.model)).signature_def[spec["signature"]]
            names = {key: signature.inputs[key].name for key in spec["inputs"]}
            fetches = [signature.outputs[key].name for key in spec["outputs"]]
        else:
            tf.import_graph_def(graph_def_of(case), name="")
            names = {key: tensor_name(key) for key in spec["inputs"]}
            fetches = [tensor_name(key) for key in spec["outputs"]]
    inputs = case.inputs()
    run = session.make_callable(fetches, [names[key] for key in inputs])
    return lambda: run(*inputs.values())


def graph_def_of(case: Case) -> Any:
    if case.model.suffix == ".pbtxt":
        return text_format.Parse(case.model.read_text(), tf1.GraphDef())
    return tf1.GraphDef.FromString(case.model.read_bytes())

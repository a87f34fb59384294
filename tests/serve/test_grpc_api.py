"""The stubs of tensorflow-serving-api, against TensorFlow's own answers."""

import grpc
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.framework.tensor_pb2 import TensorProto
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow_serving.apis import get_model_metadata_pb2, get_model_status_pb2, predict_pb2

from tests.serve.served_models import COMPLEX_DTYPES, DTYPES
from tests.serve.server import request_for

X = np.array([[1, 2, 3], [-4, 0.5, 2]], np.float32)


def refusal_of(call, request):
    with pytest.raises(grpc.RpcError) as caught:
        call(request)
    return caught.value.code().name, caught.value.details()


@pytest.mark.parametrize(
    ("signature", "inputs"),
    [
        ("serving_default", {"x": X}),
        ("serving_default", {"x": X[:0]}),
        ("pair", {"x": X, "k": np.array([2**40, -1])}),
        ("text", {"text": np.array(["héllo".encode(), b"", b"\xff\x00\x01"], object)}),
        ("positive", {"x": X}),
        ("positive", {"x": -abs(X)}),
        ("total", {"x": X}),
    ],
)
def test_answers_are_tensorflow_s(server, tensorflow_answer, signature, inputs):
    outputs, expected = server.predict("m", inputs, signature), tensorflow_answer(signature, inputs)
    assert outputs.keys() == expected.keys()
    for name, array in outputs.items():
        if array.dtype.kind == "f":
            np.testing.assert_allclose(array, expected[name], rtol=1e-5, strict=True)
        else:
            np.testing.assert_array_equal(array, expected[name], strict=True)


@pytest.mark.parametrize("dtype", DTYPES + COMPLEX_DTYPES)
@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_every_dtype_as_a_list_and_as_raw_bytes(server, dtype, shape):
    numbers = np.arange(-1, 5)[: np.prod(shape, dtype=int)] * (1 + 2j if "complex" in dtype else 1)
    x = numbers.reshape(shape).astype(tf.as_dtype(dtype).as_numpy_dtype)
    np.testing.assert_array_equal(server.predict("m", {"x": x}, dtype)["y"], x, strict=True)


def test_a_short_list_repeats_its_last_value(server):
    request = request_for("m", {}, "float32")
    request.inputs["x"].CopyFrom(tf.make_tensor_proto([1.0, 2.0], shape=[4]))
    assert server.predictions.Predict(request).outputs["y"].float_val == [1, 2, 2, 2]


def test_response_names_the_version_and_keeps_to_the_filter(server):
    request = request_for("m", {"x": X, "k": np.array([1, 2])}, "pair")
    request.output_filter.append("next")
    response = server.predictions.Predict(request)
    spec = response.model_spec
    assert (spec.name, spec.version.value, spec.signature_name) == ("m", 7, "pair")
    assert {name: tensor.int64_val for name, tensor in response.outputs.items()} == {"next": [2, 3]}

    request.output_filter.append("nope")
    assert refusal_of(server.predictions.Predict, request) == (
        "INVALID_ARGUMENT",
        "there is no output 'nope'; the model gives: next, sum",
    )


def test_metadata(server, assortment):
    request = get_model_metadata_pb2.GetModelMetadataRequest(model_spec={"name": "m"})
    assert refusal_of(server.predictions.GetModelMetadata, request)[0] == "INVALID_ARGUMENT"
    request.metadata_field.append("signature_def")
    response = server.predictions.GetModelMetadata(request)
    signatures = get_model_metadata_pb2.SignatureDefMap()
    assert response.metadata["signature_def"].Unpack(signatures)

    def specs(infos):
        return {name: (info.dtype, info.tensor_shape) for name, info in infos.items()}

    saved = SavedModel.FromString((assortment / "7/saved_model.pb").read_bytes()).meta_graphs[0].signature_def
    assert response.model_spec.version.value == 7
    for name in ("serving_default", "pair", "text", "int8"):
        ours, theirs = signatures.signature_def[name], saved[name]
        assert (specs(ours.inputs), specs(ours.outputs)) == (specs(theirs.inputs), specs(theirs.outputs))
        assert ours.method_name == theirs.method_name


def test_status(server):
    request = get_model_status_pb2.GetModelStatusRequest(model_spec={"name": "m"})
    (status,) = server.models.GetModelStatus(request).model_version_status
    assert (status.version, status.state, status.status.error_code) == (7, status.AVAILABLE, 0)
    request.model_spec.version.value = 8
    assert refusal_of(server.models.GetModelStatus, request) == ("NOT_FOUND", "Could not find version 8 of model m")


def test_standard_health_check(server):
    serving = b"\x08\x01"
    assert server.channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == serving


@pytest.mark.parametrize(
    ("arguments", "code", "text"),
    [
        (("other", {"x": X}), "NOT_FOUND", "Servable not found for request: Latest(other)"),
        (("m", {"x": X}, "", 3), "NOT_FOUND", "Servable not found for request: Specific(m, 3)"),
        (("é" * 50_000, {"x": X}), "NOT_FOUND", "Latest(ééé"),
        (("", {"x": X}), "INVALID_ARGUMENT", "names no model"),
        (("m", {"x": X}, "nope"), "FAILED_PRECONDITION", "no signature 'nope'"),
        (("m", {"z": X}), "INVALID_ARGUMENT", "no input 'z'; the model takes: x"),
        (("m", {}), "INVALID_ARGUMENT", "input 'x' is missing"),
        (("m", {"x": X.T}), "INVALID_ARGUMENT", "input 'x' has shape [3, 2]"),
        (("m", {"x": X.astype(float)}), "INVALID_ARGUMENT", "input 'x' is float64"),
        (("m", {"x": np.zeros((100_000, 3), np.float32)}), "RESOURCE_EXHAUSTED", "1048576"),
    ],
)
def test_wrong_requests(server, arguments, code, text):
    refusal = refusal_of(server.predictions.Predict, request_for(*arguments))
    assert refusal[0] == code
    assert text in refusal[1]


@pytest.mark.parametrize(
    ("dtype", "shape", "fields", "text"),
    [
        ("float32", [2], {"tensor_content": b"1234"}, "takes 8 bytes, but tensor_content has 4"),
        ("float32", [1], {"float_val": [1, 2]}, "2 values do not fit"),
        ("complex64", [2], {"scomplex_val": [1]}, "1 values do not fit"),
        ("float32", [-1], {}, "shape must be known"),
        ("float32", [1] * 33, {}, "more than 32 axes"),
        ("float32", [2**40, 2**40], {"float_val": [1]}, "--max-request"),
        ("float32", [2**40, 0], {}, "--max-request"),
        ("string", [10_000], {"string_val": [b"x" * 10_000]}, "--max-request"),
        ("string", [1], {"tensor_content": b"x" * 32}, "string_val"),
        ("bool", [2], {"tensor_content": b"\x01\x02"}, "0 or 1"),
        ("variant", [], {}, "dtype 21 is not supported"),
    ],
)
def test_malformed_tensors(server, dtype, shape, fields, text):
    tensor = {"dtype": tf.as_dtype(dtype).as_datatype_enum, "tensor_shape": {"dim": [{"size": n} for n in shape]}}
    request = predict_pb2.PredictRequest(model_spec={"name": "m"}, inputs={"x": TensorProto(**tensor, **fields)})
    code, message = refusal_of(server.predictions.Predict, request)
    assert code == "INVALID_ARGUMENT"
    assert message.startswith("input 'x': ")
    assert text in message

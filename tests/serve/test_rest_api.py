"""Serving's REST API, against TensorFlow's own answers."""

import base64
import gzip
import json
import math
import shutil
import subprocess

import numpy as np
import pytest

from tests.serve.served_models import DTYPES

PREDICT = "/v1/models/m:predict"
X = [[1, 2, 3], [-4, 0.5, 2]]
needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="there is no curl")


def b64(data):
    return {"b64": base64.b64encode(data).decode()}


def answer(server, signature, **body):
    status, reply = server.http(PREDICT, {"signature_name": signature, **body})
    assert status == 200, reply
    return reply["predictions" if "instances" in body else "outputs"]


def curl(server, path, body):
    words = ["curl", "-sS", "--noproxy", "*", "-d", "@-", f"http://{server.rest_address}{path}"]
    return json.loads(subprocess.check_output(words, input=json.dumps(body).encode()))


@pytest.mark.parametrize("signature", ["half_of_rows", "half_of_one"])
def test_an_elementwise_signature_takes_any_shape(server, signature):
    assert answer(server, signature, instances=[1.0, 2.0, 5.0]) == [2.5, 3.0, 4.5]
    assert answer(server, signature, inputs=[[0, 2], [4, 6]]) == [[2, 3], [4, 5]]
    assert answer(server, signature, inputs=8) == 6


@needs_curl
def test_plain_curl(server, tensorflow_answer):
    # curl calls its body a form, and the library would take only 8 KiB of that.
    x = np.random.default_rng(0).normal(size=(500, 3)).astype(np.float32)
    scores = curl(server, "/v1/models/m/versions/7:predict", {"instances": x.tolist()})["predictions"]
    np.testing.assert_allclose(scores, tensorflow_answer("serving_default", {"x": x})["scores"], atol=1e-6)
    assert curl(server, PREDICT, {"signature_name": "text", "inputs": ["é"]}) == {
        "outputs": {"loud": ["é!"], "same_bytes": [b64("é".encode())], "size": [2]}
    }
    assert curl(server, PREDICT, {"signature_name": "positive", "instances": [[-1, 0, 0]]}) == {"predictions": []}
    assert "--max-request" in curl(server, PREDICT, {"inputs": "x" * 2**21})["error"]


@pytest.mark.parametrize("body", [{"instances": X}, {"instances": [{"x": row} for row in X]}, {"inputs": {"x": X}}])
def test_an_only_input_need_not_be_named(server, tensorflow_answer, body):
    expected = tensorflow_answer("serving_default", {"x": X})["scores"]
    np.testing.assert_allclose(answer(server, "", **body), expected, rtol=1e-5)


def test_several_inputs_and_outputs(server):
    rows = answer(server, "pair", instances=[{"x": X[0], "k": 1}, {"k": 2, "x": X[1]}])
    assert rows == [{"next": 2, "sum": [2, 3, 4]}, {"next": 3, "sum": [-2, 2.5, 4]}]
    assert answer(server, "pair", inputs={"x": X, "k": [1, 2]}) == {"next": [2, 3], "sum": [[2, 3, 4], [-2, 2.5, 4]]}


def test_strings(server):
    awkward = 'a "quote", a \\, a \n and a \0'
    assert answer(server, "text", instances=[awkward, b64(b"\xff\x00")]) == [
        {"loud": awkward + "!", "same_bytes": b64(awkward.encode()), "size": len(awkward)},
        {"loud": b64(b"\xff\x00!"), "same_bytes": b64(b"\xff\x00"), "size": 2},
    ]
    assert answer(server, "string", inputs=b64(b"one")) == "one"


def test_empty_tensors(server):
    assert answer(server, "positive", inputs=[[-1, 2, 3]]) == []
    assert answer(server, "serving_default", inputs=[]) == []
    assert answer(server, "int32", instances=[[], []]) == [[], []]


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(server, dtype):
    if "float" in dtype:
        values = [1.0, -0.5, math.inf, -math.inf, math.nan, 1 / 3 if dtype == "float64" else 0.25]
    else:
        values = [True, False] if dtype == "bool" else [int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)]
    assert repr(answer(server, dtype, inputs=values)) == repr(values)


def test_chunked_and_compressed_bodies(server):
    body = json.dumps({"signature_name": "total", "inputs": X}).encode()
    assert server.http(PREDICT, iter([body[:9], body[9:]])) == (200, {"outputs": 4.5})
    gzipped = {"Content-Encoding": "gzip", "Accept-Encoding": "gzip"}
    assert server.http(PREDICT, gzip.compress(body), gzipped) == (200, {"outputs": 4.5})
    assert server.http(PREDICT, gzip.compress(b" " * 2**25), gzipped)[0] == 413
    assert server.http(PREDICT, iter([b" " * 2**19] * 3))[0] == 413


def test_status_and_metadata(server):
    available = {"version": "7", "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
    assert server.http("/v1/models/m/versions/7") == (200, {"model_version_status": [available]})
    metadata = server.http("/v1/models/m/metadata")[1]
    assert metadata["model_spec"] == {"name": "m", "signature_name": "", "version": "7"}
    x = metadata["metadata"]["signature_def"]["signature_def"]["serving_default"]["inputs"]["x"]
    shape = {"dim": [{"size": "-1", "name": ""}, {"size": "3", "name": ""}], "unknown_rank": False}
    assert (x["dtype"], x["tensor_shape"]) == ("DT_FLOAT", shape)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("", "malformed at byte 0"),
        ('{"instances": [1', "malformed at byte 16"),
        ('{"inputs": []}\0 and more', "NUL"),
        ("[]", "must be a JSON object"),
        ({}, "either 'instances' or 'inputs'"),
        ({"instances": X, "inputs": X}, "either 'instances' or 'inputs'"),
        ({"instances": []}, "one or more rows"),
        ({"instances": X, "signature_name": 1}, "'signature_name' must be a string"),
        ({"instances": X, "signature_name": '"\n'}, "no signature '\"\n'"),
        ({"instances": [[1, 2, 3], [1, 2]]}, "input 'x': its lists differ"),
        ({"instances": [[1, 2, [3]]]}, "input 'x': its lists differ"),
        ({"inputs": {"x": X, "typo": 3}}, "typo"),
        ({"instances": [[1, 2]]}, "input 'x' has shape [1, 2]"),
        ({"instances": [[1, 2, "3"]]}, "input 'x': \"3\" is not a value of float32"),
        ({"instances": [{"x": X[0], "z": 1}]}, "no input 'z'"),
        ({"signature_name": "pair", "instances": X}, "names the inputs: k, x"),
        ({"signature_name": "pair", "inputs": {"x": X}}, "input 'k' is missing"),
        ({"signature_name": "uint8", "inputs": 256}, "256 is not a value of uint8"),
        ({"signature_name": "int32", "inputs": 1.5}, "1.5 is not a value of int32"),
        ({"signature_name": "string", "inputs": {"b64": "?"}}, "not base64"),
        ({"signature_name": "complex64", "inputs": 1}, "use gRPC"),
        ({"signature_name": "total", "instances": X}, "send 'inputs'"),
        pytest.param('{"other": ' + "[" * 500_000, "nested more than 35 deep", id="deep"),
        pytest.param('{"inputs": ' + "[" * 4 + "0" + ("]" + ",0" * 9999) * 3 + "]}", "its lists differ", id="ragged"),
    ],
)
def test_malformed_bodies(server, body, text):
    status, reply = server.http(PREDICT, body)
    assert (status, list(reply)) == (400, ["error"])
    assert text in reply["error"]


@pytest.mark.parametrize(
    ("path", "body", "status", "text"),
    [
        ("/v1/models/half:predict", {}, 404, "Servable not found for request: Latest(half)"),
        ("/v1/models/m/versions/8/metadata", None, 404, "Servable not found for request: Specific(m, 8)"),
        ("/v1/models/half", None, 404, "Could not find any versions of model half"),
        ("/v1/models/m/labels/canary:predict", {}, 400, "no version label 'canary'"),
        ("/v1/models/m/versions/" + "9" * 30, None, 400, "too high a version"),
        ("/v1/models/%ff%0d%0a", None, 400, "/v1/models/?\r\n"),
        (PREDICT, None, 400, "needs a POST"),
        ("/v1/models/m:classify", {}, 501, ":classify is not offered"),
        ("/", None, 404, "/v1/models/NAME"),
        pytest.param(PREDICT, " " * 2**23, 413, "1048576 bytes", id="large"),
    ],
)
def test_wrong_requests(server, path, body, status, text):
    got, reply = server.http(path, body)
    assert got == status
    assert text in reply["error"]


def test_health_and_metrics(server):
    assert server.http("/healthz") == (200, "ok\n")
    answered = 'requests_total{code="OK",model="m",protocol="rest"}'
    before = server.metric(answered)
    answer(server, "", inputs=X)
    server.http("/v1/models/made_up:predict", {})
    assert server.metric(answered) == before + 1
    text = server.http("/monitoring/prometheus/metrics")[1]
    assert 'code="NOT_FOUND",model=""' in text
    assert "made_up" not in text

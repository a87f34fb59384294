"""`hotgraph serve` on free ports of this machine, and TensorFlow Serving's own clients for it."""

import json
import os
import re
import signal
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path
from tempfile import NamedTemporaryFile

import grpc
import tensorflow as tf
from tensorflow_serving.apis import model_service_pb2_grpc, predict_pb2, prediction_service_pb2_grpc

COMMAND = Path(__file__).parents[2] / "build/bin/hotgraph"
PATIENCE_S = 120
CHANNEL_OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def request_for(model, inputs, signature="", version=None):
    request = predict_pb2.PredictRequest(model_spec={"name": model, "signature_name": signature})
    if version is not None:
        request.model_spec.version.value = version
    for name, value in inputs.items():
        request.inputs[name].CopyFrom(tf.make_tensor_proto(value))
    return request


class Server:
    def __init__(self, *words):
        self._log = NamedTemporaryFile()  # noqa: SIM115
        command = [COMMAND, "serve", *words, "--port=auto", "--rest_api_port=auto", "--threads=1"]
        self.process = subprocess.Popen(command, stderr=self._log, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
        eventually(lambda: "listening" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.grpc_address, self.rest_address = re.findall(r"127\.0\.0\.1:\d+", self.log)
        self.channel = grpc.insecure_channel(self.grpc_address, CHANNEL_OPTIONS)
        self.predictions = prediction_service_pb2_grpc.PredictionServiceStub(self.channel)
        self.models = model_service_pb2_grpc.ModelServiceStub(self.channel)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.channel.close()
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE_S) in (0, -signal.SIGKILL), self.log
        finally:
            self.process.kill()
            self._log.close()

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def predict(self, *arguments, **options):
        response = self.predictions.Predict(request_for(*arguments, **options), PATIENCE_S)
        return {name: tf.make_ndarray(tensor) for name, tensor in response.outputs.items()}

    def http(self, path, body=None, headers=None):
        """The status and the body. A body that is a dict goes as JSON, and any body makes it a POST."""
        connection = HTTPConnection(self.rest_address, timeout=PATIENCE_S)
        method = "GET" if body is None else "POST"
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
        with connection.getresponse() as response:
            text = response.read().decode()
        connection.close()
        return response.status, json.loads(text) if response.headers["Content-Type"] == "application/json" else text

    def states(self, model):
        statuses = self.http(f"/v1/models/{model}")[1].get("model_version_status", [])
        return {int(each["version"]): each["status"]["error_message"] or each["state"] for each in statuses}

    def metric(self, series):
        return sum(map(float, re.findall(rf"^hotgraph_{series}\S* (\S+)$", self.http("/metrics")[1], re.MULTILINE)))

    def resident_bytes(self):
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

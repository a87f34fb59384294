"""Addresses, TLS, and what the server's library costs and shows."""

import ssl
import subprocess
import sys
from http.client import HTTPException, HTTPSConnection
from pathlib import Path

import grpc
import pytest
from tensorflow_serving.apis.prediction_service_pb2_grpc import PredictionServiceStub

from tests.serve.server import CHANNEL_OPTIONS, COMMAND, PATIENCE_S, Server, request_for

TOOLS = Path(sys.prefix, "bin")
LIBRARIES = COMMAND.parents[1] / "python/hotgraph"


def certify(folder, name):
    """A certificate for this machine that signs itself, and its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -addext subjectAltName=IP:127.0.0.1".split()  # noqa: SIM905
    files = ["-subj", f"/CN={name}", "-out", certificate, "-keyout", key]
    subprocess.run([TOOLS / "openssl", *words, *files], check=True, capture_output=True)
    return certificate, key


def admits(server, authority, identity=()):
    """Whether gRPC and REST each answer a client of TLS."""
    credentials = grpc.ssl_channel_credentials(*(path.read_bytes() for path in (authority, *reversed(identity))))
    with grpc.secure_channel(server.grpc_address, credentials, CHANNEL_OPTIONS) as channel:
        call = PredictionServiceStub(channel).Predict.future(request_for("table", {"index": [1]}), PATIENCE_S)
        over_grpc = call.code() == grpc.StatusCode.OK
    context = ssl.create_default_context(cafile=authority)
    if identity:
        context.load_cert_chain(*identity)
    try:
        connection = HTTPSConnection(server.rest_address, context=context)
        connection.request("POST", "/v1/models/table:predict", '{"inputs": [1]}')
        return over_grpc, connection.getresponse().read() == b'{"outputs":[11]}\n'
    except OSError:
        return over_grpc, False


def failure_of(*words):
    done = subprocess.run([COMMAND, "serve", *words], capture_output=True, text=True, check=False, timeout=PATIENCE_S)
    assert done.returncode == 1
    return done.stderr


def test_tls(publish, tmp_path):
    certificate, key = certify(tmp_path, "server")
    with Server(publish(1), "--tls-cert", certificate, "--tls-key", key) as server:
        assert admits(server, certificate) == (True, True)
        with pytest.raises(grpc.RpcError):
            server.predict("table", {"index": [1]})
        with pytest.raises((OSError, HTTPException)):
            server.http("/healthz")


def test_client_certificates(publish, tmp_path):
    (certificate, key), known, stranger = (certify(tmp_path, name) for name in ("server", "known", "stranger"))
    with Server(publish(1), "--tls-cert", certificate, "--tls-key", key, "--tls-client-ca", known[0]) as server:
        assert admits(server, certificate, known) == (True, True)
        assert admits(server, certificate, stranger) == (False, False)
        assert admits(server, certificate) == (False, False)


def test_wrong_tls_files(publish, tmp_path):
    (certificate, key), (_, other_key), base = certify(tmp_path, "a"), certify(tmp_path, "b"), publish(1)
    assert "both a certificate and its key" in failure_of(base, "--tls-cert", certificate)
    assert "a.key is not a PEM certificate" in failure_of(base, "--tls-cert", key, "--tls-key", key)
    assert "b.key is not the unencrypted" in failure_of(base, "--tls-cert", certificate, "--tls-key", other_key)


def test_it_listens_on_loopback_and_shares_no_port(server, publish):
    base, (grpc_port, rest_port) = publish(1), (a.split(":")[1] for a in (server.grpc_address, server.rest_address))
    tables = Path("/proc/net/tcp").read_text() + Path("/proc/net/tcp6").read_text()
    listening = [row[1] for row in map(str.split, tables.splitlines()) if row[3] == "0A"]
    for port in (grpc_port, rest_port):
        (address,) = (each for each in listening if each.endswith(f":{int(port):04X}"))
        assert "0100007F:" in address
    assert "cannot listen for gRPC" in failure_of(base, "--port", grpc_port, "--rest_api_port=0")
    assert "cannot listen for REST" in failure_of(base, "--port=auto", "--rest_api_port", rest_port)


def test_only_serving_loads_grpc_and_none_of_it_is_exported():
    assert "grpc" not in subprocess.check_output(["ldd", COMMAND], text=True)
    words = [TOOLS / "x86_64-conda-linux-gnu-nm", "-Dj", "--defined-only", LIBRARIES / "libhotgraph_serve.so"]
    assert subprocess.check_output(words, text=True).split() == ["hotgraph_serve"]

"""Many clients at once, too many, and a stop in their midst."""

import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

from tests.serve.server import PATIENCE_S, Server, eventually, request_for

CLIENTS = 64
FOR_EVER = 2**31 - 1


def look_up(server, index, over_grpc):
    """The table's answer, or the server's complaint."""
    if not over_grpc:
        reply = server.http("/v1/models/table:predict", {"instances": index})[1]
        return reply.get("predictions") or reply["error"]
    try:
        return server.predict("table", {"index": index})["y"].tolist()
    except grpc.RpcError as error:
        return error.details()


def spin_request(steps, ballast_bytes=1):
    return request_for("m", {"steps": steps, "ballast": np.ones(ballast_bytes, np.uint8)}, "spin")


def test_each_reply_is_its_own_request_s_through_a_swap_of_versions(publish):
    has_started = threading.Barrier(CLIENTS + 1, timeout=PATIENCE_S)
    is_swapped = threading.Event()

    def client(number):
        random, versions, is_last = np.random.default_rng(number), [], False
        while not is_last:
            is_last = is_swapped.is_set()
            index = random.integers(1000, size=random.integers(1, 4)).tolist()
            if len(versions) % 8 == 1:
                assert str(5000 + number) in look_up(server, [*index, 5000 + number], number % 2)
            (version,) = set(np.array(look_up(server, index, number % 2)) - 10 * np.array(index))
            versions.append(version)
            if len(versions) == 1:
                has_started.wait()
        return versions

    with Server(publish(1), "--contexts=2") as server, ThreadPoolExecutor(CLIENTS) as pool:
        try:
            seen = pool.map(client, range(CLIENTS))
            has_started.wait()
            publish(2)
            eventually(lambda: "unloaded version 1" in server.log)
        finally:
            is_swapped.set()
        for versions in seen:
            assert (versions[0], versions[-1]) == (1, 2)
            assert versions == sorted(versions)


def test_the_excess_is_refused_and_leaves_nothing_behind(assortment):
    with Server(assortment, "--max-queue=4") as server:
        busy = server.predictions.Predict.future(spin_request(FOR_EVER))
        eventually(lambda: server.metric("pending_bytes") and not server.metric("queue_length"))
        request = spin_request(1, 2**20)
        calls = [server.predictions.Predict.future(request) for _ in range(40)]
        eventually(lambda: sum(call.done() for call in calls) >= 36)
        assert Counter(call.code().name for call in calls if call.done()) == {"UNAVAILABLE": 36}
        status, reply = server.http("/v1/models/m:predict", {"instances": [[1, 2, 3]]})
        assert (status, reply) == (503, {"error": "the server is overloaded: 4 requests are waiting for this model"})
        assert (server.http("/healthz")[0], server.metric("queue_length")) == (200, 4)

        before = server.resident_bytes()
        for _ in range(400):
            assert server.predictions.Predict.future(request).code().name == "UNAVAILABLE"
        assert server.resident_bytes() - before < 100 * 2**20
        assert not busy.done()
        server.process.kill()


def test_requests_share_a_bounded_memory(assortment):
    with Server(assortment, "--max-pending=8MiB") as server:
        status, reply = server.http("/v1/models/m:predict", {"instances": [[1, 2, 3]] * 100_000})
        assert status == 413
        assert "--max-pending" in reply["error"]
        assert server.metric("pending_bytes") == 0

        # A short message that stands for 6 MiB.
        request = spin_request(FOR_EVER)
        request.inputs["ballast"].tensor_shape.dim[0].size = 6 * 2**20
        busy = server.predictions.Predict.future(request)
        eventually(lambda: server.metric("pending_bytes") > 6 * 2**20)
        with pytest.raises(grpc.RpcError, match="overloaded: its requests hold"):
            server.predictions.Predict(request)
        assert not busy.done()
        server.process.kill()


def test_a_stop_answers_the_requests_in_progress(assortment):
    body = json.dumps({"signature_name": "total", "inputs": [[1, 2, 3]]}).encode()
    slow = []
    with Server(assortment) as server:

        def half_sent_when_it_stops():
            yield body[:9]
            eventually(lambda: server.metric("pending_bytes") == 9)
            slow.append(server.predictions.Predict.future(spin_request(300_000)))
            eventually(lambda: server.metric("pending_bytes") > 9 or slow[0].done())
            server.process.terminate()
            eventually(lambda: "stopping" in server.log)
            yield body[9:]

        assert server.http("/v1/models/m:predict", half_sent_when_it_stops()) == (200, {"outputs": 6})
        assert "y" in slow[0].result().outputs
        assert server.process.wait(PATIENCE_S) == 0

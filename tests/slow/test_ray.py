"""hotgraph.ray on a cluster of two nodes, both on this machine's loopback."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hotgraph
from hotgraph.ray import Predictor, deployment
from tests.cli import models

ROOT = Path(__file__).parents[2]
IMAGES, BATCH, CLASSES = 192, 8, 10


@pytest.fixture(scope="module")
def ray(tmp_path_factory):
    # Even with its statistics off, Ray asks the clouds' metadata services where it is, unless this file tells it.
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # On Linux too, this keeps Ray to loopback.
        patch.setenv("PYTHONPATH", str(ROOT / "build/python"))
        import ray  # noqa: PLC0415
        from ray.cluster_utils import Cluster  # noqa: PLC0415

        cluster = Cluster()
        try:
            for _ in range(2):
                cluster.add_node(
                    num_cpus=3,
                    num_gpus=0,
                    object_store_memory=2**28,
                    include_dashboard=False,
                    node_ip_address="127.0.0.1",
                )
            ray.init(cluster.address)
            yield ray
        finally:
            ray.shutdown()
            cluster.shutdown()


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Blotches of colour, in JPEG files of many sizes."""
    folder, random = tmp_path_factory.mktemp("photos"), np.random.default_rng(0)
    for index in range(IMAGES):
        blotches = Image.fromarray(random.integers(256, size=(4, 4, 3), dtype=np.uint8))
        blotches.resize(random.integers(40, 90, 2).tolist()).save(folder / f"{index:03}.jpg")
    return folder


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    weights = np.random.default_rng(1).normal(size=(16 * 16 * 3, CLASSES)).astype(np.float32)
    text = models.placeholder("x", [-1, 16, 16, 3]) + models.constant("weights", weights)
    text += models.constant("flat", np.array([-1, len(weights)], np.int32)) + models.float_node(
        "rows", "Reshape", "x", "flat"
    )
    folder = tmp_path_factory.mktemp("classifier")
    (folder / "model.pbtxt").write_text(text + models.float_node("scores", "MatMul", "rows", "weights"))
    hotgraph.compile(folder / "model.pbtxt", device="cpu").save(folder / "model.hotgraph")
    return folder / "model.hotgraph"


def evaluate(classifier, photos, labels):
    words = ["eval", classifier, "--data", photos, "--labels", labels, "--preprocess=inception", f"--batch={BATCH}"]
    return json.loads(subprocess.check_output([ROOT / "build/bin/hotgraph", *words, "--device=cpu", "--json"]))


@pytest.mark.parametrize("kills", [False, True])
def test_two_nodes_score_a_folder_as_eval_does(ray, classifier, photos, tmp_path, kills):
    class Watched(Predictor):
        """Leaves a file for each load, and may be killed during its third batch."""

        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            (tmp_path / f"loaded-{os.getpid()}").write_text(ray.get_runtime_context().get_node_id())
            self.batches = 0

        def __call__(self, batch):
            self.batches += 1
            if kills and self.batches == 3:
                with contextlib.suppress(FileExistsError):
                    (tmp_path / "killed").touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)
            # The first worker must not finish before the second has started.
            while len(list(tmp_path.glob("loaded-*"))) < 2:
                time.sleep(0.1)
            return super().__call__(batch) | {
                "node": np.full(len(batch["path"]), ray.get_runtime_context().get_node_id())
            }

    files = ray.data.read_binary_files(str(photos), include_paths=True, override_num_blocks=IMAGES // BATCH)
    rows = files.map_batches(
        Watched,
        fn_constructor_args=[classifier],
        fn_constructor_kwargs={"images": "bytes", "preprocess": "inception", "device": "cpu", "threads": 1},
        batch_size=BATCH,
        compute=ray.data.ActorPoolStrategy(size=2),
        num_cpus=2,  # A node holds only one, and has a CPU left to read files with.
    ).take_all()
    scores = {Path(row["path"]).name: row["scores"] for row in rows}
    assert len(rows) == len(scores) == IMAGES
    assert len({row["node"] for row in rows}) == 2
    assert (tmp_path / "killed").exists() == kills
    assert len(list(tmp_path.glob("loaded-*"))) == 2 + kills

    # With Ray's own ranking as the labels, eval's scores are whole only if it ranks every image alike.
    labels = tmp_path / "labels.txt"
    for place, expected in [(0, (1, 1)), (4, (0, 1)), (5, (0, 0))]:
        labels.write_text("".join(f"{name} {np.argsort(-each)[place]}\n" for name, each in scores.items()))
        report = evaluate(classifier, photos, labels)
        assert (report["samples"], report["top1"], report["top5"]) == (IMAGES, *expected)
    assert len({each.argmax() for each in scores.values()}) == CLASSES


@pytest.mark.usefixtures("ray")
def test_a_deployment_answers_handles_and_http(tmp_path):
    from ray import serve  # noqa: PLC0415

    (tmp_path / "dense.pbtxt").write_text(models.DENSE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def post(body):
        connection = HTTPConnection("127.0.0.1", port, timeout=120)
        connection.request("POST", "/", body)
        response = connection.getresponse()
        return response.status, json.load(response)

    serve.start(proxy_location="HeadOnly", http_options={"host": "127.0.0.1", "port": port})
    try:
        handle = serve.run(deployment(tmp_path / "dense.pbtxt", {"device": "cpu", "threads": 1}, num_replicas=2))
        expected = models.dense(models.X).tolist()
        assert handle.predict.remote({"x": models.X}).result()["y"].tolist() == expected
        assert post(json.dumps({"inputs": {"x": models.X.tolist()}})) == (200, {"outputs": {"y": expected}})
        for body, text in [('{"inputs": {"x": [1]}}', "has shape [1]"), ("[]", "'inputs'"), ("{", "Expecting")]:
            status, reply = post(body)
            assert status == 400
            assert text in reply["error"]
    finally:
        serve.shutdown()

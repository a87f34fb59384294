"""Times each runtime in processes of its own, one at a time, so that none disturbs another."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.frozen_graph import frozen_graph
from benchmarks.nets import find_net
from benchmarks.results import Timing

ROOT = Path(__file__).resolve().parent.parent
CALIBRATION_SAMPLES = 8


def time_hotgraph(
    bench: Sequence[str], precision: str, nets: Sequence[str], batches: Sequence[int]
) -> Iterator[Timing]:
    """`bench` is `hotgraph bench` with the device."""
    for name in nets:
        with tempfile.TemporaryDirectory() as folder:
            net, model, samples = find_net(name), Path(folder, "model.pb"), Path(folder, "samples.npy")
            model.write_bytes(frozen_graph(net))
            command = [*bench, str(model), "--precision", precision, "--json"]
            if precision == "int8":
                # Random weights make errors meaningless, so no layer is widened for them.
                np.save(samples, net.inputs(CALIBRATION_SAMPLES))
                command += ["--calibrate", str(samples), "--max-error", "none"]
            for batch in batches:
                report = json.loads(subprocess.check_output([*command, "--batch", str(batch)]))
                yield Timing(name, batch, report["compute_ms"]["median"], report)


def time_peer(peer: str, precision: str, nets: Sequence[str], batches: Sequence[int]) -> Iterator[Timing]:
    cases = [f"{net}:{batch}" for net in nets for batch in batches]
    command = [sys.executable, "-m", f"benchmarks.peer_{peer}", "fp16" if precision == "int8" else precision, *cases]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            if line.startswith("{"):  # the peers' libraries print too
                yield Timing(**json.loads(line))
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)

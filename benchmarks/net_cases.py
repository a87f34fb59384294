"""Writes the benchmark's own nets as workloads."""

import json
from pathlib import Path

import numpy as np

from benchmarks.cases import Case
from benchmarks.frozen_graph import graph_of
from benchmarks.nets import find_net
from benchmarks.runtimes import CALIBRATION_SAMPLES


def net_case(name: str, batch: int, cache: Path) -> Case:
    net, workload = find_net(name), cache / "nets" / name
    case = Case(workload / f"cases/batch{batch}", cache / "nets")
    if not (spec := workload / "workload.json").exists():
        graph, given, result = graph_of(net)
        (workload / "calibration").mkdir(parents=True, exist_ok=True)
        np.savez(workload / "calibration/samples.npz", **{given: net.inputs(CALIBRATION_SAMPLES)})
        (workload / "model.pb").write_bytes(graph.serialize())
        spec.write_text(json.dumps({"model": "model.pb", "inputs": {given: {}}, "outputs": [result]}))
    case.folder.mkdir(parents=True, exist_ok=True)
    np.savez(case.folder / "inputs.npz", **dict.fromkeys(case.spec["inputs"], net.inputs(batch)))
    return case

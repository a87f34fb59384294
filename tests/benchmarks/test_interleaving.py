import json

import numpy as np

from benchmarks.cases import Case
from benchmarks.graph_def import FLOAT, GraphWriter
from benchmarks.interleaving import Settings, time_in_turns
from benchmarks.results import Results


def tiny_case(folder):
    graph = GraphWriter()
    x = graph.node("Placeholder", dtype=FLOAT, shape=(-1, 4))
    y = graph.node("Relu", x, T=FLOAT)
    case = Case(folder / "tiny/cases/three", folder / "cache")
    case.folder.mkdir(parents=True)
    (case.workload / "model.pb").write_bytes(graph.serialize())
    (case.workload / "workload.json").write_text(json.dumps({"model": "model.pb", "inputs": {x: {}}, "outputs": [y]}))
    np.savez(case.folder / "inputs.npz", **{x: np.ones((3, 4), FLOAT)})
    return case


def test_a_peer_that_fails_is_left_out_of_its_row(tmp_path, capfd):
    timings = dict(time_in_turns([tiny_case(tmp_path)], ["absent", "tensorflow"], Settings("fp32", 1, 0.01)))
    assert list(timings) == ["hotgraph", "tensorflow"]
    assert "absent cannot run tiny." in capfd.readouterr().err

    results = Results("fp32", "A processor")
    for runtime, timing in timings.items():
        results.add(runtime, timing)
    (row,) = json.loads(results.json())["rows"]
    assert (row["net"], row["batch"], list(row["footprints"])) == ("tiny", 3, list(timings))
    assert row["speed_up"] == timings["tensorflow"].ms / timings["hotgraph"].ms
    assert results.markdown().splitlines()[-1].count(" MiB") == 2

"""What the peers' processes share: `python -m benchmarks.PEER PRECISION NET:BATCH...` prints JSON, a line a case."""

import json
import statistics
import sys
from collections.abc import Callable

from benchmarks.nets import Net, find_net

SAMPLES = 15
CALLS_PER_SAMPLE = 10

type Sampler = Callable[[], float]
"""Runs a model CALLS_PER_SAMPLE times, back to back, and returns the milliseconds that this took."""


def main(prepare: Callable[[Net, int, str], Sampler]) -> None:
    precision, *cases = sys.argv[1:]
    for case in cases:
        net, batch = case.split(":")
        sample = prepare(find_net(net), int(batch), precision)
        sample()
        ms = statistics.median(sample() for _ in range(SAMPLES)) / CALLS_PER_SAMPLE
        print(json.dumps({"net": net, "batch": int(batch), "ms": ms}), flush=True)

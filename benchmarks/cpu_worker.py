"""One CPU runtime's process: `python -m benchmarks.cpu_worker convert|serve RUNTIME PRECISION THREADS CASE CACHE`.

A server says when it has its first result. Then it calls the model for as many seconds as each line of its input says.
"""

import importlib
import json
import os
import re
import sys
import time
from pathlib import Path

from benchmarks.cases import Call, Case


def forbid_telemetry() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # OpenVINO and NNCF send nothing if they cannot import this.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]


def time_calls(call: Call, seconds: float) -> list[float]:
    samples: list[float] = []
    deadline = time.perf_counter() + seconds
    while (start := time.perf_counter()) < deadline or not samples:
        call()
        samples.append(1000 * (time.perf_counter() - start))
    return samples


def reply(samples: list[float]) -> None:
    # getrusage would count what the parent held before the fork.
    peak_kib = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    print(json.dumps({"samples": samples, "peak_mib": peak_kib / 1024}), flush=True)


def main() -> None:
    task, name, precision, threads, folder, cache = sys.argv[1:]
    forbid_telemetry()
    runtime, case = importlib.import_module(f"benchmarks.cpu_{name}"), Case(Path(folder), Path(cache))
    if task == "convert":
        runtime.convert(case, precision)
        return
    call = runtime.load(case, precision, int(threads))
    reply(time_calls(call, 0))
    for line in sys.stdin:
        reply(time_calls(call, float(line)))


if __name__ == "__main__":
    main()

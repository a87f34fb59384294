"""hotgraph on the CPU, through its Python package."""

import math
from typing import Any

import hotgraph
from benchmarks.cases import Call, Case


def selection(case: Case) -> dict[str, Any]:
    spec = case.spec
    if "signature" in spec:
        return {"signature": spec["signature"], "tags": spec.get("tags")}
    return {"feeds": list(spec["inputs"]), "outputs": list(spec["outputs"])}


def convert(case: Case, precision: str) -> None:
    if precision == "fp32" or (path := case.converted(f"{precision}.hotgraph")).exists():
        return
    # Random weights make errors meaningless, so no layer is widened for them.
    options: dict[str, Any] = {"calibrate": case.calibration(), "max_error": math.inf, **selection(case)}
    hotgraph.compile(case.model, precision=precision, device="cpu", **options).save(path)


def load(case: Case, precision: str, threads: int) -> Call:
    if precision == "fp32":
        engine = hotgraph.compile(case.model, device="cpu", threads=threads, **selection(case))
    else:
        engine = hotgraph.load(case.converted(f"{precision}.hotgraph"), device="cpu", threads=threads)
    inputs = case.inputs()
    return lambda: engine.run(inputs)

"""OpenVINO on the CPU, held to FP32 wherever it is not asked for INT8."""

from typing import Any

import openvino as ov

from benchmarks.cases import Arrays, Call, Case


def convert(case: Case, precision: str) -> None:
    if not (wide := case.converted("fp32.xml")).exists():
        ov.save_model(ov.convert_model(case.model), wide, compress_to_fp16=False)
    if precision == "int8" and not (narrow := case.converted("int8.xml")).exists():
        import nncf  # noqa: PLC0415 - it would slow the start of every run

        model = ov.Core().read_model(wide)
        batches = nncf.Dataset([inputs_for(model, case, batch) for batch in case.calibration()])
        ov.save_model(nncf.quantize(model, batches), narrow, compress_to_fp16=False)


def inputs_for(model: Any, case: Case, arrays: Arrays) -> Arrays:
    return case.renamed(arrays, [x.any_name for x in model.inputs])


def load(case: Case, precision: str, threads: int) -> Call:
    core = ov.Core()
    model = core.read_model(case.converted(f"{precision}.xml"))
    inputs = inputs_for(model, case, case.inputs())
    model.reshape({name: array.shape for name, array in inputs.items()})
    # Left to itself, it picks BF16 where the processor has it.
    config = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
    request = core.compile_model(model, "CPU", config).create_infer_request()
    return lambda: request.infer(inputs, share_inputs=True)

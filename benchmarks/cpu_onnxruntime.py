"""ONNX Runtime on the CPU, on what tf2onnx makes of the model."""

import resource
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import onnxruntime as ort

from benchmarks.cases import Call, Case, tensor_name

MOST_BYTES = 10 << 30


def convert(case: Case, precision: str) -> None:
    if not (wide := case.converted("fp32.onnx")).exists():
        command = [sys.executable, "-m", "tf2onnx.convert", "--opset", "17", "--output", str(wide), *source_of(case)]
        # On some frozen graphs with huge weights, tf2onnx takes all the memory that there is.
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
        subprocess.run(command, check=True)
    if precision == "int8" and not (narrow := case.converted("int8.onnx")).exists():
        quantize(case, wide, narrow)
    # A session is quicker if it knows its shapes, and only another session can tell what the extents are called.
    if not (names := case.converted("extents.txt")).exists():
        inputs = ort.InferenceSession(wide).get_inputs()
        names.write_text("".join(f"{x.name} {' '.join(map(str, x.shape))}\n" for x in inputs))


def source_of(case: Case) -> list[str]:
    spec = case.spec
    if "signature" in spec:
        return ["--saved-model", str(case.model), "--signature_def", spec["signature"]]
    inputs, outputs = (",".join(map(tensor_name, spec[side])) for side in ("inputs", "outputs"))
    return ["--graphdef", str(case.model), "--inputs", inputs, "--outputs", outputs]


def quantize(case: Case, wide: Path, narrow: Path) -> None:
    from onnxruntime import quantization  # noqa: PLC0415 - it would slow the start of every run

    names = [x.name for x in ort.InferenceSession(wide).get_inputs()]
    batches = (case.renamed(batch, names) for batch in case.calibration())
    reader = SimpleNamespace(get_next=lambda: next(batches, None))
    quantization.quant_pre_process(wide, narrow, skip_symbolic_shape=True)
    quantization.quantize_static(
        narrow, narrow, reader, per_channel=True, activation_type=quantization.QuantType.QUInt8
    )


def load(case: Case, precision: str, threads: int) -> Call:
    lines = map(str.split, case.converted("extents.txt").read_text().splitlines())
    extents = {name: shape for name, *shape in lines}
    inputs = case.renamed(case.inputs(), list(extents))
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    for name, array in inputs.items():
        for extent, size in zip(extents[name], array.shape, strict=False):
            if not extent.isdecimal():
                options.add_free_dimension_override_by_name(extent, size)
    session = ort.InferenceSession(case.converted(f"{precision}.onnx"), options, ["CPUExecutionProvider"])
    return lambda: session.run(None, inputs)

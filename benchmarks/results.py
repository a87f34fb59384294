"""What a run measured, as Markdown and as JSON."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

HOTGRAPH = "hotgraph"
GPU_PEERS = {"cudnn": "cuDNN in a CUDA graph", "xla": "XLA"}
CPU_PEERS = {
    "tensorflow": "TensorFlow",
    "tensorflow_xla": "TensorFlow with XLA",
    "onnxruntime": "ONNX Runtime",
    "openvino": "OpenVINO",
}
PEERS = GPU_PEERS | CPU_PEERS


@dataclass(frozen=True)
class Footprint:
    """Of a runtime's whole process."""

    first_result_s: float
    peak_mib: float


@dataclass(frozen=True)
class Timing:
    net: str
    batch: int
    ms: float
    report: dict[str, Any] | None = None
    """All that `hotgraph bench` said."""
    footprint: Footprint | None = None


@dataclass
class Row:
    net: str
    batch: int
    ms: dict[str, float] = field(default_factory=dict)
    footprints: dict[str, Footprint] = field(default_factory=dict)
    hotgraph_report: dict[str, Any] | None = None

    @property
    def speed_up(self) -> float | None:
        """How many times as fast as the fastest peer hotgraph is."""
        peers = [self.ms[peer] for peer in PEERS if peer in self.ms]
        return min(peers) / self.ms[HOTGRAPH] if peers and HOTGRAPH in self.ms else None


class Results:
    def __init__(self, precision: str, device: str = "") -> None:
        self._device = device
        self._precision = precision
        self.rows: dict[tuple[str, int], Row] = {}

    def add(self, runtime: str, timing: Timing) -> None:
        row = self.rows.setdefault((timing.net, timing.batch), Row(timing.net, timing.batch))
        row.ms[runtime] = timing.ms
        if timing.footprint:
            row.footprints[runtime] = timing.footprint
        if timing.report:
            row.hotgraph_report = timing.report
            self._device = timing.report["device"]

    def json(self) -> str:
        rows = [{**asdict(row), "speed_up": row.speed_up} for row in self.rows.values()]
        return json.dumps({"device": self._device, "precision": self._precision, "rows": rows}, indent=2)

    def markdown(self) -> str:
        rows = self.rows.values()
        columns = self._columns(lambda row: {name: f"{ms:.3f}" for name, ms in row.ms.items()})
        if any(row.speed_up for row in rows):
            columns["Speed-up over the fastest peer"] = [f"{row.speed_up:.2f}x" if row.speed_up else "" for row in rows]
        parts = [f"{self._device}, {self._precision.upper()}, median milliseconds a batch:", table_of(columns)]
        if any(row.footprints for row in rows):
            columns = self._columns(
                lambda row: {
                    name: f"{f.first_result_s:.2f} s, {f.peak_mib:.0f} MiB" for name, f in row.footprints.items()
                }
            )
            parts += ["From starting the process to the first result, and its peak memory:", table_of(columns)]
        return "\n\n".join(parts)

    def _columns(self, cells_of: Callable[[Row], dict[str, str]]) -> dict[str, list[str]]:
        """`cells_of` gives a row's text for each runtime that has any."""
        rows = self.rows.values()
        cells = [cells_of(row) for row in rows]
        columns = {"Model": [row.net for row in rows], "Batch": [str(row.batch) for row in rows]}
        for name in (HOTGRAPH, *PEERS):
            if any(name in row for row in cells):
                columns[PEERS.get(name, name)] = [row.get(name, "") for row in cells]
        return columns


def table_of(columns: dict[str, list[str]]) -> str:
    lines = [list(columns), ["---"] + ["--:"] * (len(columns) - 1), *zip(*columns.values(), strict=True)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

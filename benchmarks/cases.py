"""A model's files and one set of inputs, as each CPU runtime is given them."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Arrays = dict[str, NDArray[Any]]
type Call = Callable[[], object]
"""Runs a model once, from NumPy's arrays to NumPy's arrays."""


@dataclass(frozen=True)
class Case:
    """`cases/NAME` in a folder that has a model, a workload.json and, for INT8, calibration/*.npz."""

    folder: Path
    cache: Path
    """Holds the models that the runtimes have converted."""

    @property
    def workload(self) -> Path:
        return self.folder.parent.parent

    @property
    def spec(self) -> dict[str, Any]:
        return dict(json.loads((self.workload / "workload.json").read_text()))

    @property
    def model(self) -> Path:
        return self.workload / str(self.spec["model"])

    @property
    def batch(self) -> int:
        first = next(iter(self.inputs().values()))
        return len(first) if first.ndim else 1

    def inputs(self) -> Arrays:
        return dict(np.load(self.folder / "inputs.npz"))

    def calibration(self) -> list[Arrays]:
        return [dict(np.load(path)) for path in sorted(self.workload.glob("calibration/*.npz"))]

    def converted(self, name: str) -> Path:
        folder = self.cache / self.workload.name
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def renamed(self, arrays: Arrays, names: list[str]) -> Arrays:
        """The arrays by a converted model's input names, which are the signature's or those of its tensors."""
        inputs = self.spec["inputs"]
        keys = {name: key for key in inputs for name in (key, tensor_name(key), inputs[key].get("tensor"))}
        return {name: arrays[keys[name]] for name in names}


def tensor_name(name: str) -> str:
    return name if ":" in name else f"{name}:0"

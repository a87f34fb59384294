import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hotgraph._arrays import Array, to_array
from hotgraph._native import InputError, core
from hotgraph._signature import Signature, TensorSpec

Progress = Callable[[str, int, int], object]
"""Is told the task, the steps done, and the steps in all, or 0 if that is unknown."""


@dataclass(frozen=True)
class Report:
    """What the build measured and decided, for the default signature."""

    precision: str
    arithmetic: str
    """What the device computes `precision` in: the same, or the nearest wider one that it has."""
    device: str
    error: float | None
    """The relative L2 error against FP32, if it was measured."""
    max_error: float
    method: str
    """What the error was measured on, or why it was not."""
    raised: dict[str, str]
    """The layers that were widened, and to what, the most harmful first."""
    work: dict[str, float]
    """Each precision's share of the multiply-adds."""
    left_out: dict[str, str]
    """The signatures that did not convert, and why."""


@dataclass(frozen=True)
class Runtime:
    """Where and how an engine runs."""

    device: str
    threads: int
    memory_limit: int
    max_plans: int
    progress: Progress | None

    def native(self) -> Any:
        # Any call into Python lets it raise KeyboardInterrupt, so there is a callback even if nobody listens.
        progress = self.progress or (lambda *_: None)

        def report(task: str, done: int, total: int) -> None:
            progress(task, done, total)

        return core.RuntimeOptions(self.device, self.threads, self.memory_limit, self.max_plans, report)


class Engine:
    """A compiled model on one device, from `compile` or `load`. Any number of threads may call it at once."""

    def __init__(self, native: Any, runtime: Runtime) -> None:
        self._native = native
        self._runtime = runtime
        self.signatures = {each.name: Signature.of(each) for each in native.signatures}
        """By name, the default one first."""
        self._default = next(iter(self.signatures.values()))
        gpu = re.match(r"cuda:(\d+)", native.device)
        self._gpu = int(gpu[1]) if gpu else None

    @property
    def inputs(self) -> list[TensorSpec]:
        return self._default.inputs

    @property
    def outputs(self) -> list[TensorSpec]:
        return self._default.outputs

    @property
    def report(self) -> Report:
        native = self._native
        error, max_error, method, raised, work = native.accuracy("")
        return Report(
            native.precision, native.arithmetic, native.device, error, max_error, method, raised, work, native.left_out
        )

    def __call__(self, /, *positional: Any, **by_name: Any) -> dict[str, Array]:
        """Runs the default signature. Positions follow `inputs`, and one dict may stand for all the names."""
        if len(positional) == 1 and type(positional[0]) is dict:
            return self.run(positional[0] | by_name)
        return self.run(self._default.named(positional, by_name) if positional else by_name)

    def run(self, inputs: Mapping[str, Any], signature: str | None = None) -> dict[str, Array]:
        chosen = self._signature(signature)
        outputs = self._native.run(chosen.tensors(inputs, self._gpu), chosen.name)
        return {name: to_array(tensor) for name, tensor in outputs.items()}

    def read_images(
        self,
        files: Iterable[bytes],
        preprocess: str | None = None,
        mean: Sequence[float] = (),
        scale: Sequence[float] = (),
    ) -> dict[str, Array]:
        """The default signature's input for the contents of these image files, as `hotgraph eval` prepares it."""
        inputs = self._native.read_images(list(files), preprocess or "", mean, scale)
        return {name: to_array(tensor) for name, tensor in inputs.items()}

    def warm_up(self, shapes: Mapping[str, Sequence[int]] | None = None, signature: str | None = None) -> None:
        """Tunes for these shapes. An input that is left out has its own shape, with a batch of 1."""
        self._native.warm_up(
            {name: list(shape) for name, shape in (shapes or {}).items()}, self._signature(signature).name
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        self._native.save(path)

    def save_calibration(self, path: str | os.PathLike[str]) -> None:
        self._native.save_calibration(path)

    def __reduce__(self) -> tuple[Callable[[bytes, Runtime], "Engine"], tuple[bytes, Runtime]]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "engine"))
            return _unpickle, (path.read_bytes(), replace(self._runtime, progress=None))

    def __repr__(self) -> str:
        inputs, outputs = ([spec.name for spec in specs] for specs in (self.inputs, self.outputs))
        return f"<hotgraph.Engine {inputs} -> {outputs} in {self._native.precision} on {self._native.device}>"

    def _signature(self, name: str | None) -> Signature:
        if name is None:
            return self._default
        if name not in self.signatures:
            raise InputError(f"the engine has no signature '{name}'; it has: {', '.join(self.signatures)}")
        return self.signatures[name]


def _unpickle(contents: bytes, runtime: Runtime) -> Engine:
    # The engine maps the file, which so outlives its name.
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "engine")).write_bytes(contents)
        return Engine(core.load(path, runtime.native()), runtime)

"""Times CPU runtimes in turns, so that whatever else the machine does slows them all alike."""

import json
import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass

from benchmarks.cases import Case
from benchmarks.results import HOTGRAPH, Footprint, Timing
from benchmarks.runtimes import ROOT

ROUNDS = 5


@dataclass(frozen=True)
class Settings:
    precision: str
    threads: int
    seconds: float
    """How long each runtime is timed on each case."""


class Worker:
    """A runtime's process. It is stopped between its turns, since idle threads go on spinning for a while."""

    def __init__(self, runtime: str, case: Case, settings: Settings) -> None:
        words = [runtime, settings.precision, str(settings.threads), str(case.folder), str(case.cache)]
        command = [sys.executable, "-m", "benchmarks.cpu_worker"]
        environment = {"PYTHONPATH": str(ROOT / "build/python")} | os.environ
        subprocess.run([*command, "convert", *words], cwd=ROOT, env=environment, stdout=sys.stderr, check=True)
        start = time.perf_counter()
        self.process = subprocess.Popen(
            [*command, "serve", *words],
            cwd=ROOT,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._await_reply()
        self._first_result_s = time.perf_counter() - start
        self._samples: list[float] = []

    def take_turn(self, seconds: float) -> None:
        self.process.send_signal(signal.SIGCONT)
        print(seconds, file=self.process.stdin, flush=True)
        self._samples += self._await_reply()

    def timing(self, case: Case) -> Timing:
        footprint = Footprint(self._first_result_s, self._peak_mib)
        return Timing(case.workload.name, case.batch, statistics.median(self._samples), footprint=footprint)

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()

    def _await_reply(self) -> list[float]:
        for line in self.process.stdout or ():
            if line.startswith("{"):  # the peers' libraries print too
                self.process.send_signal(signal.SIGSTOP)
                reply = json.loads(line)
                self._peak_mib: float = reply["peak_mib"]
                return list(reply["samples"])
        raise subprocess.CalledProcessError(self.process.wait(), self.process.args)


def time_in_turns(cases: Sequence[Case], peers: Sequence[str], settings: Settings) -> Iterator[tuple[str, Timing]]:
    """A peer that cannot run a model is left out of its row."""
    for case in cases:
        with ExitStack() as stack:
            workers = {HOTGRAPH: stack.enter_context(closing(Worker(HOTGRAPH, case, settings)))}
            for peer in peers:
                try:
                    workers[peer] = stack.enter_context(closing(Worker(peer, case, settings)))
                except subprocess.CalledProcessError:
                    print(f"{peer} cannot run {case.workload.name}.", file=sys.stderr)
            for worker in [*workers.values()] * ROUNDS:
                worker.take_turn(settings.seconds / ROUNDS)
            yield from ((runtime, worker.timing(case)) for runtime, worker in workers.items())

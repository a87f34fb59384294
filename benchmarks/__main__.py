"""Times hotgraph beside the fastest other runtimes, on a GPU or on the CPU."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.cases import Case
from benchmarks.interleaving import Settings, time_in_turns
from benchmarks.net_cases import net_case
from benchmarks.nets import NETS, find_net
from benchmarks.results import CPU_PEERS, GPU_PEERS, HOTGRAPH, PEERS, Results, Timing
from benchmarks.runtimes import ROOT, time_hotgraph, time_peer

PRECISIONS = ["fp32", "tf32", "fp16", "int8"]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--nets", nargs="+", metavar="NET[@SIZE]", help=", ".join(NETS))
    parser.add_argument("--precision", choices=PRECISIONS, help="default: fp16, or fp32 on the CPU")
    parser.add_argument("--batches", nargs="+", type=int, metavar="N", help="default: 1 8 128, or 1 8 on the CPU")
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="default: all the device's; name none for no peers")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda" if shutil.which("nvidia-smi") else "cpu")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here, after each timing")
    gpu = parser.add_argument_group("on a GPU")
    gpu.add_argument("--hotgraph", default=str(ROOT / "build/bin/hotgraph"), metavar="PATH", help="the command")
    cpu = parser.add_argument_group("on the CPU")
    cpu.add_argument("--cases", nargs="+", type=Path, default=[], metavar="DIR", help="other models' cases/NAME")
    cpu.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    cpu.add_argument("--seconds", type=float, default=2, help="of timing, for each runtime and case")
    cpu.add_argument("--cache", type=Path, default=ROOT / "build/bench", metavar="DIR", help="for converted models")
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = make_parser()
    args = parser.parse_args()
    on_gpu = args.device == "cuda"
    peers = GPU_PEERS if on_gpu else CPU_PEERS
    args.nets = args.nets or ([] if args.cases else ["resnet50"])
    args.peers = list(peers) if args.peers is None else args.peers
    args.batches = args.batches or ([1, 8, 128] if on_gpu else [1, 8])
    args.precision = args.precision or ("fp16" if on_gpu else "fp32")
    try:
        for net in args.nets:
            find_net(net)
    except ValueError as error:
        parser.error(str(error))
    if not set(args.peers) <= set(peers):
        parser.error(f"the peers on {args.device} are {', '.join(peers)}")
    if on_gpu and not shutil.which(args.hotgraph):
        parser.error(f"{args.hotgraph} is not there; run `make` first")
    if on_gpu and args.cases:
        parser.error("--cases needs --device cpu")
    if not on_gpu and args.precision not in {"fp32", "int8"}:
        parser.error("the CPU computes in fp32 or int8")
    return args


def time_on_gpu(args: argparse.Namespace) -> Iterator[tuple[str, Timing]]:
    work = (args.precision, args.nets, args.batches)
    yield from ((HOTGRAPH, timing) for timing in time_hotgraph([args.hotgraph, "bench", "--device", "cuda"], *work))
    yield from ((peer, timing) for peer in args.peers for timing in time_peer(peer, *work))


def time_on_cpu(args: argparse.Namespace) -> Iterator[tuple[str, Timing]]:
    cases = [net_case(net, batch, args.cache.resolve()) for net in args.nets for batch in args.batches]
    cases += [Case(folder.resolve(), args.cache.resolve()) for folder in args.cases]
    return time_in_turns(cases, args.peers, Settings(args.precision, args.threads, args.seconds))


def describe_cpu(threads: int) -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return f"{model}, {threads} thread{'' if threads == 1 else 's'}"


def main() -> int:
    args = parse_arguments()
    on_gpu = args.device == "cuda"
    results = Results(args.precision, "" if on_gpu else describe_cpu(args.threads))
    try:
        for runtime, timing in time_on_gpu(args) if on_gpu else time_on_cpu(args):
            print(f"{runtime}: {timing.net}, batch {timing.batch}: {timing.ms:.3f} ms", file=sys.stderr)
            results.add(runtime, timing)
            if args.json:
                args.json.write_text(results.json() + "\n")
    except subprocess.CalledProcessError as error:
        print(f"`{' '.join(error.cmd)}` failed with exit status {error.returncode}.", file=sys.stderr)
        return 1
    finally:
        if results.rows:
            print(results.markdown())
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Times hotgraph beside the fastest other GPU runtimes. With no GPU, times it alone on the CPU."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.nets import NETS, find_net
from benchmarks.results import HOTGRAPH, PEERS, Results
from benchmarks.runtimes import ROOT, time_hotgraph, time_peer

PRECISIONS = ["fp32", "tf32", "fp16", "int8"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--nets", nargs="+", default=["resnet50"], metavar="NET[@SIZE]", help=", ".join(NETS))
    parser.add_argument("--precision", choices=PRECISIONS, help="default: fp16, or fp32 on the CPU")
    parser.add_argument("--batches", nargs="+", type=int, metavar="N", help="default: 1 8 128, or 1 8 on the CPU")
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="default: all on a GPU; name none for hotgraph alone")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda" if shutil.which("nvidia-smi") else "cpu")
    parser.add_argument("--hotgraph", default=str(ROOT / "build/bin/hotgraph"), metavar="PATH", help="the command")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here, after each timing")
    args = parser.parse_args()
    try:
        for net in args.nets:
            find_net(net)
    except ValueError as error:
        parser.error(str(error))
    on_gpu = args.device == "cuda"
    if not shutil.which(args.hotgraph):
        parser.error(f"{args.hotgraph} is not there; run `make` first")
    if args.peers and not on_gpu:
        parser.error("the peers run only on a GPU")
    if args.peers is None:
        args.peers = list(PEERS) if on_gpu else []
    args.batches = args.batches or ([1, 8, 128] if on_gpu else [1, 8])
    args.precision = args.precision or ("fp16" if on_gpu else "fp32")
    return args


def main() -> int:
    args = parse_arguments()
    bench = [args.hotgraph, "bench", "--device", args.device]
    runtimes = {HOTGRAPH: time_hotgraph(bench, args.precision, args.nets, args.batches)}
    runtimes |= {peer: time_peer(peer, args.precision, args.nets, args.batches) for peer in args.peers}
    results = Results(args.precision)
    try:
        for runtime, timings in runtimes.items():
            for timing in timings:
                print(f"{runtime}: {timing.net}, batch {timing.batch}: {timing.ms:.3f} ms", file=sys.stderr)
                results.add(runtime, timing)
                if args.json:
                    args.json.write_text(results.json() + "\n")
    except subprocess.CalledProcessError as error:
        print(f"{runtime} failed with exit status {error.returncode}.", file=sys.stderr)
        return 1
    finally:
        if results.rows:
            print(results.markdown())
    return 0


if __name__ == "__main__":
    sys.exit(main())

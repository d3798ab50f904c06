"""Times kernels on one MPI rank and on two, by their own clocks; or prints the model of docs/dhir.md.

cargo build --release && python3 benches/cluster.py
"""

import argparse
import json
import math
import statistics
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Ranks on this machine only, which talk through shared memory.
LAUNCHER = (
    "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none "
    "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"
)
LEAST_SPEEDUP = 1.6


def build(tahr: str, kernel: str, ranks: int, folder: Path) -> Path:
    """Build a kernel for equal nodes of one thread."""
    names = [f"node{rank}" for rank in range(ranks)]
    config, program = folder / "config.json", folder / f"{kernel}-{ranks}"
    config.write_text(json.dumps({"cluster": {"node_ids": names}, "nodes": {name: {} for name in names}}))
    source = ROOT / "benches" / "kernels" / f"{kernel}.mlir"
    command = [tahr, "build", str(source), "--threads", "1", "--system-config", str(config), "-o", str(program)]
    subprocess.run(command, check=True)
    return program


def run(launcher: str, program: Path, ranks: int) -> tuple[float, list[str]]:
    """Return the kernel's seconds and its checksums."""
    command = [*launcher.split(), "-np", str(ranks), str(program)]
    seconds, *checksums = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    return float(seconds), checksums


def agree(first: list[str], second: list[str]) -> bool:
    """Compare checksums, which are the bits of doubles. The kernels' fastmath flags let their last digits differ."""
    ours, theirs = ([struct.unpack("d", struct.pack("q", int(bits)))[0] for bits in sums] for sums in (first, second))
    return all(math.isclose(a, b, rel_tol=1e-5) for a, b in zip(ours, theirs, strict=True))


def measure(tahr: str, launcher: str, kernels: list[str], rounds: int) -> bool:
    """Print a table, and return whether every kernel is fast enough."""
    print("| kernel | 1 rank, ms | 2 ranks, ms | speed-up of the medians | of the best runs |\n|---|---|---|---|---|")
    speedups = []
    with tempfile.TemporaryDirectory() as folder:
        for kernel in kernels:
            programs = {ranks: build(tahr, kernel, ranks, Path(folder)) for ranks in (1, 2)}
            pairs = [(run(launcher, programs[1], 1), run(launcher, programs[2], 2)) for _ in range(rounds)]
            if not all(agree(first[1], second[1]) for first, second in pairs):
                sys.exit(f"{kernel}: the checksums differ")
            ones, twos = [pair[0][0] for pair in pairs], [pair[1][0] for pair in pairs]
            one, two = statistics.median(ones), statistics.median(twos)
            speedups.append(one / two)
            print(f"| {kernel} | {one * 1e3:.2f} | {two * 1e3:.2f} | {one / two:.2f} | {min(ones) / min(twos):.2f} |")
    return min(speedups) >= LEAST_SPEEDUP


def model() -> None:
    """Print the modelled speed-ups for matrices of 16,384 x 16,384 doubles."""
    size, op, message, byte, row = 16384, 0.2e-9, 2e-6, 0.2e-9, 50e-9
    product, sweep = 2 * size**3 / 40e9, 11 * size**2 * op
    print("| nodes | product, s | gathering it, s | speed-up | sweep, ms | halo, ms | directory, ms | speed-up |")
    print("|---" * 8 + "|")
    for nodes in (2, 4, 16, 64, 256, 1024):
        gather = (nodes - 1) * (message + 8 * size**2 / nodes * byte)
        halo, directory = min(nodes - 1, 2) * (message + 8 * size * byte), 6 * size * row
        print(
            f"| {nodes} | {product / nodes:.3g} | {gather:.2f} | {product / (product / nodes + gather):.1f} "
            f"| {sweep / nodes * 1e3:.3g} | {halo * 1e3:.3f} | {directory * 1e3:.1f} "
            f"| {sweep / (sweep / nodes + halo + directory):.1f} |"
        )


def main() -> int:
    """Return 1 if two ranks are not fast enough."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=["gemm", "conv2d"])
    parser.add_argument("--tahr", default=str(ROOT / "target" / "release" / "tahr"))
    parser.add_argument("--launcher", default=LAUNCHER)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--model", action="store_true", help="print the model instead of measuring")
    arguments = parser.parse_args()
    if arguments.model:
        model()
        return 0
    return 0 if measure(arguments.tahr, arguments.launcher, arguments.kernels, arguments.rounds) else 1


if __name__ == "__main__":
    sys.exit(main())

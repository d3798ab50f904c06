"""Test and time `--target cuda` on a real GPU.

usage: python3 benches/gpu.py target/release/tahr [--chip sm_XX] [--size N] [--rounds N] [--only tests|benchmark]

The tests are the project's programs that launch kernels: each must print on the GPU what it prints on the simulator.
The benchmark measures bandwidth, and the matrix product against cuBLAS, which is loaded if the machine has it.
"""

import argparse
import ctypes
import re
import subprocess
import sys
import time
from array import array
from collections.abc import Callable
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent

# The data stays on the device from the first call to the last, so no copy is timed. The call in the loop keeps the
# rounds from being merged into one launch.
PROGRAM = """
func.func private @rtclock() -> f64
func.func private @work(%a: {matrix}, %b: {matrix}, %c: {matrix}, %rounds: index) {{
  %zero = arith.constant 0.0 : {element}
  affine.for %round = 0 to %rounds {{
    %unused = func.call @rtclock() : () -> f64
    affine.for %i = 0 to {size} {{
      affine.for %j = 0 to {size} {{
        {body}
        affine.store %result, %c[%i, %j] : {matrix}
      }}
    }}
  }}
  return
}}
func.func @main() {{
  %a = memref.alloc() : {matrix}
  %b = memref.alloc() : {matrix}
  %c = memref.alloc() : {matrix}
  affine.for %i = 0 to {size} {{
    affine.for %j = 0 to {size} {{
      %x = affine.apply affine_map<(i, j) -> ((i + 2 * j) mod 5)>(%i, %j)
      %y = arith.index_cast %x : index to i32
      %z = arith.sitofp %y : i32 to {element}
      affine.store %z, %a[%i, %j] : {matrix}
      affine.store %z, %b[%j, %i] : {matrix}
    }}
  }}
  %one = arith.constant 1 : index
  %many = arith.constant {rounds} : index
  func.call @work(%a, %b, %c, %one) : ({matrix}, {matrix}, {matrix}, index) -> ()
  %start = func.call @rtclock() : () -> f64
  func.call @work(%a, %b, %c, %many) : ({matrix}, {matrix}, {matrix}, index) -> ()
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %seconds : f64
  func.call @work(%a, %b, %c, %one) : ({matrix}, {matrix}, {matrix}, index) -> ()
  %corner = affine.load %c[{size} - 1, 1] : {matrix}
  %whole = arith.fptosi %corner : {element} to i64
  vector.print %whole : i64
  return
}}
"""
SUM = """%x = affine.load %a[%i, %j] : {matrix}
        %y = affine.load %b[%i, %j] : {matrix}
        %result = arith.addf %x, %y : {element}"""
PRODUCT = """%result = affine.for %k = 0 to {size} iter_args(%sum = %zero) -> {element} {{
          %x = affine.load %a[%i, %k] : {matrix}
          %y = affine.load %b[%k, %j] : {matrix}
          %term = arith.mulf %x, %y fastmath<contract> : {element}
          %next = arith.addf %sum, %term fastmath<contract> : {element}
          affine.yield %next : {element}
        }}"""


class Failure(Exception):
    """Something went wrong that the report must name."""


def entry(row: int, column: int) -> int:
    """Return an element of the left matrix. The right one is its transpose."""
    return (row + 2 * column) % 5


def product_corner(size: int) -> int:
    """Return the element of the product that is checked."""
    return sum(entry(size - 1, k) * entry(1, k) for k in range(size))


def run(tahr: list[str], *arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
    """Run a program, and hide the addresses that it prints."""
    done = subprocess.run([*tahr, *arguments], input=text, capture_output=True, text=True, check=False)
    done.stdout = re.sub(r"base@ = \S+", "base@ = 0x", done.stdout)
    return done


def test(tahr: list[str], folders: list[Path]) -> None:
    """Compare the GPU with the simulator on each program that launches a kernel."""
    files = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in (".mlir", ".mg"))
    passed, failed = 0, 0
    for path in files:
        if "testsuite" in path.parts and not re.search(r"RUN: tahr run.*cuda-sim", path.read_text(errors="replace")):
            continue
        for level in ("-O0", "-O3"):
            expected = run(tahr, str(path), level, "--target", "cuda-sim", "--remarks")
            if expected.returncode != 0 or "remark: launch " not in expected.stderr:
                continue
            got = run(tahr, str(path), level, "--target", "cuda")
            # A GPU lets its threads print in any order.
            arrange: Callable[[list[str]], list[str]] = sorted if "gpu.printf" in path.read_text() else list
            if got.returncode == 0 and arrange(got.stdout.splitlines()) == arrange(expected.stdout.splitlines()):
                passed += 1
            else:
                failed += 1
                print(f"FAIL {path} {level}: {got.stderr.strip() or 'the output differs'}")
    print(f"tests: {passed} passed, {failed} failed")
    if failed or not passed:
        raise Failure("the tests did not pass")


def time_tahr(tahr: list[str], body: str, element: str, size: int, rounds: int, expected: int) -> float:
    """Return the seconds of one round of a kernel, whose result must be right."""
    names = {"matrix": f"memref<{size}x{size}x{element}>", "element": element, "size": size, "rounds": rounds}
    done = run(tahr, "-", "-O1", "--target", "cuda", text=PROGRAM.format(body=body.format(**names), **names))
    if done.returncode != 0:
        raise Failure(done.stderr.strip())
    seconds, corner = done.stdout.split()
    if int(corner) != expected:
        raise Failure(f"the {element} kernel gave {corner}, not {expected}")
    return float(seconds) / rounds


def load_cublas() -> ctypes.CDLL | None:
    """Return cuBLAS, if the machine has it."""
    for name in ("libcublas.so", "libcublas.so.13", "libcublas.so.12", "libcublas.so.11"):
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    return None


def time_cublas(cublas: ctypes.CDLL, element: str, size: int, rounds: int) -> float:
    """Return the seconds of one product of the same matrices by cuBLAS, whose result must be right."""
    try:
        driver = ctypes.CDLL("libcuda.so")
    except OSError:
        driver = ctypes.CDLL("libcuda.so.1")

    def call(library: ctypes.CDLL, name: str, *arguments: object) -> None:
        if status := library[name](*arguments):
            raise Failure(f"{name} failed with status {status}")

    device, context, handle = ctypes.c_int(), ctypes.c_void_p(), ctypes.c_void_p()
    call(driver, "cuInit", 0)
    call(driver, "cuDeviceGet", ctypes.byref(device), 0)
    call(driver, "cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    call(driver, "cuCtxSetCurrent", context)
    call(cublas, "cublasCreate_v2", ctypes.byref(handle))
    code, gemm = ("f", "cublasSgemm_v2") if element == "f32" else ("d", "cublasDgemm_v2")
    left = array(code, (entry(i, j) for i in range(size) for j in range(size)))
    right = array(code, (entry(j, i) for i in range(size) for j in range(size)))
    scalars, length = [array(code, [1]), array(code, [0])], ctypes.c_size_t(len(left) * left.itemsize)
    host_left, host_right, one, zero = (ctypes.c_void_p(data.buffer_info()[0]) for data in (left, right, *scalars))
    a, b, c = (ctypes.c_void_p() for _ in range(3))
    for pointer in (a, b, c):
        call(driver, "cuMemAlloc_v2", ctypes.byref(pointer), length)

    def copy(to: ctypes.c_void_p, source: ctypes.c_void_p) -> None:
        call(driver, "cuMemcpyAsync", to, source, length, None)
        call(driver, "cuStreamSynchronize", None)

    def multiply() -> None:
        # cuBLAS is column-major, so the operands change places. Tahr waits for each launch, and so does this.
        call(cublas, gemm, handle, 0, 0, size, size, size, one, b, size, a, size, zero, c, size)
        call(driver, "cuStreamSynchronize", None)

    copy(a, host_left)
    copy(b, host_right)
    multiply()
    start = time.perf_counter()
    for _ in range(rounds):
        multiply()
    seconds = time.perf_counter() - start
    copy(host_left, c)
    for pointer in (a, b, c):
        call(driver, "cuMemFree_v2", pointer)
    call(cublas, "cublasDestroy_v2", handle)
    if left[(size - 1) * size + 1] != product_corner(size):
        raise Failure(f"{gemm} gave {left[(size - 1) * size + 1]}, not {product_corner(size)}")
    return seconds / rounds


def benchmark(tahr: list[str], size: int, rounds: int) -> None:
    """Print the bandwidth of an elementwise sum, and the speed of products."""
    # Large enough to miss the cache of the device.
    side = 2 * size
    seconds = time_tahr(tahr, SUM, "f32", side, rounds, entry(side - 1, 1) + entry(1, side - 1))
    print(f"sum f32 {side}x{side}: {12 * side**2 / seconds / 1e9:.4g} GB/s")
    cublas = load_cublas()
    for element in ("f32", "f64"):
        ours, work = time_tahr(tahr, PRODUCT, element, size, rounds, product_corner(size)), 2 * size**3 / 1e9
        comparison = "cuBLAS was not found"
        if cublas is not None:
            theirs = time_cublas(cublas, element, size, rounds)
            comparison = f"cuBLAS {work / theirs:.4g} GFLOP/s, ratio {theirs / ours:.3g}"
        print(f"product {element} {size}x{size}: {work / ours:.4g} GFLOP/s, {comparison}")


def main() -> int:
    """Run what the command line asks for."""
    parser = argparse.ArgumentParser(description="Test and time --target cuda on a real GPU.")
    parser.add_argument("tahr")
    parser.add_argument("--chip", help="the GPU to compile for, such as sm_90")
    parser.add_argument("--size", type=int, default=4096, help="the side of the product's matrices")
    parser.add_argument("--rounds", type=int, default=20, help="how many launches are timed")
    parser.add_argument("--only", choices=["tests", "benchmark"])
    parser.add_argument("--tests", type=Path, nargs="+", default=[PROJECT / "examples", PROJECT / "testsuite"])
    options = parser.parse_args()
    if options.size < 2 or options.rounds < 1:
        parser.error("--size must be at least 2, and --rounds at least 1")
    tahr = [options.tahr, "run", *(["--chip", options.chip] if options.chip else [])]
    try:
        probe = run(tahr, str(PROJECT / "examples/mg/scale_add.mg"), "-O0", "--target", "cuda")
        if probe.returncode != 0:
            raise Failure(probe.stderr.strip())
        if options.only != "benchmark":
            test(tahr, options.tests)
        if options.only != "tests":
            benchmark(tahr, options.size, options.rounds)
    except (Failure, OSError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Times the crout program against NumPy at reading and writing files. Usage: bench/files/measure.py build/crout

Each time is the best of several runs, with the file in the page cache, and leaves out the start of the process.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def convert(program: Path, source: Path, target: Path, key: str) -> float:
    done = subprocess.run([program, "convert", source, "-o", target, "--json"], capture_output=True, check=True)
    return float(json.loads(done.stdout)[key])


def peak_megabytes(program: Path, source: Path) -> float:
    """Asks /proc while the program waits to write: a child's rusage would count this process's own memory too."""
    with subprocess.Popen([program, "convert", source, "--format", "npy"], stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        child.stdout.read(1)
        status = Path(f"/proc/{child.pid}/status").read_text()
        child.kill()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def compare(case: str, file: Path, ours: Callable[[], float], theirs: Callable[[], object], runs: int) -> str:
    """Takes turns, so that a busy moment falls on both."""
    pairs = [(ours(), seconds_of(theirs)) for _ in range(runs)]
    crout, numpy = (min(times) for times in zip(*pairs, strict=True))
    return f"{case},{file.stat().st_size / 1e6:.0f},{crout:.4f},{numpy:.4f},{numpy / crout:.2f}"


def measure(program: Path, folder: Path, name: str, a: np.ndarray, runs: int) -> None:
    npy, csv, copy, nowhere = folder / "a.npy", folder / "a.csv", folder / "copy.csv", Path(os.devnull)
    np.save(npy, a)
    digits = "%d" if name.startswith("integers") else "%.17g"
    write = partial(convert, program, npy, csv, "write_seconds")
    line = compare(f"write csv {name}", csv, write, partial(np.savetxt, copy, a, fmt=digits, delimiter=","), runs)
    print(f"{line},{a.nbytes / 1e6:.0f},", flush=True)
    if not np.array_equal(np.loadtxt(csv, delimiter=","), a):
        raise SystemExit("NumPy doesn't read back what crout wrote")
    for file, load, times in ((csv, partial(np.loadtxt, csv, delimiter=","), runs), (npy, partial(np.load, npy), 15)):
        read = partial(convert, program, file, nowhere, "read_seconds")
        line = compare(f"read {file.suffix[1:]} {name}", file, read, load, times)
        print(f"{line},{a.nbytes / 1e6:.0f},{peak_megabytes(program, file):.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    program, rng = options.program.resolve(), np.random.default_rng(0)

    processor = Path("/proc/cpuinfo").read_text().partition("model name")[2].split("\n")[0].strip("\t: ")
    print(f"# {processor}; NumPy {np.__version__}; the best of {options.runs} runs")
    print("case,file_mb,crout_seconds,numpy_seconds,speedup,matrix_mb,crout_peak_mb")
    with tempfile.TemporaryDirectory() as folder:
        for n in (1000, 3162):
            measure(program, Path(folder), f"reals {n}", rng.uniform(-1, 1, (n, n)), options.runs)
        measure(program, Path(folder), "integers 3162", rng.integers(0, 1000, (3162, 3162)).astype(float), options.runs)

    command = [str(program), "solve", "2 1 0; 1 3 1; 0 1 4", "1; 2; 3"]
    solve = partial(subprocess.run, command, capture_output=True, check=True)
    print(f"whole process: solve 3,,{min(seconds_of(solve) for _ in range(20)):.4f},,,,")


if __name__ == "__main__":
    main()

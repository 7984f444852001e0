"""Prints CSV in the columns of crout-bench: exact determinants of digits in host memory, beside FLINT's.

Our time is the median of several whole calls. FLINT's is the best of its numbers of threads, without the conversion to
its own matrices. A result that differs from FLINT's has an error of inf. Arguments name the cases, such as
`det-exact,f64,300,1`; without any, the usual ones run.
"""

import functools
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import flint
import numpy as np

import crout

CASES = [
    *(f"det-exact,f64,{n},1" for n in (50, 100, 200, 500, 1000)),
    "det-exact,f64,10,100000",
    "det-exact,f64,32,2000",
    *(f"cpu-det-exact,f64,{n},1" for n in (50, 200, 500, 1000)),
    "cpu-det-exact,f64,10,100000",
]
SECONDS, MAX_ROUNDS = 0.3, 25


def timed(work: Callable[[], Any], least_rounds: int) -> tuple[float, int, Any]:
    """Returns the median milliseconds, the rounds and the result."""
    times: list[float] = []
    while len(times) < least_rounds or (sum(times) < SECONDS and len(times) < MAX_ROUNDS):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times), len(times), result


@functools.cache
def problem(order: int, count: int) -> tuple[Any, list[tuple[float, str]], list[int]]:
    """Returns the matrices, FLINT's times from the best on, and its results."""
    a = np.random.default_rng(order).integers(0, 10, (count, order, order))
    matrices = [flint.fmpz_mat(member) for member in a.tolist()]
    peers = []
    for threads in (1, len(os.sched_getaffinity(0))):
        flint.ctx.threads = threads
        milliseconds, _, wanted = timed(lambda: [matrix.det() for matrix in matrices], 1)
        peers.append((milliseconds, f"FLINT on {threads} thread{'s' * (threads > 1)}"))
    return a.astype(np.float64), sorted(peers), list(map(int, wanted))


def main() -> None:
    devices = "; ".join(device.name for device in crout.devices())
    print(f"# {devices}; crout {crout.__version__}; python-flint {flint.__version__}; FLINT {flint.__FLINT_VERSION__}")
    print("op,type,shape,count,ours_ms,peer,peer_ms,ours_error,ratio,rounds,next_peer,next_peer_ms")
    for case in sys.argv[1:] or CASES:
        operation, _, order, count = case.split(",")
        a, ((best, name), (second, second_name)), wanted = problem(int(order), int(count))
        work = functools.partial(crout.det_exact, a, device="cpu" if operation.startswith("cpu") else "cuda")
        work()
        ours, rounds, found = timed(work, 3)
        error = 0 if found.tolist() == wanted else math.inf
        print(f"{case},{ours:.5g},{name},{best:.5g},{error},{best / ours:.3f},{rounds},{second_name},{second:.5g}")
        sys.stdout.flush()


if __name__ == "__main__":
    main()

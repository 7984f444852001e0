"""Prints CSV: awkward calls on the CPU, beside NumPy's or SciPy's, each library with its default number of threads.

A time is the median over rounds of the wall time of one call. The libraries take turns, with a pause between, so that
the threads of one have stopped spinning when the other starts. A result that is far from the peer's stops the run.
"""

import csv
import functools
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy
import scipy.linalg

import crout

Work = Callable[[], Any]
Case = tuple[str, bool, Work, str, Work]

TURNS, SECONDS_A_TURN, PAUSE = 2, 0.06, 0.11
# Where threads happen to run changes the time of a short call most, so it gets more turns.
MOST_TURNS, SHORT_MS = 6, 0.3
random = np.random.default_rng(0)


def uniform(*shape: int, dtype: Any = np.float64) -> Any:
    return random.uniform(-1, 1, shape).astype(dtype)


def name_of(what: str, *arrays: Any) -> str:
    shapes = " and ".join("x".join(map(str, array.shape)) for array in arrays)
    return f"{what} f{8 * arrays[0].itemsize} {shapes}"


def solves() -> Iterator[Case]:
    for n, columns, dtype in ((100, 10_000, "d"), (500, 500, "d"), (2000, 2000, "d"), (1000, 1000, "f")):
        a, b = uniform(n, n, dtype=dtype), uniform(n, columns, dtype=dtype)
        peer = functools.partial(np.linalg.solve, a, b)
        for check in (True, False):
            ours = functools.partial(crout.solve, a, b, device="cpu", check=check)
            yield name_of("solve", a, b), check, ours, "NumPy", peer


def solves_from_factors() -> Iterator[Case]:
    for n, columns in ((500, 1), (3000, 1), (1000, 100)):
        a, b = uniform(n, n), uniform(n, columns)
        peer = functools.partial(scipy.linalg.lu_solve, scipy.linalg.lu_factor(a), b)
        for check in (True, False):
            ours = functools.partial(crout.factor(a, device="cpu", check=check).solve, b)
            yield name_of("kept solve", a, b), check, ours, "SciPy", peer


def batches() -> Iterator[Case]:
    """NumPy has no factors of a batch to keep, so it solves afresh."""
    for count, n in ((300_000, 3), (30_000, 9)):
        a, b = uniform(count, n, n) + n * np.eye(n), uniform(count, n, 1)
        peer = functools.partial(np.linalg.solve, a, b)
        for check in (True, False):
            options: dict[str, Any] = {"device": "cpu", "check": check}
            works: dict[str, Work] = {
                "solve": functools.partial(crout.solve, a, b, **options),
                "mixed solve": functools.partial(crout.solve, a, b, mixed=True, **options),
                "kept solve": functools.partial(crout.factor(a, **options).solve, b),
            }
            for what, ours in works.items():
                yield name_of(what, a, b), check, ours, "NumPy", peer


def norms() -> Iterator[Case]:
    for shape in ((1_000_000, 3), (3, 1_000_000), (500_000, 4, 4), (300, 200, 200)):
        a = uniform(*shape)
        orders: tuple[Any, ...] = ("fro", 1, np.inf)
        for order in orders:
            axes = (1, 2) if a.ndim == 3 else None
            ours, peer = (
                functools.partial(crout.norm, a, order, device="cpu"),
                functools.partial(np.linalg.norm, a, order, axes),
            )
            yield name_of(f"norm {order}", a), False, ours, "NumPy", peer


def products() -> Iterator[Case]:
    shapes = [
        ((1024, 1, 1024), (1024, 1024)),
        ((512, 16, 512), (512, 512)),
        ((64, 197, 768), (768, 768)),
        ((512, 512), (512, 512, 8)),
        ((100_000, 3, 3), (3, 3)),
        ((20_000, 8, 32), (32, 32)),
    ]
    for dtype in "fd":
        for left, right in shapes:
            a, b = uniform(*left, dtype=dtype), uniform(*right, dtype=dtype)
            ours = functools.partial(crout.matmul, a, b, device="cpu")
            yield name_of("product", a, b), False, ours, "NumPy", functools.partial(np.matmul, a, b)


def milliseconds(*works: Work) -> list[float]:
    rounds: list[list[float]] = [[] for _ in works]
    for turn in range(MOST_TURNS):
        if turn >= TURNS and statistics.median(rounds[0]) > SHORT_MS:
            break
        for work, times in zip(works, rounds, strict=True):
            time.sleep(PAUSE)
            work()
            end = time.perf_counter() + SECONDS_A_TURN
            while (start := time.perf_counter()) < end:
                work()
                times.append(1e3 * (time.perf_counter() - start))
    return [statistics.median(times) for times in rounds]


def main() -> None:
    print(f"# {crout.devices()[0].name}; crout {crout.__version__}; NumPy {np.__version__}; SciPy {scipy.__version__}")
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["call", "checked", "crout_ms", "peer", "peer_ms", "times_as_long"])
    for group in (solves, solves_from_factors, batches, norms, products):
        if sys.argv[1:] and group.__name__ not in sys.argv[1:]:
            continue
        for name, checked, ours, peer_name, peer in group():
            found, wanted = ours(), peer()
            tolerance = np.finfo(wanted.dtype).eps ** 0.25
            if not np.abs(found - wanted).max() <= tolerance * np.abs(wanted).max():
                raise SystemExit(f"{name} differs from {peer_name}'s")
            own, other = milliseconds(ours, peer)
            table.writerow(
                [name, "yes" if checked else "no", f"{own:.4g}", peer_name, f"{other:.4g}", f"{own / other:.2f}"]
            )
            sys.stdout.flush()


if __name__ == "__main__":
    main()

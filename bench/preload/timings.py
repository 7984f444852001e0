"""usage: [LD_PRELOAD=libcrout_lapack.so] timings.py SIZE...

Times NumPy, with or without the library. Prints the least milliseconds of three calls, and checks each result.
"""

import sys
import time
from collections.abc import Callable

import numpy as np


def least_ms(call: Callable[..., np.ndarray], *operands: np.ndarray) -> tuple[float, np.ndarray]:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        result = call(*operands)
        times.append(time.perf_counter() - start)
    return 1e3 * min(times), result


def require_close(found: np.ndarray, wanted: np.ndarray, tolerance: float) -> None:
    assert np.linalg.norm(found - wanted) < tolerance * np.linalg.norm(wanted)


print("n,f64 a @ b,f32 a @ b,f64 solve,f64 inv")
for n in map(int, sys.argv[1:]):
    random = np.random.default_rng(0)
    a, v = random.uniform(-1, 1, (n, n)), random.uniform(-1, 1, n)
    b = a[::-1].copy()
    doubles, c = least_ms(np.matmul, a, b)
    require_close(c @ v, a @ (b @ v), 1e-13)
    singles, c = least_ms(np.matmul, a.astype(np.float32), b.astype(np.float32))
    require_close(c @ v, a @ (b @ v), 1e-5)
    solving, x = least_ms(np.linalg.solve, a, v)
    require_close(a @ x, v, 1e-7)
    inverting, x = least_ms(np.linalg.inv, a)
    require_close(a @ (x @ v), v, 1e-7)
    print(f"{n},{doubles:.1f},{singles:.1f},{solving:.1f},{inverting:.1f}", flush=True)

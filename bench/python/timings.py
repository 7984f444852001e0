"""Prints CSV: crout beside torch.linalg and CuPy on GPU arrays, and what a call from Python adds to the C time.

A time is the median over rounds, which alternate between the libraries, of the wall time of a few calls in a row and a
wait for the GPU. No library checks its results: these are crout's and PyTorch's `_ex` forms, and CuPy's default.
"""

import csv
import ctypes
import functools
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import cupy
import torch

import crout

Work = Callable[[], Any]

ROUNDS = 7
# Order and count.
SIZES = [(8, 1), (1024, 1), (4096, 1), (8, 100_000), (32, 10_000)]
TYPES = {"f32": torch.float32, "f64": torch.float64}


class View(ctypes.Structure):
    _fields_: ClassVar = [
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int32),
        ("device", ctypes.c_int32),
        ("flags", ctypes.c_uint64),
        ("sizes", ctypes.c_int64 * 3),
        ("strides", ctypes.c_int64 * 3),
        ("reserved", ctypes.c_int64 * 3),
    ]


def view_of(a: torch.Tensor) -> View:
    rows, cols = a.shape[-2:]
    type_ = 1 + list(TYPES.values()).index(a.dtype)
    return View(
        a.data_ptr(), type_, a.get_device(), 0, (rows, cols, a.numel() // (rows * cols)), (cols, 1, rows * cols)
    )


def c_call(name: str, *tensors: torch.Tensor) -> tuple[Work, Work]:
    """Returns a C call on ready arguments, the last being reports, and one that costs only what ctypes adds."""
    library = ctypes.CDLL(str(Path(crout._native.__file__).with_name("libcrout.so.0")))
    arguments = (None, *map(view_of, tensors[:-1]), ctypes.c_void_p(tensors[-1].data_ptr()))
    return functools.partial(library[name], *arguments), functools.partial(library.crout_version, *arguments)


def microseconds(works: list[Work], calls: int, wait: bool) -> list[float]:
    """Returns the time of one call of each. Without `wait`, that is the time for which it holds the thread."""
    rounds: list[list[float]] = [[] for _ in works]
    for _ in range(ROUNDS):
        for work, times in zip(works, rounds, strict=True):
            work()
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(calls):
                work()
            if wait:
                torch.cuda.synchronize()
            times.append((time.perf_counter() - start) * 1e6 / calls)
    return [statistics.median(times) for times in rounds]


def require_solution(operation: str, operands: list[torch.Tensor], x: Any) -> None:
    """Requires LAPACK's test ratio to be under 30, so that no wrong answer is timed."""
    a, x = operands[0].double(), torch.from_dlpack(x)
    order = a.shape[-1]
    norm = functools.partial(torch.linalg.matrix_norm, ord=1)
    residual = (
        a @ x.double() - operands[1] if operation == "solve" else x.double() @ a - torch.eye(order, device="cuda")
    )
    ratio = (norm(residual) / (order * norm(a) * norm(x.double()) * torch.finfo(x.dtype).eps)).max().item()
    if not ratio < 30:
        raise SystemExit(f"{operation} of {tuple(a.shape)} has a residual ratio of {ratio}")


def measure(operation: str, dtype: torch.dtype, order: int, count: int) -> list[float | None]:
    batch = (count,) if count > 1 else ()
    widths = (order, 1) if operation == "solve" else (order,)
    tensors = [torch.randn(*batch, order, width, dtype=dtype, device="cuda") for width in widths]
    arrays = [cupy.from_dlpack(tensor) for tensor in tensors]
    x, reports = torch.empty_like(tensors[-1]), torch.empty(count, 8, dtype=torch.float64, device="cuda")

    in_c, ctypes_alone = c_call(f"crout_{operation}", *tensors, x, reports)
    on_torch, on_cupy = (functools.partial(getattr(crout, f"{operation}_ex"), *given) for given in (tensors, arrays))
    peers = [
        functools.partial(getattr(torch.linalg, f"{operation}_ex"), *tensors),
        functools.partial(getattr(cupy.linalg, operation), *arrays),
    ]
    in_c()
    for result in (x, on_torch()[0], on_cupy()[0]):
        require_solution(operation, tensors, result)

    tiny = order * count < 100
    times = microseconds([on_torch, *peers], 100 if tiny else 3, wait=True)
    if not tiny:
        return [*times, None, None, None]
    whole, empty, *wrapped = microseconds([in_c, ctypes_alone, on_torch, on_cupy], 100, wait=False)
    return [*times, whole - empty, *(each - (whole - empty) for each in wrapped)]


def main() -> None:
    torch.manual_seed(0)
    print(f"# {crout.devices()[1].name}; crout {crout.__version__}; torch {torch.__version__}; cupy {cupy.__version__}")
    table = csv.writer(sys.stdout, lineterminator="\n")
    times = ["crout_us", "torch_us", "cupy_us", "c_call_us", "overhead_torch_us", "overhead_cupy_us"]
    table.writerow(["operation", "type", "n", "count", *times])
    for operation in ("solve", "inv"):
        for name, dtype in TYPES.items():
            for order, count in SIZES:
                found = measure(operation, dtype, order, count)
                table.writerow([operation, name, order, count, *("" if t is None else f"{t:.1f}" for t in found)])


if __name__ == "__main__":
    main()

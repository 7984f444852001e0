"""The keywords that every operation takes, as the library's settings."""

import functools
from typing import Any, TypedDict

CPU, AUTO = -1, -2
DEFAULT_GPU = -3
"""Stands for "cuda" in cached settings, since the current device can change from call to call."""
DEVICE, CHECK = 0, 2
"""Places in the tuple that `settings` returns."""
_CHECK_HOST_DATA = -1
_MAX_GPU = 2**31 - 1


class Options(TypedDict, total=False):
    """The keywords that every operation takes."""

    device: object
    """Where host arrays are worked on: "auto" (the default), "cpu", "cuda", "cuda:N", N, or a torch.device.

    "cuda" is the thread's current CUDA device.
    """
    check: bool | None
    """Scale, estimate the condition and refine. By default, for host arrays but not for GPU arrays."""
    mixed: bool
    """Try single-precision factors first in a double-precision solve."""
    strict: bool
    """Keep products to IEEE multiply-adds."""
    gpu_memory: int | None
    """The most bytes to hold on a GPU."""
    out: Any
    """An array of the result's kind, type and shape to write it to, or a tuple of them for several results."""
    check_finite: bool | None
    """As in SciPy, True refuses NaN and Inf anywhere in the operands, and False lets them pass into the result."""
    overwrite_a: bool
    """As in SciPy, the result may replace `a`, if that is a Fortran-ordered NumPy array of its type and shape."""
    overwrite_b: bool
    """The same for a solution and `b`."""


def _device_number(device: object, data_gpu: int | None) -> int:
    name = "auto" if device is None else str(device)
    named = {"auto": AUTO, "cpu": CPU, "cuda": DEFAULT_GPU if data_gpu is None else data_gpu}
    if name in named:
        return named[name]
    number = name.removeprefix("cuda:")
    if not number.isdecimal() or int(number) > _MAX_GPU:
        raise ValueError(f"device is {device!r}; use 'auto', 'cpu', 'cuda' or 'cuda:N'")
    return int(number)


@functools.lru_cache(maxsize=64, typed=True)
def settings(
    data_gpu: int | None,
    /,
    *,
    device: object = None,
    check: bool | None = None,
    mixed: bool = False,
    strict: bool = False,
    gpu_memory: int | None = None,
    check_finite: object = None,
    overwrite_a: object = False,
    overwrite_b: object = False,
    _by_columns: object = False,
    **unknown: object,
) -> tuple[int, ...]:
    """Returns the value of each crout_setting, in the header's order."""
    if unknown:
        raise TypeError(f"unexpected keyword {min(unknown)!r}; the options are {', '.join(Options.__annotations__)}")
    if gpu_memory is not None and not 1 <= gpu_memory < 2**63:
        raise ValueError(f"gpu_memory is {gpu_memory}; use a positive number of bytes, or None for no limit")
    checking = _CHECK_HOST_DATA if check is None else int(bool(check))
    portable = 0
    return (
        _device_number(device, data_gpu),
        int(bool(strict)),
        checking,
        int(bool(mixed)),
        portable,
        int(gpu_memory or 0),
    )

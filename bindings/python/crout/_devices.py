"""What there is to compute on."""

from typing import NamedTuple

from crout import _native
from crout._options import CPU


class DeviceInfo(NamedTuple):
    device: str
    """What to pass as `device=`."""
    name: str
    """The GPU's model, or the CPU's BLAS."""
    memory_bytes: int
    processors: int
    """Multiprocessors, or threads on the CPU."""


def gpu_count() -> int:
    """Returns the number of usable GPUs: 0 without a driver, or in a build without CUDA."""
    return _native.gpu_count()


def devices() -> list[DeviceInfo]:
    """Describes the CPU, then each GPU."""
    gpus = [DeviceInfo(f"cuda:{number}", *_native.describe(number)) for number in range(gpu_count())]
    return [DeviceInfo("cpu", *_native.describe(CPU)), *gpus]


def trim() -> None:
    """Gives back the scratch memory that this thread's calls have kept for reuse."""
    _native.trim()

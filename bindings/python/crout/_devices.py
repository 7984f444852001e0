"""The devices that crout can compute on."""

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
    """Returns the number of GPUs: 0 without a driver, or in a build without CUDA.

    GPUs keep CUDA's numbers, so a card that crout can't run on counts if a usable one follows it. `devices` skips it.
    """
    return _native.gpu_count()


def devices() -> list[DeviceInfo]:
    """Describes the CPU, then each GPU that crout can run on."""
    numbers = {"cpu": CPU} | {f"cuda:{number}": number for number in range(gpu_count())}
    return [DeviceInfo(device, *found) for device, number in numbers.items() if (found := _native.describe(number))]


def trim() -> None:
    """Gives back the scratch memory that this thread's calls have kept for reuse."""
    _native.trim()

"""The types that crout computes in, and what it needs of a kind of array."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from crout._copies import CHUNK_ENTRIES, copy_in_chunks
from crout._native import MemoryPool

Array: TypeAlias = Any
"""A NumPy, PyTorch or CuPy array, or another library's on a GPU. As an argument, also what `numpy.asarray` takes."""

# The types that crout computes in are sets of two bits, so `|` promotes. Each kind lists its dtypes in this order.
FLOAT32, DOUBLE, COMPLEX, INT32, INT64 = 0, 1, 2, 4, 5
DTYPE_NAMES = ("float32", "float64", "complex64", "complex128", "int32", "int64")

_INTEGER_NAMES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_COMPUTED_IN = {
    **dict.fromkeys(["float16", "bfloat16", "float32"], FLOAT32),
    **dict.fromkeys(["bool", "float64", *_INTEGER_NAMES], DOUBLE),
    **dict.fromkeys(["complex32", "complex64"], COMPLEX),
    "complex128": DOUBLE | COMPLEX,
}


def dtype_name(dtype: Any) -> str:
    return dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")


@functools.lru_cache(maxsize=64)
def type_for(dtype: Any) -> int:
    """Returns the type that entries of this dtype are computed in."""
    name = dtype_name(dtype)
    if name not in _COMPUTED_IN:
        raise TypeError(f"an array has type {name}; convert it to float32, float64, complex64 or complex128")
    return _COMPUTED_IN[name]


def converted(array: Array, dtype: Any) -> Array:
    """Returns an aligned, packed copy of a NumPy array, with that dtype."""
    return array.astype(dtype) if array.size <= CHUNK_ENTRIES else copy_in_chunks(array, np.empty_like(array, dtype))


class Kind:
    """NumPy's arrays, and the interface of the other kinds. `like` is an array on the device that is wanted."""

    always_waits = False
    """Whether calls on a GPU wait and are checked as if on the host, with their reports in NumPy's memory."""

    def __init__(self, module: Any) -> None:
        self.module = module
        self.dtypes = [np.dtype(name) for name in DTYPE_NAMES]

    def gpu(self, array: Array) -> int | None:
        return None

    def stream(self, gpu: int) -> int:
        """Returns the stream that the array library's own work would go to now."""
        raise NotImplementedError

    def is_capturing(self, gpu: int) -> bool:
        """Returns whether that stream is being captured in a CUDA graph."""
        raise NotImplementedError

    def pool(self) -> MemoryPool | None:
        """Returns the library's pool of GPU memory."""
        return None

    def empty_cache(self, gpu: int) -> None:
        """Gives that pool's idle memory back to the driver."""

    def admit(self, operands: Sequence[Array]) -> None:
        """Raises if the library can't take the operands, of which at least one is of this kind."""

    def adopt(self, array: Array, type_: int, like: Array) -> Array:
        """Returns the array in a form that the library can read, with a copy only if it needs one."""
        dtype = self.dtypes[type_]
        odd_strides = type_ & COMPLEX and any(stride % array.itemsize for stride in array.strides)
        if array.dtype == dtype and array.flags.aligned and not odd_strides:
            return array
        return converted(array, dtype)

    def empty(self, shape: tuple[int, ...], type_: int, like: Array) -> Array:
        return np.empty(shape, self.dtypes[type_])

    def export(self, array: Array) -> object:
        return array

    def is_packed(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous)

    def broadcast(self, array: Array, shape: tuple[int, ...]) -> Array:
        return self.module.broadcast_to(array, shape)

    def with_one_batch_stride(self, array: Array, member: tuple[int, ...]) -> Array:
        """Returns an array on a GPU with such strides, with a copy only if it needs one."""
        return array.reshape(math.prod(array.shape[: array.ndim - len(member)]), *member).reshape(array.shape)

    def prepare_output(self, array: Array) -> None:
        """Raises if the caller's array can't be written, and otherwise notes that it will be."""
        if not array.flags.writeable:
            raise ValueError("out is read-only")

    def is_finite(self, array: Array) -> bool:
        return bool(self.module.isfinite(array).all())

    def squared(self, array: Array) -> Array:
        return array * array

    def to_numpy(self, array: Array) -> Array:
        return array

    def result(self, array: Array) -> Array:
        return array if array.ndim else array[()]

    def is_repeatable(self, array: Array) -> bool:
        """Returns whether a shortcut can take this argument."""
        return False

    def maker(self, array: Array) -> Callable[[], Array]:
        """Returns the quickest way to make another output like this one."""
        raise NotImplementedError

    def slab_maker(self, array: Array, count: int) -> Callable[[], Array]:
        """Returns a way to make `count` packed outputs like this one, as one array."""
        raise NotImplementedError

    def capture_finder(self, gpu: int) -> Callable[[], bool]:
        """Returns the quickest way to get `is_capturing`."""
        return functools.partial(self.is_capturing, gpu)

    def stream_finder(self, gpu: int) -> Callable[[], int | None]:
        """Returns the quickest way to get `stream`. It gives None while the makers would use another GPU."""
        raise NotImplementedError


NUMPY = Kind(np)

"""Other libraries' arrays on a GPU, such as JAX's and Numba's, through DLPack or the CUDA array interface.

crout knows neither the streams nor the allocators of these libraries. So it waits for each call, and the results lie
in its own memory.
"""

from __future__ import annotations

import dataclasses
import importlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from crout import _native
from crout._host_operands import as_numpy
from crout._kinds import DTYPE_NAMES, Array, Kind, converted
from crout._native import Operation
from crout._options import settings

_DLPACK_CUDA, _DLPACK_MANAGED, _LEGACY_STREAM = 2, 13, 1
_DTYPES = [np.dtype(name) for name in DTYPE_NAMES]


def _packed_steps(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class DeviceArray:
    """A result on a GPU, for arguments whose library has no `from_dlpack`. Any library can take it without a copy."""

    __module__ = "crout"

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    _gpu: int
    _address: int
    _steps: tuple[int, ...]
    _owner: object
    _restore: Callable[[DeviceArray], Array] | None = None
    _is_read_only: bool = False

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        data = (self._address if math.prod(self.shape) else 0, self._is_read_only)
        strides = tuple(step * self.dtype.itemsize for step in self._steps)
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": data, "strides": strides}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._gpu

    def __dlpack__(self, *, stream: object = None, **keywords: object) -> object:
        """The entries are ready, so no stream has to wait."""
        return _native.export_dlpack(self._fields(), self).__dlpack__(**keywords)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("an array on a GPU can't be read without a copy")
        return np.asarray(_copy(self, np.empty(self.shape, self.dtype)), dtype)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device='cuda:{self._gpu}')"

    def _fields(self) -> tuple[int, int, int, tuple[int, ...], tuple[int, ...]]:
        return self._address, _DTYPES.index(self.dtype) + 1, self._gpu, self.shape, self._steps


def _copy(source: Array, target: Array, stream: int = 0) -> Array:
    """Fills and returns `target`, and waits."""
    arrays = [array._fields() if isinstance(array, DeviceArray) else array for array in (source, target)]
    forms = "nrm"[min(target.ndim, 2)] * 2
    _native.run(Operation.COPY, forms, arrays, 0, 1, 1, settings(None), True, None, stream, None)
    return target


def _through_dlpack(operand: Any) -> DeviceArray | None:
    imported = _native.import_dlpack(operand.__dlpack__(stream=_LEGACY_STREAM))
    if imported is None:
        return None
    owner, (address, type_, gpu, shape, steps) = imported
    return DeviceArray(tuple(shape), _DTYPES[type_ - 1], gpu, address, tuple(steps), owner)


def _through_interface(operand: Any, interface: dict[str, Any]) -> DeviceArray | None:
    dtype, shape, (address, is_read_only) = np.dtype(interface["typestr"]), tuple(interface["shape"]), interface["data"]
    strides = interface.get("strides") or [step * dtype.itemsize for step in _packed_steps(shape)]
    if interface.get("mask") is not None:
        raise TypeError("an array has a mask, whose entries would be read as numbers")
    if dtype not in _DTYPES or any(stride % dtype.itemsize for stride in strides):
        return None
    steps = tuple(stride // dtype.itemsize for stride in strides)
    array = DeviceArray(shape, dtype, _native.default_gpu(), address, steps, operand, None, is_read_only)
    # Fetching one entry in the producer's stream waits for its work.
    if interface.get("stream") not in (None, _LEGACY_STREAM) and math.prod(shape):
        _copy(dataclasses.replace(array, shape=(), _steps=()), np.empty((), dtype), interface["stream"])
    return array


def _restorer(operand: Any) -> Callable[[DeviceArray], Array] | None:
    """Returns what turns a result into an array of the operand's library."""
    if type(operand).__module__.partition(".")[0] in ("numba", "numba_cuda"):
        return getattr(importlib.import_module("numba.cuda"), "as_cuda_array", None)
    namespace = operand.__array_namespace__() if hasattr(operand, "__array_namespace__") else None
    return getattr(namespace, "from_dlpack", None)


def _dlpack_gpu(operand: Any) -> int | None:
    try:
        device, number = operand.__dlpack_device__()
    except (BufferError, TypeError):  # JAX says so for an array that is spread over several devices, or traced
        return None
    return int(number) if device in (_DLPACK_CUDA, _DLPACK_MANAGED) else None


class _Foreign(Kind):
    always_waits = True

    def wrap(self, operand: Any) -> tuple[Array, DeviceArray | None]:
        """Returns the operand as a DeviceArray or a NumPy array and, if it is on a GPU, what results should be like."""
        if isinstance(operand, DeviceArray):
            return operand, operand
        if hasattr(operand, "__dlpack_device__"):
            gpu = _dlpack_gpu(operand)
            array = None if gpu is None else _through_dlpack(operand)
        elif not isinstance(operand, np.ndarray) and (interface := getattr(operand, "__cuda_array_interface__", None)):
            gpu, array = _native.default_gpu(), _through_interface(operand, interface)
        else:
            gpu = array = None
        if gpu is None:
            return as_numpy(operand), None
        if array is None and not hasattr(operand, "__array__"):
            raise TypeError(f"an array on a GPU needs the type {', '.join(DTYPE_NAMES[:-1])} or {DTYPE_NAMES[-1]}")
        like = DeviceArray((0,), _DTYPES[0], gpu, 0, (1,), None, _restorer(operand))
        return array or np.asarray(operand), like

    def gpu(self, array: Array) -> int | None:
        return int(array._gpu)

    def stream(self, gpu: int) -> int:
        return 0

    def is_capturing(self, gpu: int) -> bool:
        return False

    def adopt(self, array: Array, type_: int, like: Array) -> Array:
        if isinstance(array, DeviceArray) and array.dtype == self.dtypes[type_]:
            return array
        if isinstance(array, np.ndarray) or array.dtype.kind == "i":
            array = converted(np.asarray(array), self.dtypes[type_])
        return _copy(array, self.empty(array.shape, type_, like))

    def empty(self, shape: tuple[int, ...], type_: int, like: Array) -> Array:
        owner, address = _native.allocate(like._gpu, type_ + 1, math.prod(shape))
        return DeviceArray(shape, self.dtypes[type_], like._gpu, address, _packed_steps(shape), owner, like._restore)

    def export(self, array: Array) -> object:
        return array._fields() if isinstance(array, DeviceArray) else array

    def is_packed(self, array: Array) -> bool:
        return bool(array._steps == _packed_steps(array.shape))

    def broadcast(self, array: Array, shape: tuple[int, ...]) -> Array:
        steps = [0 if size == 1 else step for size, step in zip(array.shape, array._steps, strict=True)]
        return dataclasses.replace(array, shape=shape, _steps=(0,) * (len(shape) - array.ndim) + tuple(steps))

    def with_one_batch_stride(self, array: Array, member: tuple[int, ...]) -> Array:
        return _copy(array, self.empty(array.shape, self.dtypes.index(array.dtype), array))

    def prepare_output(self, array: Array) -> None:
        if array._is_read_only:
            raise ValueError("out is read-only")

    def is_finite(self, array: Array) -> bool:
        return bool(np.isfinite(np.asarray(array)).all())

    def squared(self, array: Array) -> Array:
        return self.adopt(np.asarray(np.square(array)), self.dtypes.index(array.dtype), array)

    def to_numpy(self, array: Array) -> Array:
        return np.asarray(array)

    def result(self, array: Array) -> Array:
        return array


FOREIGN = _Foreign(None)


def restored(result: Any) -> Any:
    """Returns a call's result with each array in the library of its arguments."""
    if isinstance(result, tuple):
        return getattr(result, "_make", tuple)(map(restored, result))
    return result._restore(result) if isinstance(result, DeviceArray) and result._restore else result

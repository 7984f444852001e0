"""What differs between NumPy, PyTorch and CuPy arrays. The package never imports the last two."""

import array as array_module
import functools
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from crout import _native
from crout._copies import CHUNK_ENTRIES, copy_in_chunks
from crout._tracing import refuse_traced, require_plain_class

Array: TypeAlias = Any
"""A NumPy, PyTorch or CuPy array. As an argument, also whatever `numpy.asarray` takes."""

# The types that crout computes in are sets of two bits, so `|` promotes. Each kind lists its dtypes in this order.
FLOAT32, DOUBLE, COMPLEX, INT32 = 0, 1, 2, 4
_DTYPE_NAMES = ("float32", "float64", "complex64", "complex128", "int32")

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


def as_numpy(operand: Array) -> Array:
    """Returns `numpy.asarray(operand)`, unless that would lose a mask or a derivative."""
    class_: type = type(operand)
    if class_ is np.ndarray:
        return operand
    if class_ is list or class_ is tuple or _is_other_sequence(class_):
        for item in _native.other_items(operand if class_ is list else tuple(operand), np.ndarray):
            refuse_hidden_state(item)
        return np.asarray(operand)
    array = np.asanyarray(operand)
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise TypeError("an array has masked entries, which would be read as numbers; use its filled()")
    return np.asarray(array)


@functools.lru_cache(maxsize=64)
def _is_other_sequence(class_: type) -> bool:
    """Returns whether NumPy would convert such an object item by item, and its items may be arrays."""
    flat = (str, bytes, bytearray, memoryview, range, array_module.array)
    return issubclass(class_, Sequence) and not issubclass(class_, flat) and not hasattr(class_, "__array__")


def refuse_hidden_state(item: Array) -> None:
    """Raises if reading an item of a list, or a scalar factor, as plain numbers would lose a mask or a derivative."""
    if isinstance(item, np.generic):
        return
    kind = kind_of(type(item))  # type: ignore[arg-type]
    if kind is NUMPY:
        as_numpy(item)
    else:
        kind.admit([item])


def _converted(array: Array, dtype: Any) -> Array:
    """Returns an aligned, packed copy of a NumPy array, with that dtype."""
    return array.astype(dtype) if array.size <= CHUNK_ENTRIES else copy_in_chunks(array, np.empty_like(array, dtype))


class Kind:
    """NumPy's arrays, and the interface of the other kinds. `like` is an array on the device that is wanted."""

    def __init__(self, module: Any) -> None:
        self.module = module
        self.dtypes = [np.dtype(name) for name in _DTYPE_NAMES]

    def gpu(self, array: Array) -> int | None:
        return None

    def stream(self, gpu: int) -> int:
        """Returns the stream that the array library's own work would go to now."""
        raise NotImplementedError

    def is_capturing(self, gpu: int) -> bool:
        """Returns whether that stream is being captured in a CUDA graph."""
        raise NotImplementedError

    def admit(self, operands: Sequence[Array]) -> None:
        """Raises if the library can't take the operands, of which at least one is of this kind."""

    def adopt(self, array: Array, type_: int, like: Array) -> Array:
        """Returns the array in a form that the library can read, with a copy only if it needs one."""
        dtype = self.dtypes[type_]
        odd_strides = type_ & COMPLEX and any(stride % array.itemsize for stride in array.strides)
        if array.dtype == dtype and array.flags.aligned and not odd_strides:
            return array
        return _converted(array, dtype)

    def empty(self, shape: tuple[int, ...], type_: int, like: Array) -> Array:
        return np.empty(shape, self.dtypes[type_])

    def export(self, array: Array) -> object:
        return array

    def is_packed(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous)

    def to_numpy(self, array: Array) -> Array:
        return array

    def result(self, array: Array) -> Array:
        return array if array.ndim else array[()]


class _Torch(Kind):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.dtypes = [getattr(module, name) for name in _DTYPE_NAMES]
        self._to_dlpack = module.utils.dlpack.to_dlpack
        # The public way to get the stream builds a Stream object, which costs more than a small solve.
        self._raw_stream = getattr(module._C, "_cuda_getCurrentRawStream", None)

    def gpu(self, array: Array) -> int | None:
        return int(array.get_device()) if array.is_cuda else None

    def stream(self, gpu: int) -> int:
        return int(self._raw_stream(gpu) if self._raw_stream else self.module.cuda.current_stream(gpu).cuda_stream)

    def is_capturing(self, gpu: int) -> bool:
        with self.module.cuda.device(gpu):
            return bool(self.module.cuda.is_current_stream_capturing())

    def admit(self, operands: Sequence[Array]) -> None:
        torch = self.module
        refuse_traced(torch, operands)
        for tensor in operands:
            if type(tensor) is np.ndarray:
                continue
            if tensor.requires_grad and torch.is_grad_enabled():
                raise ValueError("a tensor requires a gradient, which crout doesn't compute; pass tensor.detach()")
            if tensor.is_nested:
                raise TypeError("a tensor is nested; pass each of its members, or a padded tensor")
            if tensor.layout is not torch.strided:
                raise TypeError(f"a tensor has the layout {tensor.layout}; use its to_dense()")

    def adopt(self, array: Array, type_: int, like: Array) -> Array:
        dtype = self.dtypes[type_]
        if isinstance(array, np.ndarray):
            return self.module.from_numpy(_converted(array, _DTYPE_NAMES[type_])).to(like.device)
        # DLPack would drop PyTorch's lazy conjugation and negation, and with them the signs.
        is_ready = array.dtype is dtype and not array.is_neg() and not (type_ & COMPLEX and array.is_conj())
        if not array.is_cuda:
            if not array.is_cpu:
                raise ValueError(f"a tensor is on {array.device}; move it to the CPU or a CUDA device")
            if like.is_cuda:
                array = array.to(like.device)
            elif not is_ready and array.numel() > CHUNK_ENTRIES:
                return copy_in_chunks(array, self.module.empty_like(array, dtype=dtype))
        return array if is_ready else array.to(dtype).resolve_conj().resolve_neg()

    def empty(self, shape: tuple[int, ...], type_: int, like: Array) -> Array:
        return like.new_empty(shape, dtype=self.dtypes[type_])

    def export(self, array: Array) -> object:
        return self._to_dlpack(array)

    def is_packed(self, array: Array) -> bool:
        return bool(array.is_contiguous())

    def to_numpy(self, array: Array) -> Array:
        return array.cpu().numpy()

    def result(self, array: Array) -> Array:
        return array


class _CuPy(Kind):
    def gpu(self, array: Array) -> int | None:
        return int(array.data.device_id)

    def stream(self, gpu: int) -> int:
        return int(self.module.cuda.get_current_stream(gpu).ptr)

    def is_capturing(self, gpu: int) -> bool:
        return bool(self.module.cuda.get_current_stream(gpu).is_capturing())

    def adopt(self, array: Array, type_: int, like: Array) -> Array:
        if array.dtype == self.dtypes[type_] and not isinstance(array, np.ndarray):
            return array
        with like.device:
            return self.module.asarray(array, self.dtypes[type_])

    def empty(self, shape: tuple[int, ...], type_: int, like: Array) -> Array:
        with like.device:
            return self.module.ndarray(shape, self.dtypes[type_])

    def export(self, array: Array) -> object:
        # The work goes to CuPy's current stream, so there is nothing to order it with.
        return array.__dlpack__(stream=-1)

    def to_numpy(self, array: Array) -> Array:
        return array.get()

    def result(self, array: Array) -> Array:
        return array


NUMPY = Kind(np)


@functools.lru_cache(maxsize=64)
def kind_of(class_: type) -> Kind:
    if _derives_from(class_, "torch", "Tensor"):
        require_plain_class(sys.modules["torch"], class_)
        return _Torch(sys.modules["torch"])
    if _derives_from(class_, "torch.fx", "Proxy"):
        raise RuntimeError("torch.fx can't trace into crout; name the calling function in torch.fx.wrap")
    return _CuPy(sys.modules["cupy"]) if _derives_from(class_, "cupy", "ndarray") else NUMPY


def _derives_from(class_: type, module: str, name: str) -> bool:
    base = getattr(sys.modules.get(module), name, None)
    return base is not None and issubclass(class_, base)

"""PyTorch's and CuPy's arrays. The package imports neither library before the program has."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from crout._copies import CHUNK_ENTRIES, copy_in_chunks
from crout._kinds import COMPLEX, DTYPE_NAMES, NUMPY, Array, Kind, converted
from crout._native import MemoryPool, Shortcuts
from crout._tracing import require_plain_class


class _Torch(Kind):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.dtypes = [getattr(module, name) for name in DTYPE_NAMES]
        self._to_dlpack = module.utils.dlpack.to_dlpack
        # The public way to get the stream builds a Stream object, which costs more than a small solve.
        self._raw_stream = getattr(module._C, "_cuda_getCurrentRawStream", None)
        self._pool: MemoryPool | None = None
        Shortcuts.know_tensors(module.Tensor)

    def gpu(self, array: Array) -> int | None:
        return int(array.get_device()) if array.is_cuda else None

    def stream(self, gpu: int) -> int:
        return int(self._raw_stream(gpu) if self._raw_stream else self.module.cuda.current_stream(gpu).cuda_stream)

    def is_capturing(self, gpu: int) -> bool:
        with self.module.cuda.device(gpu):
            return bool(self.module.cuda.is_current_stream_capturing())

    def pool(self) -> MemoryPool:
        internals = self.module._C
        self._pool = self._pool or MemoryPool(
            internals._cuda_cudaCachingAllocator_raw_alloc, internals._cuda_cudaCachingAllocator_raw_delete
        )
        return self._pool

    def empty_cache(self, gpu: int) -> None:
        self.module.cuda.empty_cache()

    def admit(self, operands: Sequence[Array]) -> None:
        torch = self.module
        for tensor in operands:
            if type(tensor) is np.ndarray:
                continue
            if tensor.is_nested:
                raise TypeError("a tensor is nested; pass each of its members, or a padded tensor")
            if tensor.layout is not torch.strided:
                raise TypeError(f"a tensor has the layout {tensor.layout}; use its to_dense()")

    def adopt(self, array: Array, type_: int, like: Array) -> Array:
        dtype = self.dtypes[type_]
        if isinstance(array, np.ndarray):
            return self.module.from_numpy(converted(array, DTYPE_NAMES[type_])).to(like.device)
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

    def prepare_output(self, array: Array) -> None:
        # A backward pass that has saved this tensor must learn that it has changed.
        self.module.autograd.graph.increment_version(array)

    def to_numpy(self, array: Array) -> Array:
        return array.cpu().numpy()

    def result(self, array: Array) -> Array:
        return array

    def is_repeatable(self, array: Array) -> bool:
        return type(array) is self.module.Tensor and not array.requires_grad

    def maker(self, array: Array) -> Callable[[], Array]:
        return functools.partial(
            self.module.empty_strided, tuple(array.shape), array.stride(), dtype=array.dtype, device=array.device
        )

    def slab_maker(self, array: Array, count: int) -> Callable[[], Array]:
        make = functools.partial(self.module.empty, (count, *array.shape), dtype=array.dtype, device=array.device)
        # Later calls may be outside the inference mode of this one.
        return cast(Callable[[], Array], self.module.inference_mode(False)(make))

    def capture_finder(self, gpu: int) -> Callable[[], bool]:
        current_gpu, is_capturing = self.module._C._cuda_getDevice, self.module._C._cuda_isCurrentStreamCapturing
        return lambda: is_capturing() if current_gpu() == gpu else self.is_capturing(gpu)

    def stream_finder(self, gpu: int) -> Callable[[], int | None]:
        return functools.partial(self._raw_stream or self.stream, gpu)


class _CuPy(Kind):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self._pool = MemoryPool(module.cuda.alloc, None)
        Shortcuts.know_cupy_arrays(module.ndarray)

    def pool(self) -> MemoryPool:
        return self._pool

    def empty_cache(self, gpu: int) -> None:
        with self.module.cuda.Device(gpu):
            self.module.get_default_memory_pool().free_all_blocks()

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

    def prepare_output(self, array: Array) -> None:
        """CuPy has no read-only arrays."""

    def to_numpy(self, array: Array) -> Array:
        return array.get()

    def result(self, array: Array) -> Array:
        return array

    def is_repeatable(self, array: Array) -> bool:
        return type(array) is self.module.ndarray

    def maker(self, array: Array) -> Callable[[], Array]:
        return functools.partial(self.module.ndarray, array.shape, array.dtype)

    def slab_maker(self, array: Array, count: int) -> Callable[[], Array]:
        return functools.partial(self.module.ndarray, (count, *array.shape), array.dtype)

    def stream_finder(self, gpu: int) -> Callable[[], int | None]:
        current_gpu, current_stream = self.module.cuda.runtime.getDevice, self.module.cuda.get_current_stream
        return lambda: current_stream(gpu).ptr if current_gpu() == gpu else None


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

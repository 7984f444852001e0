"""Where crout is faster than PyTorch, by enough to pay for a kernel that is called through Python.

The limits come from the benchmarks of an H100 and of x86-64 CPUs. On the CPU, PyTorch has a LAPACK as fast as crout
for a large matrix, but calls it for each member of a batch.
"""

import math

import torch
from torch import Tensor

_MIN_CPU_COUNT, _MAX_CPU_ORDER = 1024, 16
_MIN_GPU_COUNT, _MIN_GPU_ORDER = 64, 256
_MAX_SMALL_SIDE, _MIN_PRODUCT_COUNT = 16, 4096
# Where products on the tensor cores are well ahead of IEEE arithmetic.
_MIN_LARGE_SIDES = {torch.float32: 1000, torch.complex64: 1000, torch.float64: 4000, torch.complex128: 4000}


def _count(a: Tensor) -> int:
    return math.prod(a.shape[:-2])


def _in_lanes(a: Tensor) -> bool:
    return _count(a) >= _MIN_CPU_COUNT and max(a.shape[-2:]) <= _MAX_CPU_ORDER


def _is_large(a: Tensor) -> bool:
    return _count(a) >= _MIN_GPU_COUNT or a.shape[-1] >= _MIN_GPU_ORDER


def for_lu(a: Tensor) -> bool:
    """On a GPU PyTorch takes many launches even for the smallest. The CPU has no lanes for factors that it keeps."""
    return bool(a.is_cuda)


def for_inverse_or_qr(a: Tensor) -> bool:
    return bool(a.is_cuda) or _in_lanes(a)


def for_cholesky(a: Tensor) -> bool:
    return _is_large(a) if a.is_cuda else _in_lanes(a)


def for_substitution(a: Tensor, b: Tensor) -> bool:
    """Triangular solves, and solves from Cholesky's factor."""
    return bool(a.is_cuda) and _is_large(a) and _count(b) <= _count(a)


def for_lu_solve(lu: Tensor) -> bool:
    """Batches of small ones have no fused kernel."""
    return bool(lu.is_cuda and lu.shape[-1] >= _MIN_GPU_ORDER)


def for_product(a: Tensor, b: Tensor) -> bool:
    sides = (*a.shape[-2:], b.shape[-1])
    if max(sides) <= _MAX_SMALL_SIDE:
        return bool(a.is_cuda) and _count(a) >= _MIN_PRODUCT_COUNT
    # A program that allows TF32 has a faster and less accurate product already.
    is_single = a.dtype in (torch.float32, torch.complex64)
    return bool(
        a.is_cuda
        and min(sides) >= _MIN_LARGE_SIDES[a.dtype]
        and not (is_single and torch.backends.cuda.matmul.fp32_precision == "tf32")
    )

"""Where crout is faster than PyTorch, by enough to pay for a kernel that is called through Python.

The limits come from the benchmarks of an H100 and of x86-64 CPUs. On the CPU, PyTorch has a LAPACK as fast as crout
for a large matrix, but calls it for each member of a batch.
"""

import math

import torch
from torch import Tensor

_MIN_CPU_COUNT, _MAX_CPU_ORDER = 1024, 16
# On a GPU, a small call's time is the host's, and PyTorch's compiled kernels start in half the time of these.
_LARGE_BATCH, _HUGE_BATCH = 64, 32768
_MAX_SMALL_SIDE = 16
# Where products on the tensor cores are well ahead of IEEE arithmetic.
_MIN_LARGE_SIDES = {torch.float32: 1000, torch.complex64: 1000, torch.float64: 4000, torch.complex128: 4000}


def _count(a: Tensor) -> int:
    return math.prod(a.shape[:-2])


def _in_lanes(a: Tensor) -> bool:
    return _count(a) >= _MIN_CPU_COUNT and max(a.shape[-2:]) <= _MAX_CPU_ORDER


def for_inverse_or_qr(a: Tensor) -> bool:
    return bool(a.is_cuda) or _in_lanes(a)


def for_determinant(a: Tensor) -> bool:
    """PyTorch wants the factors too, for which the CPU has no lanes."""
    return bool(a.is_cuda)


def for_lu(a: Tensor) -> bool:
    """The factors, and a solve."""
    return bool(a.is_cuda) and (min(a.shape[-2:]) >= 32 or _count(a) >= _HUGE_BATCH)


def for_cholesky(a: Tensor) -> bool:
    if not a.is_cuda:
        return _in_lanes(a)
    return bool(a.shape[-1] >= (64 if _count(a) >= _LARGE_BATCH else 256)) or _count(a) >= _HUGE_BATCH


def for_substitution(a: Tensor, b: Tensor) -> bool:
    """Triangular solves, and solves from Cholesky's factor."""
    return bool(a.is_cuda) and (a.shape[-1] >= 512 or _count(a) >= _LARGE_BATCH) and _count(b) <= _count(a)


def for_lu_solve(lu: Tensor) -> bool:
    """Batches of small ones have no fused kernel."""
    return bool(lu.is_cuda and lu.shape[-1] >= 256)


def for_product(a: Tensor, b: Tensor) -> bool:
    sides = (*a.shape[-2:], b.shape[-1])
    if max(sides) <= _MAX_SMALL_SIDE:
        return bool(a.is_cuda) and _count(a) >= _HUGE_BATCH
    # A program that allows TF32 has a faster and less accurate product already.
    is_single = a.dtype in (torch.float32, torch.complex64)
    return bool(
        a.is_cuda
        and min(sides) >= _MIN_LARGE_SIDES[a.dtype]
        and not (is_single and torch.backends.cuda.matmul.fp32_precision == "tf32")
    )

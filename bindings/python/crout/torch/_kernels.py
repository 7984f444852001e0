"""Kernels for PyTorch's operators, with its pivots, info and strides.

They run below autograd and vmap, which so keep working. Each returns None to leave a call to PyTorch: one that is no
gain, that crout can't do, or that is an error, for which PyTorch has the words.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor

import crout
from crout import _lu
from crout._structures import MAX_REFACTORED_ORDER
from crout._verdicts import Report
from crout.torch import _gains

Kernel: TypeAlias = Callable[..., Any]
"""Takes `always`, and then the operator's arguments."""
Results: TypeAlias = tuple[Tensor, ...] | None

_TYPES = (torch.float32, torch.float64, torch.complex64, torch.complex128)
# Two estimates of one condition number can differ by about this much.
_RANK_MARGIN = 100


def _stores_transpose(name: str, operands: int) -> bool:
    """Asks PyTorch whether an operator keeps the factors of A^T for a real A by rows, since its releases differ."""
    upper = torch.tensor([[1, 1], [0, 1]], dtype=torch.float32, device="cpu")
    results = getattr(torch.ops.aten, name)(*[upper] * operands)
    lu = next(found for found in reversed(results) if found.is_floating_point())
    return bool(lu[1, 0])


_STORES_TRANSPOSE = {
    name: _stores_transpose(name, operands)
    for name, operands in (("_linalg_solve_ex", 2), ("_linalg_det", 1), ("_linalg_slogdet", 1))
}


def _is_factored_transposed(name: str, a: Tensor) -> bool:
    """PyTorch's derivatives take the stored factors to be those that its own kernel would have made."""
    return _STORES_TRANSPOSE[name] and a.is_contiguous() and not a.is_complex()


def _run(function: Any, first: Any, *arguments: Any, by_columns: bool = True, **keywords: Any) -> Any:
    """Like PyTorch, this checks nothing, keeps host tensors on the host, and lays matrices out by columns."""
    a = first[0] if isinstance(first, tuple) else first
    given = [value.detach() if getattr(value, "requires_grad", False) else value for value in (first, *arguments)]
    device = None if a.is_cuda else "cpu"
    return function.untracked(*given, check=False, device=device, _by_columns=by_columns, **keywords)


def _are_matrices(a: Tensor, *others: Tensor, square: bool = True) -> bool:
    alike = all(b.ndim >= 2 and b.dtype is a.dtype and b.device == a.device and b.numel() > 0 for b in (a, *others))
    return alike and a.dtype in _TYPES and (not square or a.shape[-2] == a.shape[-1])


def _system_shape(a: Tensor, b: Tensor, left: bool = True, square: bool = True) -> tuple[int, ...] | None:
    """Returns B's shape after broadcasting, or None if the two make no system."""
    if not _are_matrices(a, b, square=square) or b.shape[-2 if left else -1] != a.shape[-2]:
        return None
    try:
        batch = a.shape[:-2] if a.shape[:-2] == b.shape[:-2] else torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except RuntimeError:
        return None
    return (*batch, *b.shape[-2:])


def _info(report: Report) -> Tensor:
    """LAPACK's info is the first bad pivot, from 1, and the report's is the low half of a word."""
    return report._field("int32", 2) + 1


def _unless_raising(results: tuple[Tensor, ...], check_errors: bool) -> Results:
    return None if check_errors and results[-1].any() else results


def _lu_of(a: Tensor) -> tuple[Tensor, Tensor, Report]:
    """The pivots count from 0."""
    (lu, pivots), report = _run(crout.lu_factor_ex, a)
    return lu, pivots, report


def lu_factor(always: bool, a: Tensor, *, pivot: bool = True, check_errors: bool = False) -> Results:
    if not (pivot and _are_matrices(a, square=False) and (always or _gains.for_lu(a))):
        return None
    lu, pivots, report = _lu_of(a)
    return _unless_raising((lu, pivots.add_(1), _info(report)), check_errors)


def _solve_from_lu(lu: Tensor, pivots: Tensor, b: Tensor, left: bool, adjoint: bool) -> Tensor:
    """X A = B is A^T X^T = B^T, and X A^H = B is conj(A) X^T = B^T."""
    if left:
        return _run(crout.lu_solve_ex, (lu, pivots), b, 2 * adjoint)[0]
    return _run(crout.lu_solve_ex, (lu.conj() if adjoint else lu, pivots), b.mT, int(not adjoint))[0].mT


def lu_solve(always: bool, lu: Tensor, pivots: Tensor, b: Tensor, *, left: bool = True, adjoint: bool = False) -> Any:
    shape = _system_shape(lu, b, left)
    if shape is None or pivots.dtype is not torch.int32 or pivots.shape != lu.shape[:-1] or pivots.device != lu.device:
        return None
    if not (always or _gains.for_lu_solve(lu)):
        return None
    if pivots.is_cpu and not 1 <= pivots.min() <= pivots.max() <= lu.shape[-1]:
        return None
    return _solve_from_lu(lu, pivots - 1, b, left, adjoint)


def solve(always: bool, a: Tensor, b: Tensor, *, left: bool = True, check_errors: bool = False) -> Results:
    is_vector = b.ndim == 1 or b.shape == a.shape[:-1]
    sides = b.unsqueeze(-1) if is_vector else b
    if not (always or _gains.for_lu(a)) or (is_vector and not left) or _system_shape(a, sides, left) is None:
        return None
    transposed = _is_factored_transposed("_linalg_solve_ex", a)
    lu, pivots, report = _lu_of(a.mT if transposed else a)
    is_fused = left and a.shape[-1] <= MAX_REFACTORED_ORDER
    x = _run(crout.solve_ex, a, sides)[0] if is_fused else _solve_from_lu(lu, pivots, sides, left, transposed)
    if is_vector:  # PyTorch lays out even a batch of vectors by columns
        x = x.squeeze(-1) if x.ndim == 2 else x.squeeze(-1).mT.contiguous().mT
    return _unless_raising((x, lu, pivots.add_(1), _info(report)), check_errors)


def inv(always: bool, a: Tensor, *, check_errors: bool = False) -> Results:
    if not (_are_matrices(a) and (always or _gains.for_inverse_or_qr(a))):
        return None
    x, report = _run(crout.inv_ex, a)
    return _unless_raising((x, _info(report)), check_errors)


def _determinant(name: str, fused: Any, from_lu: Any, always: bool, a: Tensor) -> Results:
    if not (_are_matrices(a) and (always or _gains.for_determinant(a))):
        return None
    factored = a.mT if _is_factored_transposed(name, a) else a
    lu, pivots, _ = _lu_of(factored)
    found, _ = _run(fused, factored) if a.shape[-1] <= MAX_REFACTORED_ORDER else _run(from_lu, lu, pivots)
    return *(found if isinstance(found, tuple) else (found,)), lu, pivots.add_(1)


def solve_triangular(
    always: bool, a: Tensor, b: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor | None:
    shape = _system_shape(a, b, left)
    if shape is None or not (always or _gains.for_substitution(a, b)):
        return None
    # That is where PyTorch spares itself a copy of A.
    by_rows = a.is_conj() and a.expand(*shape[:-2], -1, -1).mT.is_contiguous()
    given = (a, b if left else b.mT, int(not left), not upper, unitriangular)
    x, _ = _run(crout.solve_triangular_ex, *given, by_columns=by_rows != left)
    return x if left else x.mT


def cholesky(always: bool, a: Tensor, *, upper: bool = False, check_errors: bool = False) -> Results:
    if not (_are_matrices(a) and (always or _gains.for_cholesky(a))):
        return None
    factor, report = _run(crout.cholesky_ex, a, not upper)
    # crout names no pivot for NaN, but PyTorch's callers look only at info.
    return _unless_raising((factor, torch.maximum(_info(report), report.verdict.sign())), check_errors)


def cholesky_solve(always: bool, b: Tensor, factor: Tensor, upper: bool = False) -> Tensor | None:
    shape = _system_shape(factor, b)
    if shape is None or not (always or _gains.for_substitution(factor, b)):
        return None
    return _run(crout.cho_solve_ex, (factor, not upper), b)[0]


def qr(always: bool, a: Tensor, mode: str = "reduced") -> Results:
    if mode not in ("reduced", "complete", "r") or not _are_matrices(a, square=False):
        return None
    if not (always or _gains.for_inverse_or_qr(a)):
        return None
    found, _ = _run(crout.qr_ex, a, mode)
    return (a.new_empty(0), found) if mode == "r" else tuple(found)


def lstsq(always: bool, a: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None) -> Results:
    """Like PyTorch's, this waits. It takes only matrices of clearly full rank, on which all drivers agree."""
    driver = driver or ("gels" if a.is_cuda else "gelsy")
    is_vector = b.ndim == 1 or b.shape == a.shape[:-1]
    sides = b.unsqueeze(-1) if is_vector else b
    shape = _system_shape(a, sides, square=False)
    if shape is None or driver not in (("gels",) if a.is_cuda else ("gels", "gelsy")) or a.ndim != sides.ndim:
        return None
    if shape[:-2] != a.shape[:-2] or not (always or a.is_cuda):
        return None
    *batch, rows, cols = a.shape
    limit = torch.finfo(a.dtype).eps * max(rows, cols) if rcond is None else rcond
    x = b.new_empty((*batch, shape[-1], max(rows, cols))).mT.narrow(-2, 0, cols)
    try:
        found = _run(crout.lstsq, a, sides, None if driver == "gels" else _RANK_MARGIN * limit, out=x)
    except crout.LinAlgError:
        return None
    residuals = found.residuals if driver == "gels" else found.residuals.new_empty(0)
    rank = found.rank.long() if driver == "gelsy" else found.rank.new_empty(0, dtype=torch.int64)
    return x.squeeze(-1) if is_vector else x, residuals, rank, residuals.new_empty(0)


def _product(dimensions: int, always: bool, a: Tensor, b: Tensor) -> Tensor | None:
    if a.dtype not in _TYPES or not a.ndim == b.ndim == dimensions or not (always or _gains.for_product(a, b)):
        return None
    if not _are_matrices(a, b, square=False) or a.shape[:-2] != b.shape[:-2] or a.shape[-1] != b.shape[-2]:
        return None
    return _run(crout.matmul, a, b, by_columns=False)


LINALG: dict[str, Kernel] = {
    "_linalg_solve_ex": solve,
    "linalg_inv_ex": inv,
    "_linalg_det": functools.partial(_determinant, "_linalg_det", crout.det_ex, _lu.lu_det_ex),
    "_linalg_slogdet": functools.partial(_determinant, "_linalg_slogdet", crout.slogdet_ex, _lu.lu_slogdet_ex),
    "linalg_lu_factor_ex": lu_factor,
    "linalg_lu_solve": lu_solve,
    "linalg_solve_triangular": solve_triangular,
    "linalg_cholesky_ex": cholesky,
    "cholesky_solve": cholesky_solve,
    "linalg_qr": qr,
    "linalg_lstsq": lstsq,
}
PRODUCTS: dict[str, Kernel] = {"mm": functools.partial(_product, 2), "bmm": functools.partial(_product, 3)}

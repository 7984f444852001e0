"""Cholesky's factor of a positive definite matrix, in NumPy's and SciPy's forms. Only one triangle is ever read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crout._call import Call
from crout._entry import entry
from crout._flags import triangle_flags
from crout._kinds import Array
from crout._native import Operation
from crout._options import Options
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


def is_lower(lower: bool | None, upper: bool | None) -> bool:
    if lower is not None and upper is not None and bool(lower) == bool(upper):
        raise ValueError(f"lower={lower} contradicts upper={upper}; give one of them")
    return not upper if lower is None else bool(lower)


def _square_from(operation: Operation, name: str, a: Array, lower: bool, options: Options) -> tuple[Call, Array]:
    call = Call(operation, options, a)
    call.flags = triangle_flags(lower)
    order = call.read_square(name, call.operands[0])
    return call, call.write_over("a", (order, order))


@entry
def cholesky(a: Array, lower: bool | None = None, *, upper: bool | None = None, **options: Unpack[Options]) -> Array:
    """Returns L with a = L @ L.conj().mT, from the lower triangle, like `numpy.linalg.cholesky`.

    NumPy's `upper=True` or SciPy's `lower=False` gives U with a = U.conj().mT @ U, from the upper triangle. Raises
    `NotPositiveDefiniteError` or `NotFiniteError`.
    """
    call, factor = _square_from(Operation.CHOLESKY, "A", a, is_lower(lower, upper), options)
    call.run_raising()
    return factor


@entry
def cholesky_ex(
    a: Array, lower: bool | None = None, *, upper: bool | None = None, **options: Unpack[Options]
) -> tuple[Array, Report]:
    """Returns what `cholesky` does, with NaN for a bad matrix, and the verdicts."""
    call, factor = _square_from(Operation.CHOLESKY, "A", a, is_lower(lower, upper), options)
    return factor, call.run_reporting()


def cho_factor(a: Array, lower: bool = False, **options: Unpack[Options]) -> tuple[Array, bool]:
    """Returns the factor and `lower`, for `cho_solve`, like `scipy.linalg.cho_factor`. Raises as `cholesky` does."""
    return cholesky(a, bool(lower), **options), lower


def cho_factor_ex(a: Array, lower: bool = False, **options: Unpack[Options]) -> tuple[tuple[Array, bool], Report]:
    """Returns what `cho_factor` does, with NaN for a bad matrix, and the verdicts."""
    factor, report = cholesky_ex(a, bool(lower), **options)
    return (factor, lower), report


def _solving(c_and_lower: tuple[Array, bool], b: Array, options: Options) -> tuple[Call, Array]:
    factor, lower = c_and_lower
    call = Call(Operation.CHOLESKY_SOLVE, options, factor, b)
    call.flags = triangle_flags(lower)
    call.read_square("the factor", call.operands[0])
    return call, call.solution(call.operands[1])


@entry
def cho_solve(c_and_lower: tuple[Array, bool], b: Array, **options: Unpack[Options]) -> Array:
    """Returns x with a @ x = b, from what `cho_factor` made of `a`, like `scipy.linalg.cho_solve`.

    Raises `SingularMatrixError` or `NotFiniteError`.
    """
    call, x = _solving(c_and_lower, b, options)
    call.run_raising()
    return x


@entry
def cho_solve_ex(c_and_lower: tuple[Array, bool], b: Array, **options: Unpack[Options]) -> tuple[Array, Report]:
    """Returns what `cho_solve` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _solving(c_and_lower, b, options)
    return x, call.run_reporting()


@entry
def cho_inv(c_and_lower: tuple[Array, bool], **options: Unpack[Options]) -> Array:
    """Returns the inverse of `a`, from what `cho_factor` made of it. Raises as `cho_solve` does."""
    call, x = _square_from(Operation.CHOLESKY_INV, "the factor", *c_and_lower, options)
    call.run_raising()
    return x


@entry
def cho_inv_ex(c_and_lower: tuple[Array, bool], **options: Unpack[Options]) -> tuple[Array, Report]:
    """Returns what `cho_inv` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _square_from(Operation.CHOLESKY_INV, "the factor", *c_and_lower, options)
    return x, call.run_reporting()

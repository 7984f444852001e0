"""Triangular systems and inverses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crout._call import ADJOINT, MATRIX, TRANSPOSED, Call
from crout._entry import entry
from crout._flags import CONJUGATE, Trans, trans_flags, triangle_flags
from crout._kinds import Array
from crout._native import Operation
from crout._options import Options
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _solving(a: Array, b: Array, trans: Trans, lower: bool, unit: bool, options: Options) -> tuple[Call, Array]:
    call = Call(Operation.SOLVE_TRIANGULAR, options, a, b)
    a, b = call.operands
    turned = trans_flags(trans)
    call.flags = triangle_flags(bool(lower) != bool(turned), unit)
    call.read_square("A", a, ADJOINT if turned & CONJUGATE else TRANSPOSED if turned else MATRIX)
    return call, call.solution(b)


@entry
def solve_triangular(
    a: Array, b: Array, trans: Trans = 0, lower: bool = False, unit_diagonal: bool = False, **options: Unpack[Options]
) -> Array:
    """Returns x with t @ x = b for a triangle t of `a`, like `scipy.linalg.solve_triangular`.

    The other triangle is never read. Raises `SingularMatrixError` or `NotFiniteError`.
    """
    call, x = _solving(a, b, trans, lower, unit_diagonal, options)
    call.run_raising()
    return x


@entry
def solve_triangular_ex(
    a: Array, b: Array, trans: Trans = 0, lower: bool = False, unit_diagonal: bool = False, **options: Unpack[Options]
) -> tuple[Array, Report]:
    """Returns what `solve_triangular` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _solving(a, b, trans, lower, unit_diagonal, options)
    return x, call.run_reporting()


def _inverting(a: Array, lower: bool, unit: bool, options: Options) -> tuple[Call, Array]:
    call = Call(Operation.INV_TRIANGULAR, options, a)
    call.flags = triangle_flags(lower, unit)
    order = call.read_square("A", call.operands[0])
    return call, call.write_over("a", (order, order))


@entry
def inv_triangular(a: Array, lower: bool = False, unit_diagonal: bool = False, **options: Unpack[Options]) -> Array:
    """Returns the inverse of a triangle of `a`, with zeros in the other. Raises as `solve_triangular` does."""
    call, x = _inverting(a, lower, unit_diagonal, options)
    call.run_raising()
    return x


@entry
def inv_triangular_ex(
    a: Array, lower: bool = False, unit_diagonal: bool = False, **options: Unpack[Options]
) -> tuple[Array, Report]:
    """Returns what `inv_triangular` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _inverting(a, lower, unit_diagonal, options)
    return x, call.run_reporting()

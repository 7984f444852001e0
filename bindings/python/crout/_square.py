"""Square systems and inverses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crout._call import Call
from crout._kinds import Array
from crout._native import Operation
from crout._options import Options
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _solving(a: Array, b: Array, options: Options) -> tuple[Call, Array]:
    call = Call(Operation.SOLVE, options, a, b)
    a, b = call.operands
    call.read_square("A", a)
    return call, call.solution(b)


def solve(a: Array, b: Array, **options: Unpack[Options]) -> Array:
    """Returns x with a @ x = b, like `numpy.linalg.solve`.

    Raises `SingularMatrixError` or `NotFiniteError`, and warns if a matrix is singular to working precision or pivot
    growth has spoilt the result.
    """
    call, x = _solving(a, b, options)
    call.run_raising()
    return x


def solve_ex(a: Array, b: Array, **options: Unpack[Options]) -> tuple[Array, Report]:
    """Returns what `solve` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _solving(a, b, options)
    return x, call.run_reporting()


def _inverting(a: Array, options: Options) -> tuple[Call, Array]:
    call = Call(Operation.INV, options, a)
    order = call.read_square("A", call.operands[0])
    return call, call.write((order, order))


def inv(a: Array, **options: Unpack[Options]) -> Array:
    """Returns the inverse, like `numpy.linalg.inv`. Raises and warns as `solve` does."""
    call, x = _inverting(a, options)
    call.run_raising()
    return x


def inv_ex(a: Array, **options: Unpack[Options]) -> tuple[Array, Report]:
    """Returns what `inv` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _inverting(a, options)
    return x, call.run_reporting()

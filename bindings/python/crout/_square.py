"""Square systems and inverses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crout._call import Call
from crout._flags import Structure, structure_flags
from crout._kinds import Array
from crout._native import Operation
from crout._options import Options
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _solving(a: Array, b: Array, flags: int, options: Options) -> tuple[Call, Array]:
    call = Call(Operation.SOLVE, options, a, b)
    call.flags = flags
    a, b = call.operands
    call.read_square("A", a)
    return call, call.solution(b)


def solve(a: Array, b: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]) -> Array:
    """Returns x with a @ x = b, like `numpy.linalg.solve`.

    Raises `SingularMatrixError` or `NotFiniteError`, and warns if a matrix is singular to working precision or pivot
    growth has spoilt the result.

    With `assume_a="pos"`, as in SciPy, only the upper triangle is read, or the `lower` one, and Cholesky's method
    takes half the work. It may raise `NotPositiveDefiniteError`.
    """
    call, x = _solving(a, b, structure_flags(assume_a, lower), options)
    call.run_raising()
    return x


def solve_ex(
    a: Array, b: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]
) -> tuple[Array, Report]:
    """Returns what `solve` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _solving(a, b, structure_flags(assume_a, lower), options)
    return x, call.run_reporting()


def _inverting(a: Array, flags: int, options: Options) -> tuple[Call, Array]:
    call = Call(Operation.INV, options, a)
    call.flags = flags
    order = call.read_square("A", call.operands[0])
    return call, call.write((order, order))


def inv(a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]) -> Array:
    """Returns the inverse, like `numpy.linalg.inv`. Its keywords, errors and warnings are those of `solve`."""
    call, x = _inverting(a, structure_flags(assume_a, lower), options)
    call.run_raising()
    return x


def inv_ex(
    a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]
) -> tuple[Array, Report]:
    """Returns what `inv` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _inverting(a, structure_flags(assume_a, lower), options)
    return x, call.run_reporting()

"""Square systems and inverses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crout._call import MATRIX, TRANSPOSED, Call
from crout._entry import entry
from crout._kinds import Array
from crout._native import Operation
from crout._options import Options
from crout._structures import Reading, Structure, reading
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _solving(given: Reading, b: Array, transposed: bool, options: Options) -> tuple[Call, Array]:
    call = Call(Operation.SOLVE_TRIANGULAR if given.form == "triangular" else Operation.SOLVE, options, given.a, b)
    call.flags = (given._replace(lower=not given.lower) if transposed else given).flags
    a, b = call.operands
    call.read_square("A", a, TRANSPOSED if transposed else MATRIX)
    return call, call.solution(b)


@entry
def solve(
    a: Array,
    b: Array,
    *,
    assume_a: Structure = None,
    lower: bool = False,
    transposed: bool = False,
    **options: Unpack[Options],
) -> Array:
    """Returns x with a @ x = b, like `numpy.linalg.solve`, or with the transpose of `a`, as in SciPy.

    Raises `SingularMatrixError` or `NotFiniteError`, and warns if a matrix is singular to working precision or pivot
    growth has spoilt the result.

    With `assume_a="pos"`, as in SciPy, only the upper triangle is read, or the `lower` one, and Cholesky's method
    takes half the work. It may raise `NotPositiveDefiniteError`. SciPy's other structures say what is read, too.
    """
    call, x = _solving(reading(a, assume_a, lower, takes_triangles=True), b, transposed, options)
    call.run_raising()
    return x


@entry
def solve_ex(
    a: Array,
    b: Array,
    *,
    assume_a: Structure = None,
    lower: bool = False,
    transposed: bool = False,
    **options: Unpack[Options],
) -> tuple[Array, Report]:
    """Returns what `solve` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _solving(reading(a, assume_a, lower, takes_triangles=True), b, transposed, options)
    return x, call.run_reporting()


def _inverting(given: Reading, options: Options) -> tuple[Call, Array]:
    call = Call(Operation.INV_TRIANGULAR if given.form == "triangular" else Operation.INV, options, given.a)
    call.flags = given.flags
    order = call.read_square("A", call.operands[0])
    return call, call.write_over("a", (order, order))


@entry
def inv(a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]) -> Array:
    """Returns the inverse, like `numpy.linalg.inv`. Its keywords, errors and warnings are those of `solve`."""
    call, x = _inverting(reading(a, assume_a, lower, takes_triangles=True), options)
    call.run_raising()
    return x


@entry
def inv_ex(
    a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]
) -> tuple[Array, Report]:
    """Returns what `inv` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _inverting(reading(a, assume_a, lower, takes_triangles=True), options)
    return x, call.run_reporting()

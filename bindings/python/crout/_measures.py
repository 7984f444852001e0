"""One number for each matrix.

A singular or non-finite matrix is no error here, but pivot growth gets a warning. With `assume_a="pos"` a bad matrix
has no determinant, so those calls raise as `solve` does.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from crout._call import NUMBER, Call
from crout._entry import entry
from crout._kinds import DOUBLE, Array
from crout._native import Operation
from crout._options import Options
from crout._structures import Reading, Structure, reading
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

_NORMS = {1: 1, float("inf"): 2, "fro": 3, None: 3, "max": 4}


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def norm_kind(ord: float | str | None) -> int:
    if ord not in _NORMS:
        raise ValueError(f"ord is {ord!r}; use 'fro', 1, inf or 'max'")
    return _NORMS[ord]


def _measuring(operation: Operation, given: Reading, options: Options) -> Call:
    call = Call(operation, options, given.a)
    call.flags = given.flags
    call.read_square("A", call.operands[0])
    return call


def _run_determinant(call: Call) -> None:
    if call.flags:
        call.run_raising()
    else:
        call.run_warning_of_growth()


def _write_real(call: Call) -> Array:
    return call.write((), NUMBER, call.type & DOUBLE)


@entry
def det(a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]) -> Array:
    """Returns the determinant, like `numpy.linalg.det`. Where that overflows, `slogdet` doesn't."""
    call = _measuring(Operation.DET, reading(a, assume_a, lower), options)
    value = call.write((), NUMBER)
    _run_determinant(call)
    return call.kind.result(value)


@entry
def det_ex(
    a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]
) -> tuple[Array, Report]:
    """Returns what `det` does, and the verdicts."""
    call = _measuring(Operation.DET, reading(a, assume_a, lower), options)
    value, report = call.write((), NUMBER), call.run_reporting()
    return call.kind.result(value), report


@entry
def slogdet(a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]) -> SlogdetResult:
    """Returns the determinant's sign and the natural log of its magnitude, like `numpy.linalg.slogdet`."""
    call = _measuring(Operation.SLOGDET, reading(a, assume_a, lower), options)
    sign, log = call.write((), NUMBER), _write_real(call)
    _run_determinant(call)
    return SlogdetResult(call.kind.result(sign), call.kind.result(log))


@entry
def slogdet_ex(
    a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]
) -> tuple[SlogdetResult, Report]:
    """Returns what `slogdet` does, and the verdicts."""
    call = _measuring(Operation.SLOGDET, reading(a, assume_a, lower), options)
    sign, log, report = call.write((), NUMBER), _write_real(call), call.run_reporting()
    return SlogdetResult(call.kind.result(sign), call.kind.result(log)), report


@entry
def rcond(a: Array, **options: Unpack[Options]) -> Array:
    """Returns an estimate of the reciprocal 1-norm condition number: 0 for a singular matrix."""
    call = _measuring(Operation.RCOND, reading(a, None, False), options)
    value = _write_real(call)
    call.run_warning_of_growth()
    return call.kind.result(value)


@entry
def rcond_ex(a: Array, **options: Unpack[Options]) -> tuple[Array, Report]:
    """Returns what `rcond` does, and the verdicts."""
    call = _measuring(Operation.RCOND, reading(a, None, False), options)
    value, report = _write_real(call), call.run_reporting()
    return call.kind.result(value), report


@entry
def norm(a: Array, ord: float | Literal["fro", "max"] | None = "fro", **options: Unpack[Options]) -> Array:
    """Returns each matrix's Frobenius norm, its 1 or `inf` norm, or with "max" its largest magnitude."""
    call = Call(Operation.NORM, options, a)
    call.flags = norm_kind(ord)
    call.read("A", call.operands[0])
    value = _write_real(call)
    call.run()
    return call.kind.result(value)

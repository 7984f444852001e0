"""One number for each matrix. A singular or non-finite matrix is no error here, and nothing waits for a GPU."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from crout._call import NUMBER, Call
from crout._kinds import DOUBLE, Array
from crout._native import Operation
from crout._options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

_NORMS = {1: 1, float("inf"): 2, "fro": 3, None: 3, "max": 4}


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def det(a: Array, **options: Unpack[Options]) -> Array:
    """Returns the determinant, like `numpy.linalg.det`. Where that overflows, `slogdet` doesn't."""
    call = Call(Operation.DET, options, a)
    call.read_square("A", call.operands[0])
    value = call.write((), NUMBER)
    call.run()
    return call.kind.result(value)


def slogdet(a: Array, **options: Unpack[Options]) -> SlogdetResult:
    """Returns the determinant's sign and the natural log of its magnitude, like `numpy.linalg.slogdet`."""
    call = Call(Operation.SLOGDET, options, a)
    call.read_square("A", call.operands[0])
    sign = call.write((), NUMBER)
    log = _real_result(call)
    return SlogdetResult(call.kind.result(sign), log)


def rcond(a: Array, **options: Unpack[Options]) -> Array:
    """Returns an estimate of the reciprocal 1-norm condition number: 0 for a singular matrix."""
    call = Call(Operation.RCOND, options, a)
    call.read_square("A", call.operands[0])
    return _real_result(call)


def norm(a: Array, ord: float | Literal["fro", "max"] | None = "fro", **options: Unpack[Options]) -> Array:
    """Returns each matrix's Frobenius norm, its 1 or `inf` norm, or with "max" its largest magnitude."""
    if ord not in _NORMS:
        raise ValueError(f"ord is {ord!r}; use 'fro', 1, inf or 'max'")
    call = Call(Operation.NORM, options, a)
    call.flags = _NORMS[ord]
    call.read("A", call.operands[0])
    return _real_result(call)


def _real_result(call: Call) -> Array:
    value = call.write((), NUMBER, call.type & DOUBLE)
    call.run()
    return call.kind.result(value)

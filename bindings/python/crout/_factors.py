"""Factors that are kept for later solves, on the device that made them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from crout._call import NUMBER, Call
from crout._flags import Structure, Trans, structure_flags, trans_flags
from crout._kinds import COMPLEX, DOUBLE, Array
from crout._measures import SlogdetResult
from crout._native import KeptFactors, Operation
from crout._options import Options
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Factors:
    """The factors of a matrix or a batch, from `factor` or `factor_qr`. Threads may share them: use changes nothing.

    The options that made them hold for every use. Their memory goes with the object, or at the end of a `with` block.
    """

    def __init__(self, call: Call, member: tuple[int, ...], options: Options) -> None:
        self._kept = call.factors
        self._options = options
        self._kind, self._type, self._batch, self._member = call.kind, call.type, call.batch, member
        self._like = call.kind.empty((0,), call.type, call.like)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array that was factored."""
        return (*self._batch, *self._member)

    def solve(self, b: Array, trans: Trans = 0) -> Array:
        """Returns x with a @ x = b, or with the transpose (`trans` "T") or adjoint ("C"). Raises as `solve` does.

        `b` is converted to the factors' precision. With a batch of factors, its batch must broadcast to theirs.
        """
        call, x = self._solving(b, trans)
        call.run_raising()
        return x

    def solve_ex(self, b: Array, trans: Trans = 0) -> tuple[Array, Report]:
        """Returns what `solve` does, with NaN for a bad matrix, and the verdicts."""
        call, x = self._solving(b, trans)
        return x, call.run_reporting()

    def inv(self) -> Array:
        """Returns the inverse. Raises as `solve` does."""
        call = self._call(Operation.FACTORS_INV, self._like)
        x = call.write(self._member)
        call.run_raising()
        return x

    def inv_ex(self) -> tuple[Array, Report]:
        """Returns what `inv` does, with NaN for a bad matrix, and the verdicts."""
        call = self._call(Operation.FACTORS_INV, self._like)
        return call.write(self._member), call.run_reporting()

    def det(self) -> Array:
        """Returns the determinant. Warns if pivot growth has spoilt it."""
        return self._result(self._determinants()[0], self._type)

    def slogdet(self) -> SlogdetResult:
        """Returns the determinant's sign and the natural log of its magnitude."""
        _, signs, logs = self._determinants()
        return SlogdetResult(self._result(signs, self._type), self._result(logs, self._type & DOUBLE))

    def close(self) -> None:
        """Frees the factors, once the calls that are using them have returned."""
        self._kept = None

    def __enter__(self) -> Factors:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Factors(shape={self.shape}, dtype={self._like.dtype})"

    def _call(self, operation: Operation, *operands: Array) -> Call:
        call = Call(operation, self._options, *operands)
        call.factors, call.batch = self._kept, self._batch
        if call.factors is None:
            raise ValueError("the factors have been closed")
        return call

    def _solving(self, b: Array, trans: Trans) -> tuple[Call, Array]:
        call = self._call(Operation.FACTORS_SOLVE, self._like, b)
        if call.type & ~self._type & COMPLEX:
            raise TypeError("B is complex, but the factors are real; solve for its two parts, or factor a complex A")
        call.type, call.flags = self._type, trans_flags(trans)
        rows, cols = self._member
        x = call.solution(call.operands[1], None if rows == cols else rows if call.flags else cols)
        if math.prod(self._batch) != 1:
            if math.prod(call.batch) != math.prod(self._batch):
                raise ValueError(f"B has more matrices than the factors, whose batch shape is {self._batch}")
            call.join_batch()
        return call, x

    def _determinants(self) -> list[Array]:
        call = self._call(Operation.FACTORS_DET)
        # The results come to the host, but must follow the work that made the factors.
        if (gpu := self._kind.gpu(self._like)) is not None:
            call.stream = self._kind.stream(gpu)
        results = [call.write((), NUMBER, type_) for type_ in (DOUBLE | COMPLEX, DOUBLE | COMPLEX, DOUBLE)]
        call.run_warning_of_growth()
        return results

    def _result(self, values: Array, type_: int) -> Array:
        with np.errstate(over="ignore"):
            return self._kind.result(self._kind.adopt(values if type_ & COMPLEX else values.real, type_, self._like))


def _factoring(operation: Operation, a: Array, flags: int, options: Options) -> tuple[Call, Factors]:
    call = Call(operation, options, a)
    call.flags = flags
    a = call.operands[0]
    member = call.read("A", a) if operation is Operation.FACTOR_QR else (call.read_square("A", a),) * 2
    call.join_batch()
    call.factors = KeptFactors()
    return call, Factors(call, member, options)


def factor(a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]) -> Factors:
    """Factors a square matrix or a batch once, for many solves, with the keywords and errors of `solve`."""
    call, factors = _factoring(Operation.FACTOR, a, structure_flags(assume_a, lower), options)
    call.run_raising()
    return factors


def factor_ex(
    a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]
) -> tuple[Factors, Report]:
    """Returns what `factor` does, bad matrices included, and the verdicts."""
    call, factors = _factoring(Operation.FACTOR, a, structure_flags(assume_a, lower), options)
    return factors, call.run_reporting()


def factor_qr(a: Array, **options: Unpack[Options]) -> Factors:
    """Factors by QR, which pivot growth can't spoil. A tall matrix must have full rank, and gives least squares."""
    call, factors = _factoring(Operation.FACTOR_QR, a, 0, options)
    call.run_raising()
    return factors


def factor_qr_ex(a: Array, **options: Unpack[Options]) -> tuple[Factors, Report]:
    """Returns what `factor_qr` does, bad matrices included, and the verdicts."""
    call, factors = _factoring(Operation.FACTOR_QR, a, 0, options)
    return factors, call.run_reporting()

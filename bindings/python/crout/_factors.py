"""Factors that are kept for later solves, on the device that made them."""

from __future__ import annotations

import itertools
import math
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from crout._call import NUMBER, Call
from crout._entry import entry
from crout._flags import Trans, trans_flags
from crout._foreign import restored
from crout._kinds import COMPLEX, DOUBLE, Array
from crout._measures import SlogdetResult
from crout._native import KeptFactors, Operation
from crout._options import Options
from crout._pickling import call_from_state, state_of
from crout._structures import Reading, Structure, reading
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

_numbers = itertools.count()
_by_name: weakref.WeakValueDictionary[str, Factors] = weakref.WeakValueDictionary()
"""All the living factors. PyTorch's operators can be given a name, but no object."""


def named(name: str) -> Factors:
    if (factors := _by_name.get(name)) is None:
        raise ValueError("the factors that a traced program uses have been freed; keep them for as long as it runs")
    return factors


class Factors:
    """The factors of a matrix or a batch, from `factor` or `factor_qr`. Threads may share them: use changes nothing.

    The options that made them hold for every use. Their memory goes with the object, or at the end of a `with` block.
    They can be pickled.
    """

    __module__ = "crout"

    def __init__(self, call: Call, member: tuple[int, ...], options: Options) -> None:
        self._kept = call.factors
        self._options = options
        self._name = f"factors {next(_numbers)}"
        _by_name[self._name] = self
        self._kind, self._type, self._batch, self._member = call.kind, call.type, call.batch, member
        self._like = call.kind.empty((0,), call.type, call.like)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array that was factored."""
        return (*self._batch, *self._member)

    @entry
    def solve(self, b: Array, trans: Trans = 0) -> Array:
        """Returns x with a @ x = b, or with the transpose (`trans` "T") or adjoint ("C"). Raises as `solve` does.

        `b` is converted to the factors' precision. With a batch of factors, its batch must broadcast to theirs.
        """
        call, x = self._solving(b, trans)
        call.run_raising()
        return x

    @entry
    def solve_ex(self, b: Array, trans: Trans = 0) -> tuple[Array, Report]:
        """Returns what `solve` does, with NaN for a bad matrix, and the verdicts."""
        call, x = self._solving(b, trans)
        return x, call.run_reporting()

    @entry
    def inv(self) -> Array:
        """Returns the inverse. Raises as `solve` does."""
        call = self._call(Operation.FACTORS_INV, self._like)
        x = call.write(self._member)
        call.run_raising()
        return x

    @entry
    def inv_ex(self) -> tuple[Array, Report]:
        """Returns what `inv` does, with NaN for a bad matrix, and the verdicts."""
        call = self._call(Operation.FACTORS_INV, self._like)
        return call.write(self._member), call.run_reporting()

    @entry
    def det(self) -> Array:
        """Returns the determinant. Warns if pivot growth has spoilt it."""
        return self._result(self._determinants()[0], self._type)

    @entry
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

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self._host_call(Operation.FACTORS_GET_PARTS), self._member, self._like, self._options)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Factors.__init__(self, *call_from_state(state))

    def _shared(self) -> Factors:
        """Returns the same factors in an object that closing this one leaves open."""
        twin = object.__new__(Factors)
        vars(twin).update(vars(self), _name=f"factors {next(_numbers)}")
        _by_name[twin._name] = twin
        return twin

    def _host_call(self, operation: Operation) -> Call:
        """Returns a call whose results come to the host, but follow the work that made the factors."""
        call = self._call(operation)
        call.type = self._type
        if (gpu := self._kind.gpu(self._like)) is not None:
            call.stream = self._kind.stream(gpu)
        return call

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
        call = self._host_call(Operation.FACTORS_DET)
        results = [call.write((), NUMBER, type_) for type_ in (DOUBLE | COMPLEX, DOUBLE | COMPLEX, DOUBLE)]
        call.run_warning_of_growth()
        return results

    def _result(self, values: Array, type_: int) -> Array:
        with np.errstate(over="ignore"):
            array = self._kind.adopt(values if type_ & COMPLEX else values.real, type_, self._like)
        return restored(self._kind.result(array))


def _factoring(operation: Operation, given: Reading, options: Options) -> tuple[Call, Factors]:
    call = Call(operation, options, given.a)
    call.flags = given.flags
    a = call.operands[0]
    member = call.read("A", a) if operation is Operation.FACTOR_QR else (call.read_square("A", a),) * 2
    call.join_batch()
    call.factors = KeptFactors()
    later: Any = {key: value for key, value in options.items() if not key.startswith("overwrite")}
    if call.kind.always_waits and later.get("check") is None:
        later["check"] = True
    return call, Factors(call, member, later)


@entry
def factor(a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]) -> Factors:
    """Factors a square matrix or a batch once, for many solves, with the keywords and errors of `solve`."""
    call, factors = _factoring(Operation.FACTOR, reading(a, assume_a, lower), options)
    call.run_raising()
    return factors


@entry
def factor_ex(
    a: Array, *, assume_a: Structure = None, lower: bool = False, **options: Unpack[Options]
) -> tuple[Factors, Report]:
    """Returns what `factor` does, bad matrices included, and the verdicts."""
    call, factors = _factoring(Operation.FACTOR, reading(a, assume_a, lower), options)
    return factors, call.run_reporting()


@entry
def factor_qr(a: Array, **options: Unpack[Options]) -> Factors:
    """Factors by QR, which pivot growth can't spoil. A tall matrix must have full rank, and gives least squares."""
    call, factors = _factoring(Operation.FACTOR_QR, reading(a, None, False), options)
    call.run_raising()
    return factors


@entry
def factor_qr_ex(a: Array, **options: Unpack[Options]) -> tuple[Factors, Report]:
    """Returns what `factor_qr` does, bad matrices included, and the verdicts."""
    call, factors = _factoring(Operation.FACTOR_QR, reading(a, None, False), options)
    return factors, call.run_reporting()

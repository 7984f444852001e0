"""Packed LU factors, in SciPy's form."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from crout._call import COLUMN, NUMBER, Call
from crout._entry import entry
from crout._flags import Trans, trans_flags
from crout._kinds import DOUBLE, INT32, Array, dtype_name, type_for
from crout._native import Operation
from crout._options import Options
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _factoring(a: Array, options: Options) -> tuple[Call, tuple[Array, Array]]:
    call = Call(Operation.LU, options, a)
    shape = call.read("A", call.operands[0])
    return call, (call.write_over("a", shape), call.write((min(shape),), COLUMN, INT32))


@entry
def lu_factor(a: Array, **options: Unpack[Options]) -> tuple[Array, Array]:
    """Returns packed L and U, and the row swaps counted from 0, like `scipy.linalg.lu_factor`.

    Warns for a singular matrix, whose factors are still whole, and raises `NotFiniteError`.
    """
    call, factors = _factoring(a, options)
    call.run_raising(singular_is_fine=True)
    return factors


@entry
def lu_factor_ex(a: Array, **options: Unpack[Options]) -> tuple[tuple[Array, Array], Report]:
    """Returns what `lu_factor` does, and the verdicts."""
    call, factors = _factoring(a, options)
    return factors, call.run_reporting()


def narrowable(pivots: Array) -> Array:
    """Returns the pivots clipped so that one out of range stays out of range as int32."""
    name = dtype_name(pivots.dtype)
    if name == "int32" or 0 in pivots.shape:
        return pivots
    if name not in ("int8", "int16", "int64"):
        raise TypeError(f"the pivots have type {name}, but must be signed integers")
    return pivots.clip(-1, np.iinfo(np.int32).max) if name == "int64" else pivots


def _solving(lu_and_piv: tuple[Array, Array], b: Array, trans: Trans, options: Options) -> tuple[Call, Array]:
    call = Call(Operation.LU_SOLVE, options, *lu_and_piv, b)
    lu, pivots, b = call.operands
    call.type = type_for(lu.dtype) | type_for(b.dtype)
    call.flags = trans_flags(trans)
    call.read_square("LU", lu)
    call.read("the array of pivots", narrowable(pivots), COLUMN, INT32)
    return call, call.solution(b)


@entry
def lu_solve(lu_and_piv: tuple[Array, Array], b: Array, trans: Trans = 0, **options: Unpack[Options]) -> Array:
    """Returns x with a @ x = b, from what `lu_factor` made of `a`, like `scipy.linalg.lu_solve`.

    Raises `SingularMatrixError` or `NotFiniteError`.
    """
    call, x = _solving(lu_and_piv, b, trans, options)
    call.run_raising()
    return x


@entry
def lu_solve_ex(
    lu_and_piv: tuple[Array, Array], b: Array, trans: Trans = 0, **options: Unpack[Options]
) -> tuple[Array, Report]:
    """Returns what `lu_solve` does, with NaN for a bad matrix, and the verdicts."""
    call, x = _solving(lu_and_piv, b, trans, options)
    return x, call.run_reporting()


def _from_factors(operation: Operation, lu: Array, pivots: Array, options: Options) -> Call:
    call = Call(operation, options, lu, pivots)
    call.type = type_for(lu.dtype)
    call.read_square("LU", lu)
    call.read("the array of pivots", pivots, COLUMN, INT32)
    return call


@entry
def lu_det_ex(lu: Array, pivots: Array, **options: Unpack[Options]) -> tuple[Array, Report]:
    """Returns what `det_ex` does, from tensors that `lu_factor` made. Only the support for PyTorch calls this."""
    call = _from_factors(Operation.LU_DET, lu, pivots, options)
    return call.write((), NUMBER), call.run_reporting()


@entry
def lu_slogdet_ex(lu: Array, pivots: Array, **options: Unpack[Options]) -> tuple[tuple[Array, Array], Report]:
    """The same for `slogdet_ex`."""
    call = _from_factors(Operation.LU_SLOGDET, lu, pivots, options)
    return (call.write((), NUMBER), call.write((), NUMBER, call.type & DOUBLE)), call.run_reporting()

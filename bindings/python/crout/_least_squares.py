"""Least squares and the pseudo-inverse, for any shape and rank."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from crout._call import ROW, Call
from crout._entry import entry
from crout._kinds import DOUBLE, Array
from crout._native import Operation
from crout._options import Options
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DEFAULT_RCOND = -1.0


class LstsqResult(NamedTuple):
    x: Array
    residuals: Array
    """The squared 2-norms of the columns of b - a @ x. It is empty unless every matrix is tall and has full rank."""
    rank: Array
    s: None = None
    """NumPy has the singular values here, which QR doesn't find."""


def _checked(options: Options) -> Options:
    """The plain forms wait for the work anyway, so they find the rank on a GPU too."""
    return {**options, "check": True} if options.get("check") is None else options


def rank_limit(rcond: float | None, rtol: float | None) -> float:
    if rcond is not None and rtol is not None:
        raise ValueError("rcond and rtol mean the same; give one of them")
    given = rtol if rcond is None else rcond
    return _DEFAULT_RCOND if given is None or given < 0 else float(given)


def _reading(operation: Operation, rcond: float, options: Options, *operands: Array) -> tuple[Call, int, int]:
    call = Call(operation, options, *operands)
    call.alpha = rcond
    rows, cols = call.read("A", call.operands[0])
    return call, rows, cols


@entry
def lstsq(a: Array, b: Array, rcond: float | None = None, **options: Unpack[Options]) -> LstsqResult:
    """Returns the x of least norm among those that minimise |b - a @ x|, like `numpy.linalg.lstsq`, for batches too.

    The rank counts the pivots of a pivoted QR that exceed `rcond` times the largest. By default the columns are scaled
    first, and the limit is 16 to 100 machine epsilons. Raises `NotFiniteError` and, with `check=False`,
    `RankDeficientError`.
    """
    call, rows, cols = _reading(Operation.LSTSQ_RESIDUALS, rank_limit(rcond, None), _checked(options), a, b)
    x = call.solution(call.operands[1], cols)
    norms = call.write((call.operands[1].shape[-1] if call.operands[1].ndim > 1 else 1,), ROW, call.type & DOUBLE)
    rank = call.run_reporting_and_raising().rank
    if rows <= cols or (rank < cols).any():
        norms = call.kind.empty((0,), call.type & DOUBLE, call.like)
    return LstsqResult(x, call.kind.squared(norms), rank)


@entry
def lstsq_ex(a: Array, b: Array, rcond: float | None = None, **options: Unpack[Options]) -> tuple[Array, Report]:
    """Returns `lstsq`'s x, and the verdicts with the ranks. Without checking, a short rank gives NaN."""
    call, _, cols = _reading(Operation.LSTSQ, rank_limit(rcond, None), options, a, b)
    return call.solution(call.operands[1], cols), call.run_reporting()


def _inverting(a: Array, rcond: float | None, rtol: float | None, options: Options) -> tuple[Call, Array]:
    call, rows, cols = _reading(Operation.PINV, rank_limit(rcond, rtol), options, a)
    return call, call.write((cols, rows))


@entry
def pinv(a: Array, rcond: float | None = None, *, rtol: float | None = None, **options: Unpack[Options]) -> Array:
    """Returns the pseudo-inverse, like `numpy.linalg.pinv`. It judges the rank and raises as `lstsq` does."""
    call, x = _inverting(a, rcond, rtol, _checked(options))
    call.run_raising()
    return x


@entry
def pinv_ex(
    a: Array, rcond: float | None = None, *, rtol: float | None = None, **options: Unpack[Options]
) -> tuple[Array, Report]:
    """Returns what `pinv` does, and the verdicts with the ranks. Without checking, a short rank gives NaN."""
    call, x = _inverting(a, rcond, rtol, options)
    return x, call.run_reporting()

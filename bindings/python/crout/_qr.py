"""Householder QR, in NumPy's forms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from crout._call import COLUMN, TRANSPOSED, Call
from crout._entry import entry
from crout._kinds import Array
from crout._native import Operation
from crout._options import Options
from crout._verdicts import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

Mode: TypeAlias = Literal["reduced", "complete", "r", "raw"]


class QRResult(NamedTuple):
    Q: Array
    R: Array


def require_mode(mode: Mode) -> None:
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"mode is {mode!r}; use 'reduced', 'complete', 'r' or 'raw'")


def _factoring(a: Array, mode: Mode, options: Options) -> tuple[Call, Any]:
    require_mode(mode)
    call = Call(Operation.QR if mode == "raw" else Operation.QR_EXPLICIT, options, a)
    rows, cols = call.read("A", call.operands[0])
    inner = rows if mode == "complete" else min(rows, cols)
    if mode == "raw":
        return call, (call.write((cols, rows), TRANSPOSED), call.write((inner,), COLUMN))
    if mode == "r":
        call.write_unwanted((rows, 0))
        return call, call.write((inner, cols))
    return call, QRResult(call.write((rows, inner)), call.write((inner, cols)))


@entry
def qr(a: Array, mode: Mode = "reduced", **options: Unpack[Options]) -> Any:
    """Returns Q and R with a = Q @ R, like `numpy.linalg.qr`. Raises `NotFiniteError`.

    The mode "complete" makes Q square, "r" gives R alone, and "raw" gives LAPACK's packed form, transposed, and tau.
    """
    call, factors = _factoring(a, mode, options)
    call.run_raising()
    return factors


@entry
def qr_ex(a: Array, mode: Mode = "reduced", **options: Unpack[Options]) -> tuple[Any, Report]:
    """Returns what `qr` does, and the verdicts."""
    call, factors = _factoring(a, mode, options)
    return factors, call.run_reporting()

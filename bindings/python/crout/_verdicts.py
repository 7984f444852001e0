"""Verdicts on matrices: as a report, and as errors and warnings."""

import enum

import numpy as np

from crout._kinds import NUMPY, Array, Kind
from crout._warning import warn

REPORT_WORDS = 8
"""The size of a crout_report, in float64 entries."""
RANK_INDEX = 11
"""The place of its rank, in int32 entries."""

_SCALED, _MIXED, _GROWTH, _QR = 1, 2, 8, 16


class Verdict(enum.IntEnum):
    OK = 0
    SINGULAR = 1
    """A pivot is exactly zero. The solution or inverse is NaN."""
    NEARLY_SINGULAR = 2
    """Singular to working precision, or spoilt by pivot growth. The result can't be trusted."""
    NOT_FINITE = 3
    """NaN or Inf was met or produced."""
    NOT_POSITIVE_DEFINITE = 4
    """A pivot of Cholesky's is zero or negative. The result is NaN."""
    RANK_DEFICIENT = 5
    """The rank is short. Under checking the result is the one of least norm, and otherwise it is NaN."""
    BAD_PIVOTS = 16
    """The pivots on a GPU that were given to `lu_solve_ex` are out of range."""


class Report:
    """The verdict on each matrix. Every field has the batch's shape, and the kind and device of the result.

    What wasn't computed is NaN.
    """

    __slots__ = ("_array", "_index", "_kind")

    def __init__(self, kind: Kind, records: Array, index: int | None = None) -> None:
        """With an index, `records` is a slab that holds those of several calls."""
        self._kind = kind
        self._array = records
        self._index = index

    @property
    def _records(self) -> Array:
        return self._array if self._index is None else self._array[self._index]

    def _field(self, dtype: str, index: int) -> Array:
        return self._kind.result(self._records.view(getattr(self._kind.module, dtype))[..., index])

    def _on_host(self) -> "Report":
        return Report(NUMPY, self._kind.to_numpy(self._records))

    @property
    def verdict(self) -> Array:
        """The values of `Verdict`."""
        return self._field("int32", 0)

    @property
    def ok(self) -> Array:
        return self.verdict == int(Verdict.OK)

    @property
    def pivot(self) -> Array:
        """The first zero pivot, or Cholesky's first that isn't positive, from 0; or -1."""
        return self._field("int64", 1)

    @property
    def rcond(self) -> Array:
        """The estimated reciprocal 1-norm condition number, after any scaling."""
        return self._field("float64", 2)

    @property
    def backward_error(self) -> Array:
        """The componentwise backward error of a solution's worst column."""
        return self._field("float64", 3)

    @property
    def forward_error(self) -> Array:
        """The estimated relative error of a solution's worst column."""
        return self._field("float64", 4)

    @property
    def refinement_steps(self) -> Array:
        return self._field("int32", 10)

    @property
    def rank(self) -> Array:
        """The rank that least squares found, or -1."""
        return self._field("int32", RANK_INDEX)

    @property
    def residual_norm(self) -> Array:
        """From least squares, the largest 2-norm of a column of b - a @ x."""
        return self._field("float64", 6)

    @property
    def scaled(self) -> Array:
        """Whether rows or columns were scaled."""
        return self._field("int32", 1) & _SCALED != 0

    @property
    def mixed(self) -> Array:
        """Whether single-precision factors gave the answer."""
        return self._field("int32", 1) & _MIXED != 0

    @property
    def growth(self) -> Array:
        """Whether pivot growth has spoilt the result. Its verdict is then `NEARLY_SINGULAR`, and it may be NaN."""
        return self._field("int32", 1) & _GROWTH != 0

    @property
    def by_qr(self) -> Array:
        """Whether QR gave the answer, since pivot growth had spoilt LU's."""
        return self._field("int32", 1) & _QR != 0

    def __repr__(self) -> str:
        return f"Report(verdict={self.verdict}, rcond={self.rcond}, growth={self.growth})"


class SingularMatrixError(np.linalg.LinAlgError):
    """A pivot is exactly zero."""

    __module__ = "crout"


class NotPositiveDefiniteError(np.linalg.LinAlgError):
    """A pivot of Cholesky's is zero or negative."""

    __module__ = "crout"


class RankDeficientError(np.linalg.LinAlgError):
    """A matrix is short of rank, and no result of least norm was sought."""

    __module__ = "crout"


class NotFiniteError(np.linalg.LinAlgError):
    """NaN or Inf was met or produced."""

    __module__ = "crout"


def _first(among: Array) -> tuple[tuple[int, ...], str]:
    """Returns the first marked member's index, and words for it."""
    index = tuple(int(i) for i in np.unravel_index(np.argmax(among), among.shape))
    others = np.count_nonzero(among) - 1
    return index, f"matrix {list(index)} of the batch{f' (and {others} more)' if others else ''}" if index else "A"


def warn_of_growth(report: Report) -> None:
    """Warns for the members of a report in NumPy's memory that pivot growth has spoilt."""
    if (among := np.asarray(report.growth)).any():
        warn(f"pivot growth in the factors of {_first(among)[1]} has spoilt the result, which can't be trusted")


def complain(report: Report, singular_is_fine: bool, nan_is_fine: bool) -> None:
    """Raises or warns for the bad members of a report in NumPy's memory."""
    verdicts = np.asarray(report.verdict)
    if (among := verdicts == Verdict.BAD_PIVOTS).any():
        raise ValueError(f"the pivots of {_first(among)[1]} are out of range; they are row numbers from 0")
    if (among := verdicts == Verdict.NOT_FINITE).any() and not nan_is_fine:
        cause = "an input is not finite, or the result overflowed"
        raise NotFiniteError(f"NaN or Inf was met or produced with {_first(among)[1]}: {cause}")
    if (among := verdicts == Verdict.NOT_POSITIVE_DEFINITE).any():
        index, name = _first(among)
        cause = f"pivot {report.pivot[index]}, counted from 0, is zero or negative"
        raise NotPositiveDefiniteError(f"{name} is not positive definite: {cause}")
    if (among := (verdicts == Verdict.RANK_DEFICIENT) & (np.asarray(report.rank) < 0)).any():
        cure = "lstsq and pinv, with check=True, give the result of least norm"
        raise RankDeficientError(f"{_first(among)[1]} is rank deficient; {cure}")
    if (among := verdicts == Verdict.SINGULAR).any():
        index, name = _first(among)
        pivot = report.pivot[index]
        message = f"{name} is singular" + (f": pivot {pivot}, counted from 0, is zero" if pivot >= 0 else "")
        if not singular_is_fine:
            raise SingularMatrixError(message)
        warn(message)
    warn_of_growth(report)
    if (among := (verdicts == Verdict.NEARLY_SINGULAR) & ~np.asarray(report.growth)).any():
        index, name = _first(among)
        warn(f"{name} is singular to working precision (rcond {report.rcond[index]:.2g}); the result can't be trusted")

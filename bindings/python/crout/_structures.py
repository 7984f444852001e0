"""SciPy's `assume_a`: which entries of an array are read, and what they stand for."""

from typing import Any, Literal, NamedTuple, TypeAlias

from crout._flags import triangle_flags
from crout._frameworks import kind_of
from crout._host_operands import as_numpy
from crout._kinds import NUMPY, Array

Structure: TypeAlias = (
    Literal[
        "gen", "general", "banded", "pos", "positive definite", "sym", "symmetric", "her", "hermitian", "diagonal",
        "tridiagonal", "upper triangular", "lower triangular",
    ]
    | None
)  # fmt: skip

MAX_REFACTORED_ORDER = 32
"""Up to this order, a fused kernel factors a matrix again in less time than storing and reading its factors takes."""

_GENERAL, _DEFINITE = (None, "gen", "general", "banded"), ("pos", "positive definite")
_TRIANGULAR = ("upper triangular", "lower triangular", "diagonal")
_OTHERS = ("sym", "symmetric", "her", "hermitian", "tridiagonal")


class Reading(NamedTuple):
    """A matrix in one of the three forms that the library takes."""

    a: Array
    form: Literal["general", "definite", "triangular"]
    lower: bool

    @property
    def flags(self) -> int:
        return 0 if self.form == "general" else triangle_flags(self.lower)


def _written_out(module: Any, a: Array, assume_a: Structure, lower: bool) -> Array:
    if assume_a in ("diagonal", "tridiagonal"):
        width = int(assume_a == "tridiagonal")
        return module.triu(module.tril(a, width), -width)
    if assume_a in _TRIANGULAR:
        return module.tril(a) if assume_a == "lower triangular" else module.triu(a)
    inside, diagonal = module.tril(a, -1) if lower else module.triu(a, 1), module.triu(module.tril(a))
    if assume_a in ("sym", "symmetric"):
        return inside + inside.swapaxes(-1, -2) + diagonal
    return inside + inside.swapaxes(-1, -2).conj() + diagonal.real


def reading(a: Array, assume_a: Structure, lower: bool, takes_triangles: bool = False, module: Any = None) -> Reading:
    """Other structures become a general matrix, made by `module`, which is by default the array's own library."""
    if assume_a in _GENERAL or assume_a in _DEFINITE:
        return Reading(a, "general" if assume_a in _GENERAL else "definite", bool(lower))
    if assume_a not in _TRIANGULAR + _OTHERS:
        names = ", ".join(map(repr, _GENERAL[1:] + _DEFINITE + _TRIANGULAR + _OTHERS))
        raise ValueError(f"assume_a is {assume_a!r}, which is not a recognized matrix structure; use one of {names}")
    as_triangle = takes_triangles and assume_a in _TRIANGULAR
    if not as_triangle or assume_a == "diagonal":
        if module is None:
            kind = kind_of(type(a))  # type: ignore[arg-type]
            module, a = kind.module, as_numpy(a) if kind is NUMPY else a
        if a.ndim >= 2 and a.shape[-1] == a.shape[-2]:  # other shapes get their error later
            a = _written_out(module, a, assume_a, lower)
    return Reading(a, "triangular" if as_triangle else "general", assume_a == "lower triangular")

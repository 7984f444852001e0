"""SciPy's keywords as the header's flags."""

from typing import Literal, TypeAlias

Trans: TypeAlias = Literal[0, 1, 2, "N", "T", "C"]

_LOWER, _UPPER, _UNIT = 1, 2, 4
TRANSPOSE, CONJUGATE = 16, 32
_TRANS = {0: 0, "N": 0, 1: TRANSPOSE, "T": TRANSPOSE, 2: TRANSPOSE | CONJUGATE, "C": TRANSPOSE | CONJUGATE}


def trans_flags(trans: Trans) -> int:
    if trans not in _TRANS:
        raise ValueError(f"trans is {trans!r}; use 0 or 'N', 1 or 'T' for the transpose, or 2 or 'C' for the adjoint")
    return _TRANS[trans]


def triangle_flags(lower: bool, unit_diagonal: bool = False) -> int:
    return (_LOWER if lower else _UPPER) | (_UNIT if unit_diagonal else 0)

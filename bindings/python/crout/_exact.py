"""Exact determinants of integer matrices."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any

import numpy as np

from crout import _native
from crout._call import Call
from crout._frameworks import kind_of
from crout._host_operands import as_numpy
from crout._kinds import COMPLEX, INT32, INT64, NUMPY, Array, dtype_name
from crout._native import Operation
from crout._options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _integer(entry: Any, index: tuple[int, ...]) -> int:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if (whole := int(entry)) - entry == 0 and -(2**63) <= whole < 2**63:
            return whole
    *member, row, col = index
    name = f"matrix {member} of the batch" if member else "A"
    raise ValueError(f"{name} has {entry!r} in row {row}, column {col}, counted from 0, which is not a 64-bit integer")


def _entry_by_entry(a: Array) -> Array:
    entries = np.array(a, dtype=object)
    if entries.ndim < 2:
        return np.zeros(entries.shape)
    integers = (_integer(entry, index) for index, entry in np.ndenumerate(entries))
    return np.fromiter(integers, np.int64, entries.size).reshape(entries.shape)


def _without_rounding(a: Array) -> Array:
    """Returns an array whose entries crout can take as they are."""
    kind = kind_of(type(a))  # type: ignore[arg-type]
    if kind is not NUMPY:
        a = a.detach() if kind.module.__name__ == "torch" else a
        return _entry_by_entry(kind.to_numpy(a)) if dtype_name(a.dtype) == "uint64" else a
    if hasattr(a, "dtype") and not isinstance(a, np.ndarray) and dtype_name(a.dtype) != "uint64":
        return a
    array = as_numpy(a)
    # NumPy rounds a list's large integers if a float stands beside them.
    is_exact = np.can_cast(array.dtype, np.int64) or (
        isinstance(a, np.ndarray) and array.dtype.kind == "f" and array.itemsize <= 8
    )
    return array if is_exact or array.dtype.kind not in "ufO" else _entry_by_entry(a)


def det_exact(a: Array, **options: Unpack[Options]) -> Any:
    """Returns the exact determinant as an `int` or, for a batch, as a NumPy array of them with the dtype `object`.

    Entries are integers, or floating-point numbers that are whole, and fit 64 bits. The call waits for a GPU.
    """
    if options.get("out") is not None:
        raise TypeError("det_exact takes no out, since no array's entries can hold its results")
    call = Call(Operation.DET_EXACT, options, _without_rounding(a))
    name = dtype_name(call.operands[0].dtype)
    if call.type & COMPLEX:
        raise TypeError(f"A has type {name}, but an exact determinant needs integers")
    call.type = {"int32": INT32, "int64": INT64}.get(name, call.type)
    call.read_square("A", call.operands[0])
    call.join_batch()
    _, _, arrays, _, _, _, settings, _, pool = call.plan()
    found = _native.det_exact(arrays[0], settings, pool, 0 if call.gpu is None else call.kind.stream(call.gpu))
    return np.array(found, dtype=object).reshape(call.batch) if call.batch else found[0]

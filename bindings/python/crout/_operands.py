"""The arrays that a caller brings to a call, whatever their libraries."""

from typing import NamedTuple

import numpy as np

from crout._foreign import FOREIGN
from crout._frameworks import kind_of
from crout._host_operands import as_numpy
from crout._kinds import NUMPY, Array, Kind, dtype_name


class Home(NamedTuple):
    """Where a call's results go: their kind, an array on their device unless they are NumPy's, and their GPU."""

    kind: Kind
    like: Array
    gpu: int | None


def gathered(operands: tuple[Array, ...], keeps_foreign: bool) -> tuple[list[Array], Home]:
    """Returns each operand as an array of the results' kind or of NumPy's."""
    home = Home(NUMPY, None, None)
    kinds = [kind_of(type(operand)) for operand in operands]  # type: ignore[arg-type]
    for operand, kind in zip(operands, kinds, strict=True):
        if kind is NUMPY:
            continue
        if home.like is not None and kind.module is not home.kind.module:
            raise TypeError("PyTorch and CuPy arrays can't be mixed; convert one with from_dlpack")
        if home.gpu is None:
            home = Home(kind, operand, kind.gpu(operand))
    keeps_foreign &= home.like is None
    arrays = []
    for operand, kind in zip(operands, kinds, strict=True):
        if kind is NUMPY and type(operand) is not np.ndarray:
            operand, like = FOREIGN.wrap(operand) if keeps_foreign else (as_numpy(operand), None)
            if like is not None and home.like is None:
                home = Home(FOREIGN, like, FOREIGN.gpu(like))
        arrays.append(operand)
    home.kind.admit(arrays)
    return arrays, home


def checked_output(out: Array, shape: tuple[int, ...], type_: int, home: Home) -> Array:
    """Returns the caller's `out`, ready to be written."""
    kind, like, gpu = home
    is_immutable = hasattr(out, "at")  # as JAX's arrays are
    if kind is FOREIGN and hasattr(out, "__cuda_array_interface__") and not is_immutable:
        out = FOREIGN.wrap(out)[0]
    is_of_kind = kind_of(type(out)).module is kind.module  # type: ignore[arg-type]
    if not (isinstance(out, np.ndarray) if kind is NUMPY else type(out) is type(like) or is_of_kind):
        raise TypeError(f"out is a {type(out).__name__}, but must be a writable array of the same kind as the result")
    kind.admit([out])
    if out.dtype != kind.dtypes[type_]:
        raise TypeError(f"out has type {dtype_name(out.dtype)}, but must be {dtype_name(kind.dtypes[type_])}")
    if tuple(out.shape) != shape:
        raise ValueError(f"out has shape {tuple(out.shape)}, but must have {shape}")
    if kind.gpu(out) != gpu or kind.adopt(out, type_, like) is not out:
        raise ValueError("out must be on the result's device, aligned, and neither lazily conjugated nor negated")
    kind.prepare_output(out)
    return out

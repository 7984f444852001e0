"""Copies of large host arrays, made in chunks. NumPy and PyTorch don't look for Ctrl-C during one copy."""

import math
from typing import Any

CHUNK_ENTRIES = 1 << 21


def strides_of(array: Any) -> tuple[int, ...]:
    """Returns the strides of a NumPy array in bytes, or those of a tensor in entries."""
    return tuple(array.strides if hasattr(array, "strides") else array.stride())


def copy_in_chunks(source: Any, target: Any) -> Any:
    """Fills and returns `target`, which has the shape of `source`."""
    if math.prod(target.shape) <= CHUNK_ENTRIES:
        target[...] = source
        return target
    # Halving the outermost dimension keeps each chunk of the target in one piece.
    strides = strides_of(target)
    axis = max((axis for axis, size in enumerate(target.shape) if size > 1), key=strides.__getitem__)
    size = target.shape[axis]
    for start, stop in ((0, size // 2), (size // 2, size)):
        half = (slice(None),) * axis + (slice(start, stop),)
        copy_in_chunks(source[half], target[half])
    return target

"""Whatever `numpy.asarray` takes, as an operand."""

import array as array_module
import functools
from collections.abc import Sequence

import numpy as np

from crout import _native
from crout._frameworks import kind_of
from crout._kinds import NUMPY, Array
from crout._tracing import is_tracked


def as_numpy(operand: Array) -> Array:
    """Returns `numpy.asarray(operand)`, unless that would lose a mask or a derivative."""
    class_: type = type(operand)
    if class_ is np.ndarray:
        return operand
    if class_ is list or class_ is tuple or _is_other_sequence(class_):
        for item in _native.other_items(operand if class_ is list else tuple(operand), np.ndarray):
            refuse_hidden_state(item)
        return np.asarray(operand)
    if hasattr(operand, "__dlpack__") and not hasattr(operand, "__array__"):
        return np.from_dlpack(operand)
    if "Tracer" in class_.__name__ and class_.__module__.startswith("jax"):
        raise TypeError("JAX is tracing an operand, as under jit, grad or vmap; use the functions of crout.jax")
    array = np.asanyarray(operand)
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise TypeError("an array has masked entries, which would be read as numbers; use its filled()")
    return np.asarray(array)


@functools.lru_cache(maxsize=64)
def _is_other_sequence(class_: type) -> bool:
    """Returns whether NumPy would convert such an object item by item, and its items may be arrays."""
    flat = (str, bytes, bytearray, memoryview, range, array_module.array)
    return issubclass(class_, Sequence) and not issubclass(class_, flat) and not hasattr(class_, "__array__")


def refuse_hidden_state(item: Array) -> None:
    """Raises if reading an item of a list, or a scalar factor, as plain numbers would lose a mask or a derivative."""
    if isinstance(item, np.generic):
        return
    kind = kind_of(type(item))  # type: ignore[arg-type]
    if kind is NUMPY:
        as_numpy(item)
    elif kind.module.__name__ == "torch" and is_tracked(kind.module, [item]):
        raise ValueError("a tensor in a list would lose its gradient, tangent or trace; use torch.stack, or detach it")
    else:
        kind.admit([item])

"""The library as a foreign function of XLA's. native/xla.cpp is the other side."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from crout import _native
from crout._call import DIMENSIONS
from crout._kinds import DTYPE_NAMES, Array, type_for
from crout._native import Operation

jax.ffi.register_ffi_target("crout", _native.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target("crout", _native.xla_handler(True), platform="CUDA")


class Settings(NamedTuple):
    strict: bool
    check: bool = False
    rcond: float = -1


def run(
    operation: Operation,
    forms: str,
    operands: Sequence[Array],
    members: Sequence[tuple[tuple[int, ...], Any]],
    settings: Settings,
    flags: int = 0,
) -> Sequence[Array]:
    """`forms` has a letter for each operand and result, and `members` the shape and type of one of each result's."""
    batches = [a.shape[: a.ndim - DIMENSIONS[form]] for a, form in zip(operands, forms, strict=False)]
    batch = jnp.broadcast_shapes(*batches)
    # vmap puts its dimension first in every operand, so the ranks must agree.
    operands = [jnp.expand_dims(a, range(len(batch) - len(own))) for a, own in zip(operands, batches, strict=True)]
    results = [jax.ShapeDtypeStruct(batch + shape, dtype) for shape, dtype in members]
    rcond_bits = np.float64(settings.rcond).view(np.int64)
    words = [operation.value, flags, settings.strict, settings.check, rcond_bits, *forms.encode()]
    return list(
        jax.ffi.ffi_call("crout", results, vmap_method="expand_dims")(*operands, words=np.array(words, np.int64))
    )


def promoted(*operands: Array) -> list[Array]:
    """Integers become JAX's default floating-point type, as in jax.numpy.linalg."""
    arrays = [jnp.asarray(operand) for operand in operands]
    dtype = jnp.result_type(*arrays)
    dtype = dtype if jnp.issubdtype(dtype, jnp.inexact) else jnp.result_type(float)
    return [array.astype(DTYPE_NAMES[type_for(np.dtype(dtype))]) for array in arrays]


def require_matrix(a: Array, square: bool) -> None:
    if a.ndim < 2 or (square and a.shape[-2] != a.shape[-1]):
        raise ValueError(f"A has shape {a.shape}, but must be a {'square ' * square}matrix or a batch of them")


def columns(a: Array, b: Array) -> Array:
    """Returns right-hand sides, which are one vector only if they have one dimension, as a matrix."""
    sides = b[:, None] if b.ndim == 1 else b
    if sides.ndim < 2 or sides.shape[-2] != a.shape[-2]:
        raise ValueError(f"B has shape {b.shape}, which doesn't go with the {a.shape[-2]} rows of A")
    return sides


def times(a: Array, b: Array) -> Array:
    """JAX's default product on a GPU keeps only 10 bits."""
    return jnp.matmul(a, b, precision=jax.lax.Precision.HIGHEST)


def adjoint(a: Array) -> Array:
    return a.mT.conj()

"""Least squares, with Golub and Pereyra's derivatives for a constant rank."""

import functools

import jax
import jax.numpy as jnp
import numpy as np

from crout._kinds import Array
from crout._least_squares import LstsqResult, rank_limit
from crout._native import Operation
from crout._verdicts import RANK_INDEX, REPORT_WORDS
from crout.jax._ffi import Settings, adjoint, columns, promoted, require_matrix, run, times


@functools.partial(jax.custom_jvp, nondiff_argnums=(1,))
def _pseudo_inverse(a: Array, settings: Settings) -> Array:
    return run(Operation.PINV, "mm", [a], [(a.mT.shape[-2:], a.dtype)], settings)[0]


def _tall_tangent(a: Array, x: Array, da: Array) -> Array:
    """The products are ordered so that none is m x m."""
    w, off_range = times(x, da), adjoint(da) - times(times(adjoint(da), a), x)
    return times(adjoint(w) - w - times(times(x, a), adjoint(w)), x) + times(times(x, adjoint(x)), off_range)


@_pseudo_inverse.defjvp
def _pseudo_inverse_tangent(settings: Settings, primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    (a,), (da,) = primals, tangents
    x = _pseudo_inverse(a, settings)
    return x, _tall_tangent(a, x, da) if a.shape[-2] >= a.shape[-1] else _tall_tangent(a.mT, x.mT, da.mT).mT


@functools.partial(jax.custom_jvp, nondiff_argnums=(2,))
def _fit(a: Array, b: Array, settings: Settings) -> tuple[Array, Array]:
    members = [((a.shape[-1], b.shape[-1]), a.dtype), ((2 * REPORT_WORDS,), jnp.int32)]
    x, records = run(Operation.LSTSQ, "mmmr", [a, b], members, settings)
    return x, records[..., RANK_INDEX]


@_fit.defjvp
def _fit_tangent(settings: Settings, primals: tuple[Array, Array], tangents: tuple[Array, Array]) -> Array:
    (a, b), (da, db) = primals, tangents
    (x, rank), inverse = _fit(a, b, settings), _pseudo_inverse(a, settings)
    free = times(adjoint(da), times(adjoint(inverse), x))
    inside = db - times(da, x) + times(adjoint(inverse), times(adjoint(da), b - times(a, x))) - times(a, free)
    return (x, rank), (times(inverse, inside) + free, np.zeros(rank.shape, jax.dtypes.float0))


@functools.partial(jax.jit, static_argnames=("rcond", "check", "strict"))
def lstsq(a: Array, b: Array, rcond: float | None = None, *, check: bool = True, strict: bool = False) -> LstsqResult:
    """Returns the x of least norm among those that minimise |b - a @ x|, with the rank rule of `crout.lstsq`.

    As in `jax.numpy.linalg.lstsq`, the residuals are there for any shape and rank. Finding the rank waits for the GPU.
    Without `check` nothing waits, and a short rank gives NaN.
    """
    a, b = promoted(a, b)
    require_matrix(a, square=False)
    sides = columns(a, b)
    x, rank = _fit(a, sides, Settings(strict, check, rank_limit(rcond, None)))
    errors = sides - times(a, x)
    return LstsqResult(x[..., 0] if b.ndim == 1 else x, (errors * errors.conj()).real.sum(-2), rank)

"""Square matrices. JAX transposes the tangents, so each derivative is written once."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp

from crout._cholesky import is_lower
from crout._flags import CONJUGATE, TRANSPOSE, Trans, trans_flags, triangle_flags
from crout._kinds import Array
from crout._measures import SlogdetResult
from crout._native import Operation
from crout._structures import MAX_REFACTORED_ORDER, Reading, Structure, reading
from crout.jax._ffi import Settings, adjoint, columns, promoted, require_matrix, run, times

_LOWER = triangle_flags(True)

Solver = Callable[[Array, bool], Array]
"""Takes B, and whether to solve with the transpose of A."""


def _solution(operation: Operation, forms: str, settings: Settings, flags: int, *operands: Array) -> Array:
    """The last operand has the result's shape."""
    return run(operation, f"{forms}m", operands, [(operands[-1].shape[-2:], operands[-1].dtype)], settings, flags)[0]


def _hermitian(a: Array) -> Array:
    return (a + adjoint(a)) / 2


@jax.custom_jvp
def _mirrored(a: Array) -> Array:
    """The Hermitian matrix of a lower triangle. As in JAX, its derivative is that of one that stays Hermitian."""
    return jnp.tril(a) + adjoint(jnp.tril(a, -1))


_mirrored.defjvps(lambda da, _, __: _hermitian(da))


def _solve_with(solver: Solver, matrix: Callable[[], Array], a: Array, b: Array) -> Array:
    """`matrix` gives what A stands for, which only derivatives need."""
    sides = columns(a, b)
    sides = jnp.broadcast_to(sides, jnp.broadcast_shapes(a.shape[:-2], sides.shape[:-2]) + sides.shape[-2:])
    x = jax.lax.custom_linear_solve(
        lambda x: times(matrix(), x), sides, lambda _, b: solver(b, False), lambda _, b: solver(b, True)
    )
    return x[..., 0] if b.ndim == 1 else x


def _general_solver(a: Array, settings: Settings) -> Solver:
    if a.shape[-1] <= MAX_REFACTORED_ORDER or settings.check:
        return lambda b, turned: _solution(Operation.SOLVE, "tm" if turned else "mm", settings, 0, a, b)
    lu, pivots = run(Operation.LU, "mmc", [a], [(a.shape[-2:], a.dtype), (a.shape[-1:], jnp.int32)], settings)
    return lambda b, turned: _solution(Operation.LU_SOLVE, "mcm", settings, TRANSPOSE * turned, lu, pivots, b)


def _definite_solver(a: Array, settings: Settings) -> Solver:
    """The upper triangle of the transposed view is the lower one of A, and likewise for its factor."""
    operation = Operation.SOLVE
    if a.shape[-1] > MAX_REFACTORED_ORDER and not settings.check:
        operation, a = Operation.CHOLESKY_SOLVE, _solution(Operation.CHOLESKY, "m", settings, _LOWER, a)
    return lambda b, turned: _solution(operation, "tm" if turned else "mm", settings, triangle_flags(not turned), a, b)


def _triangular_solution(a: Array, b: Array, lower: bool, unit: bool, settings: Settings) -> Array:
    constant = jax.lax.stop_gradient(a)

    def solver(b: Array, turned: bool) -> Array:
        flags = triangle_flags(lower != turned, unit)
        return _solution(Operation.SOLVE_TRIANGULAR, "tm" if turned else "mm", settings, flags, constant, b)

    def matrix() -> Array:
        inside = jnp.tril(a, -unit) if lower else jnp.triu(a, int(unit))
        return inside + jnp.eye(a.shape[-1], dtype=a.dtype) if unit else inside

    return _solve_with(solver, matrix, a, b)


def _square_reading(a: Array, assume_a: Structure, lower: bool, takes_triangles: bool) -> Reading:
    """A definite matrix comes back in its lower triangle."""
    require_matrix(a, square=True)
    given = reading(a, assume_a, lower, takes_triangles, jnp)
    return Reading(adjoint(a), "definite", True) if given.form == "definite" and not lower else given


@functools.partial(jax.jit, static_argnames=("assume_a", "lower", "check", "strict"))
def solve(
    a: Array, b: Array, *, assume_a: Structure = None, lower: bool = False, check: bool = False, strict: bool = False
) -> Array:
    """Returns x with a @ x = b, like `crout.solve`. With `check`, A is scaled and x is refined."""
    a, b = promoted(a, b)
    (a, form, lower), settings = _square_reading(a, assume_a, lower, True), Settings(strict, check)
    if form == "triangular":
        return _triangular_solution(a, b, lower, False, settings)
    solver = (_general_solver if form == "general" else _definite_solver)(jax.lax.stop_gradient(a), settings)
    return _solve_with(solver, lambda: a if form == "general" else _mirrored(a), a, b)


@functools.partial(jax.jit, static_argnames=("trans", "lower", "unit_diagonal", "strict"))
def solve_triangular(
    a: Array, b: Array, trans: Trans = 0, lower: bool = False, unit_diagonal: bool = False, *, strict: bool = False
) -> Array:
    """Returns x with t @ x = b for a triangle t of `a`, like `jax.scipy.linalg.solve_triangular`."""
    (a, b), flags = promoted(a, b), trans_flags(trans)
    require_matrix(a, square=True)
    a = adjoint(a) if flags & CONJUGATE else a.mT if flags else a
    return _triangular_solution(a, b, bool(lower) != bool(flags), bool(unit_diagonal), Settings(strict))


@functools.partial(jax.custom_jvp, nondiff_argnums=(1, 2))
def _inverse(a: Array, flags: int, settings: Settings) -> Array:
    return _solution(Operation.INV, "m", settings, flags, a)


@_inverse.defjvp
def _inverse_tangent(
    flags: int, settings: Settings, primals: tuple[Array], tangents: tuple[Array]
) -> tuple[Array, Array]:
    x = _inverse(primals[0], flags, settings)
    return x, -times(times(x, _hermitian(tangents[0]) if flags else tangents[0]), x)


@functools.partial(jax.jit, static_argnames=("assume_a", "lower", "check", "strict"))
def inv(
    a: Array, *, assume_a: Structure = None, lower: bool = False, check: bool = False, strict: bool = False
) -> Array:
    """Returns the inverse, with the keywords of `solve`."""
    given = _square_reading(promoted(a)[0], assume_a, lower, False)
    return _inverse(given.a, given.flags, Settings(strict, check))


@functools.partial(jax.custom_jvp, nondiff_argnums=(1, 2))
def _sign_and_log(a: Array, flags: int, settings: Settings) -> tuple[Array, Array]:
    sign, log = run(Operation.SLOGDET, "mnn", [a], [((), a.dtype), ((), jnp.finfo(a.dtype).dtype)], settings, flags)
    return sign, log


@_sign_and_log.defjvp
def _sign_and_log_tangent(flags: int, settings: Settings, primals: tuple[Array], tangents: tuple[Array]) -> Array:
    sign, log = _sign_and_log(primals[0], flags, settings)
    da = _hermitian(tangents[0]) if flags else tangents[0]
    change = (_inverse(primals[0], flags, settings).mT * da).sum((-2, -1))
    return (sign, log), (sign * (change - change.conj()) / 2, change.real)


@functools.partial(jax.jit, static_argnames=("assume_a", "lower", "check", "strict"))
def slogdet(
    a: Array, *, assume_a: Structure = None, lower: bool = False, check: bool = False, strict: bool = False
) -> SlogdetResult:
    """Returns the determinant's sign and the natural log of its magnitude, with the keywords of `solve`."""
    given = _square_reading(promoted(a)[0], assume_a, lower, False)
    return SlogdetResult(*_sign_and_log(given.a, given.flags, Settings(strict, check)))


@functools.partial(jax.custom_jvp, nondiff_argnums=(1,))
def _lower_factor(a: Array, settings: Settings) -> Array:
    return _solution(Operation.CHOLESKY, "m", settings, _LOWER, a)


@_lower_factor.defjvp
def _lower_factor_tangent(settings: Settings, primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    factor = _lower_factor(primals[0], settings)
    half = _triangular_solution(factor, _hermitian(tangents[0]), True, False, settings)
    middle = _triangular_solution(factor, adjoint(half), True, False, settings)
    return factor, times(factor, (jnp.tril(middle) + jnp.tril(middle, -1)) / 2)


@functools.partial(jax.jit, static_argnames=("lower", "upper", "strict"))
def cholesky(a: Array, lower: bool | None = None, *, upper: bool | None = None, strict: bool = False) -> Array:
    """Returns the lower factor, or the upper one, from that triangle alone, like `crout.cholesky`."""
    (a,), settings = promoted(a), Settings(strict)
    require_matrix(a, square=True)
    return _lower_factor(a, settings) if is_lower(lower, upper) else _lower_factor(a.mT, settings).mT

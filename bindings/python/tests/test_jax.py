"""crout.jax against jax.numpy and finite differences, and JAX's eager arrays in crout's own functions."""

import functools

import numpy as np
import pytest
from places import assert_matches

import crout

jax = pytest.importorskip("jax")
check_grads = pytest.importorskip("jax.test_util").check_grads
jnp, ours = jax.numpy, crout.jax


def definite(a):
    return jnp.matmul(a, a.mT.conj(), precision="highest")


# crout's function, and JAX's.
USES = {
    "solve": (ours.solve, jnp.linalg.solve),
    "checked solve": (functools.partial(ours.solve, check=True), jnp.linalg.solve),
    "solve pos": (
        lambda a, b: ours.solve(definite(a), b, assume_a="pos"),
        lambda a, b: jnp.linalg.solve(definite(a), b),
    ),
    "solve_triangular": (ours.solve_triangular, jax.scipy.linalg.solve_triangular),
    "solve_triangular C": [
        lambda a, b, f=f: f(a / a.shape[-1], b, "C", True, True)
        for f in (ours.solve_triangular, jax.scipy.linalg.solve_triangular)
    ],
    "inv": (lambda a, b: ours.inv(a), lambda a, b: jnp.linalg.inv(a)),
    "inv pos": (lambda a, b: ours.inv(definite(a), assume_a="pos"), lambda a, b: jnp.linalg.inv(definite(a))),
    "slogdet": (lambda a, b: tuple(ours.slogdet(a)), lambda a, b: tuple(jnp.linalg.slogdet(a))),
    "cholesky": [lambda a, b, f=f: f(definite(a)) for f in (ours.cholesky, jnp.linalg.cholesky)],
    "cholesky upper": [lambda a, b, f=f: f(definite(a), upper=True) for f in (ours.cholesky, jnp.linalg.cholesky)],
    "lstsq": [lambda a, b, f=f: tuple(f(a[:, :-1], b)[:2]) for f in (ours.lstsq, jnp.linalg.lstsq)],
    "lstsq wide": [lambda a, b, f=f: f(a[:-1], b[:-1])[0] for f in (ours.lstsq, jnp.linalg.lstsq)],
}


@pytest.fixture(params=["cpu", "cuda"], autouse=True)
def device(request):
    if request.param == "cuda" and (crout.gpu_count() == 0 or jax.default_backend() != "gpu"):
        pytest.skip("needs JAX on a GPU")
    device = jax.devices(request.param)[0]
    with jax.default_device(device), jax.enable_x64(True):
        yield device


def operands(order, dtype, *batch):
    real, imaginary = np.random.default_rng(order).normal(size=(2, *batch, order, order + 2))
    both = (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real) + 3 * order**0.5 * np.eye(order, order + 2)
    return both[..., :order].astype(dtype), both[..., order:].astype(dtype)


def assert_same(found, expected):
    for part, wanted in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        assert_matches(np.asarray(part), np.asarray(wanted), ulps=2000)


def on_the_cpu(function, *arguments):
    with jax.default_device(jax.devices("cpu")[0]):
        return jax.jit(function)(*arguments)


@pytest.mark.parametrize(("order", "dtype"), [(4, np.float32), (40, np.complex128)])
@pytest.mark.parametrize("name", USES)
def test_values_and_gradients_under_jit_and_vmap(device, name, order, dtype):
    def mapped(function):
        def loss(a, b):
            return sum(part.real.sum() + (part * part.conj()).real.sum() for part in jax.tree.leaves(function(a, b)))

        return jax.vmap(lambda a, b: (function(a, b), jax.grad(loss, (0, 1))(a, b)), (0, None))

    (a, _), (_, b) = operands(order, dtype, 3), operands(order, dtype)
    found = jax.jit(mapped(USES[name][0]))(a, b)
    assert jax.tree.leaves(found)[0].devices() == {device}
    assert_same(found, on_the_cpu(mapped(USES[name][1]), a, b))


@pytest.mark.parametrize("name", USES)
def test_second_order_in_both_modes(device, name):
    if device.platform != "cpu" and name != "solve":
        pytest.skip("the derivatives are the same on every device")
    check_grads(jax.jit(USES[name][0]), operands(3, np.complex128), order=2)


def test_batches_vectors_integers_and_empty_matrices():
    a, b = operands(3, np.float64, 2, 1)[0], operands(3, np.float64, 4)[1]
    assert_same(ours.solve(a, b), np.linalg.solve(a, b))
    assert_same(ours.solve(a, b[0, :, 0]), np.linalg.solve(a, b[0, :, 0]))
    assert_same(jax.vmap(ours.solve, (None, 0))(a[:, 0], b), np.linalg.solve(a[:, 0], b[:, None]))
    assert_same(ours.inv(np.zeros((2, 0, 0))), np.zeros((2, 0, 0)))
    with jax.enable_x64(False):
        assert_same(ours.solve(np.array([[1, 2], [2, 1]]), np.array([8, 7])), np.float32([2, 3]))


def test_bad_members_are_nan_and_a_short_rank_is_found():
    a = np.array([[[1.0, 2], [2, 1]], [[1, 2], [2, 4]]])
    assert np.isnan(ours.inv(a)).any(axis=(1, 2)).tolist() == [False, True]
    assert np.isnan(ours.cholesky(a)).all()
    assert ours.slogdet(a).sign.tolist() == [-1, 0]
    found = ours.lstsq(a, np.array([5.0, 10]))
    assert found.rank.tolist() == [2, 1]
    assert_same(found.x, np.array([[5.0, 0], [1, 2]]))


def test_bad_arguments_get_clear_errors():
    with pytest.raises(ValueError, match="must be a square matrix"):
        ours.inv(np.ones((2, 3)))
    with pytest.raises(ValueError, match="doesn't go with the 2 rows"):
        ours.solve(np.eye(2), np.ones(3))
    with pytest.raises(TypeError, match="float8"):
        ours.inv(jnp.eye(2, dtype=jnp.float8_e5m2))
    with pytest.raises(TypeError, match=r"crout\.jax"):
        jax.jit(crout.inv)(np.eye(2))


def test_no_operand_is_copied():
    a, b = operands(50, np.float32)
    program = ours.solve.lower(a, b).compile().as_text()
    assert program.count('custom_call_target="crout"') == 2
    assert " copy(" not in program
    assert " transpose(" not in program


def test_a_large_solve_takes_its_scratch_from_xla():
    a, b = operands(1500, np.float64)
    assert_same(ours.solve(a, b), np.linalg.solve(a, b))


def test_eager_arrays_stay_where_they_are(device):
    a, b = operands(40, np.float32, 2)
    x, (sign, _) = crout.solve(jnp.asarray(a), b), crout.slogdet(jnp.asarray(a).astype(int))
    for result in (x, sign, crout.factor(jnp.asarray(a)).solve(b)):
        assert isinstance(result, np.ndarray) if device.platform == "cpu" else result.devices() == {device}
    assert_same(x, np.linalg.solve(a, b))
    assert_same(crout.solve(jnp.asarray(a), jnp.asarray(b), device="cpu"), np.linalg.solve(a, b))

"""A NumPy program that knows nothing of crout. It checks its own answers, by sums that use no BLAS."""

import numpy as np

N = 160
random = np.random.default_rng(0)


def times(a, b):
    return np.einsum("ij,jk", a.astype(complex), b.astype(complex), optimize=False)


def check(a, x, b):
    """That A X = B, by LAPACK's ratio."""
    scale = N * np.finfo(x.dtype).eps * np.linalg.norm(a, 1) * np.linalg.norm(x, 1)
    assert np.linalg.norm(times(a, x) - b, 1) < scale


def matrix(dtype):
    parts = random.uniform(-1, 1, (2, N, N))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


for dtype in np.float32, np.float64, np.complex64, np.complex128:
    a, b = matrix(dtype), matrix(dtype)
    check(a, b.T, a @ b.T)
    check(a, np.linalg.solve(a, b), b)
    check(a, np.linalg.inv(a), np.eye(N))
    assert np.isclose(np.linalg.slogdet(a)[1], np.log(np.linalg.svd(a, compute_uv=False)).sum(), rtol=1e-4)
    gram = a @ a.T
    check(a, a.T, gram)
    definite = a @ a.conj().T + np.eye(N, dtype=dtype)
    factor = np.linalg.cholesky(definite)
    check(factor, factor.conj().T, definite)

assert np.allclose(np.linalg.solve([[1, 2], [2, 1]], [8, 7]), [2, 3])
assert (np.ones((2, 3)) @ np.ones((3, 2)) == 3).all()

a, b = matrix(float), matrix(float)
b[5, 7] = np.nan
assert (np.isnan(np.linalg.solve(a, b)).any(axis=0) == (np.arange(N) == 7)).all()
a[:, 9] = 0
assert np.linalg.det(a) == 0
try:
    np.linalg.inv(a)
    raise AssertionError("a singular matrix was inverted")
except np.linalg.LinAlgError:
    pass

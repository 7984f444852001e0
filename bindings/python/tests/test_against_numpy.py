"""Shapes, broadcasting, types and values, against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from places import Maker, assert_matches

import crout

TRANS = st.sampled_from([0, 1, 2, "N", "T", "C"])


def turned(a, trans):
    return a if trans in (0, "N") else a.swapaxes(-1, -2) if trans in (1, "T") else a.swapaxes(-1, -2).conj()


def triangle(a, lower, unit):
    t = np.tril(a) if lower else np.triu(a)
    return np.where(np.eye(a.shape[-1], dtype=bool), 1, t) if unit else t


@given(st.data())
def test_solve(place, data):
    make = Maker(data, place)
    a = make.well_conditioned(make.size())
    b = make.right_hand_sides(a.shape[-1])
    given_a, given_b = make.put(a), make.put(b)
    expected = np.linalg.solve(a, b)

    assert_matches(place.get(crout.solve(given_a, given_b, **place.options)), expected)
    x, report = crout.solve_ex(given_a, given_b, **place.options)
    assert_matches(place.get(x), expected)
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    np.testing.assert_array_equal(place.get(report.verdict), np.zeros(batch, np.int32), strict=True)
    np.testing.assert_array_equal(place.get(given_a), a)
    np.testing.assert_array_equal(place.get(given_b), b)


@given(st.data())
def test_inverse_and_determinant(place, data):
    make = Maker(data, place)
    a = make.well_conditioned(make.size())
    given_a = make.put(a)

    assert_matches(place.get(crout.inv(given_a, **place.options)), np.linalg.inv(a))
    assert_matches(place.get(crout.det(given_a, **place.options)), np.linalg.det(a), ulps=2000)
    found, expected = crout.slogdet(given_a, **place.options), np.linalg.slogdet(a)
    assert_matches(place.get(found.sign), expected.sign)
    assert_matches(place.get(found.logabsdet), expected.logabsdet)


@given(st.data(), st.booleans(), st.booleans())
def test_matmul(place, data, row, column):
    make = Maker(data, place)
    inner = make.size()
    a = make.array(inner) if row else make.array(*make.batch_shape(), make.size(), inner)
    b = make.array(inner) if column else make.array(*make.batch_shape(), inner, make.size())

    found, expected = place.get(crout.matmul(make.put(a), make.put(b), **place.options)), np.asarray(a @ b)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert np.all(abs(found - expected) <= 2 * (inner + 16) * np.finfo(found.dtype).eps * (abs(a) @ abs(b)))


@given(st.data(), st.sampled_from([1, -2.5, 0, 1j]), st.sampled_from([1, 0.5]))
def test_add(place, data, alpha, beta):
    make = Maker(data, place)
    make.batch += [make.size()]
    a, b = make.array(*make.batch_shape()), make.array(*make.batch_shape())

    found = place.get(crout.add(make.put(a), make.put(b), alpha=alpha, beta=beta, **place.options))
    common = np.result_type(a, b)
    expected = np.asarray(alpha * a.astype(common) + beta * b.astype(common))
    np.testing.assert_allclose(found, expected, rtol=0, atol=8 * np.finfo(common).eps, strict=True)


@given(st.data(), TRANS, st.booleans(), st.booleans())
def test_triangles(place, data, trans, lower, unit):
    make = Maker(data, place)
    a = make.well_conditioned(make.size(), shuffled=False)
    b = make.right_hand_sides(a.shape[-1])
    t = triangle(a, lower, unit)
    unread = make.put(np.where(triangle(np.ones_like(a), lower, False) == 0, np.nan, a))

    x = place.get(crout.solve_triangular(unread, make.put(b), trans, lower, unit, **place.options))
    assert_matches(x, np.linalg.solve(turned(t, trans), b))
    if a.ndim == 2 and b.ndim <= 2 and b.size:
        assert_matches(x, scipy.linalg.solve_triangular(a, b, trans, lower, unit))
    assert_matches(place.get(crout.inv_triangular(unread, lower, unit, **place.options)), np.linalg.inv(t))


@given(st.data())
def test_lu_factor_of_any_shape(place, data):
    make = Maker(data, place)
    rows, cols = make.size(), make.size()
    a = make.array(*make.batch_shape(), rows, cols)
    steps = min(rows, cols)

    lu, pivots = map(place.get, crout.lu_factor(make.put(a), **place.options))
    assert (lu.shape, pivots.shape, pivots.dtype) == (a.shape, (*a.shape[:-2], steps), np.int32)
    for member in np.ndindex(a.shape[:-2]):
        swapped = a[member].copy()
        for row, other in enumerate(pivots[member]):
            swapped[[row, other]] = swapped[[other, row]]
        lower = np.tril(lu[member], -1)[:, :steps] + np.eye(rows, steps, dtype=a.dtype)
        assert_matches(lower @ np.triu(lu[member])[:steps], swapped, ulps=30 * steps)
        if steps and a.real.dtype == np.float64:
            np.testing.assert_array_equal(pivots[member], scipy.linalg.lu_factor(a[member])[1])


@given(st.data(), TRANS)
def test_lu_solve(place, data, trans):
    make = Maker(data, place)
    a = make.well_conditioned(make.size())
    b = make.right_hand_sides(a.shape[-1])
    a = a.astype(np.result_type(a, b))
    expected = np.linalg.solve(turned(a, trans), b)

    factors = crout.lu_factor(make.put(a), **place.options)
    assert_matches(place.get(crout.lu_solve(factors, make.put(b), trans, **place.options)), expected)
    if a.ndim == 2 and a.size:
        from_scipy = tuple(map(make.put, scipy.linalg.lu_factor(a)))
        assert_matches(place.get(crout.lu_solve(from_scipy, make.put(b), trans, **place.options)), expected)


@given(st.data(), TRANS)
def test_kept_factors(place, data, trans):
    make = Maker(data, place)
    b = make.right_hand_sides(order := make.size())
    a = make.well_conditioned(order)
    a = a.astype(np.result_type(a, b))
    if np.prod(a.shape[:-2]) != 1:
        a = np.broadcast_to(a, (*np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), order, order))

    with crout.factor(make.put(a), **place.options) as factors:
        assert factors.shape == a.shape
        assert_matches(place.get(factors.solve(make.put(b), trans)), np.linalg.solve(turned(a, trans), b))
        assert_matches(place.get(factors.inv()), np.linalg.inv(a))
        assert_matches(place.get(factors.det()), np.linalg.det(a), ulps=2000)
        for found, expected in zip(factors.slogdet(), np.linalg.slogdet(a), strict=True):
            assert_matches(place.get(found), expected)


@given(st.data())
def test_norms_and_rcond(place, data):
    make = Maker(data, place)
    a = make.well_conditioned(1 + make.size())
    given_a = make.put(a)

    for order in (1, np.inf, "fro"):
        assert_matches(place.get(crout.norm(given_a, order, **place.options)), np.linalg.norm(a, order, (-2, -1)))
    assert_matches(place.get(crout.norm(given_a, "max", **place.options)), abs(a).max((-2, -1)))
    estimate = place.get(crout.rcond(given_a, **place.options))
    ratio = estimate * np.linalg.norm(a, 1, (-2, -1)) * np.linalg.norm(np.linalg.inv(a), 1, (-2, -1))
    assert (estimate.shape, estimate.dtype) == (a.shape[:-2], a.real.dtype)
    assert np.all((ratio > 0.99) & (ratio < 3))


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("int64", "int64", "float64"),
        ("bool", "uint8", "float64"),
        ("int8", "float32", "float64"),
        ("float16", "float32", "float32"),
        ("complex64", "int32", "complex128"),
    ],
)
def test_other_types_are_promoted(place, first, second, result):
    x = crout.solve(place.put(np.array([[1, 1], [0, 1]], first)), place.put(np.array([3, 1], second)), **place.options)
    np.testing.assert_array_equal(place.get(x), np.array([2, 1], result), strict=True)


def test_lists_and_numbers_join_any_kind(place):
    a = place.put(np.array([[1, 2], [2, 1]], np.float32))
    assert_matches(place.get(crout.solve(a, [8, 7], **place.options)), np.array([2.0, 3.0]))
    assert_matches(place.get(crout.add(1, a, **place.options)), np.array([[2, 3], [3, 2]], np.float32))


def test_large_members_broadcast_without_copies(place):
    random = np.random.default_rng(1)
    a, b = random.normal(size=(3, 1, 200, 200)), random.normal(size=(2, 200, 4))
    assert_matches(place.get(crout.matmul(place.put(a), place.put(b), **place.options)), a @ b)

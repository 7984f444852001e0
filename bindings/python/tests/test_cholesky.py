"""Positive definite matrices, against NumPy and SciPy."""

import pickle

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from places import Maker, assert_matches

import crout
from crout import Verdict

DEFINITE, INDEFINITE = [[4.0, 2], [2, 10]], [[1.0, 2], [2, 1]]


def adjoint(a):
    return a.swapaxes(-1, -2).conj()


def definite(make):
    root = make.well_conditioned(make.size())
    a = root @ adjoint(root)
    return (a + adjoint(a)) / 2


def only_triangle(a, lower):
    kept = np.tri(a.shape[-1], dtype=bool)
    return np.where(kept if lower else kept.T, a, np.nan)


@given(st.data(), st.booleans())
def test_the_factor_and_what_follows_from_it(place, data, lower):
    make = Maker(data, place)
    a = definite(make)
    b = make.right_hand_sides(a.shape[-1])
    a = a.astype(np.result_type(a, b))
    given_a, expected = make.put(only_triangle(a, lower)), np.linalg.cholesky(a, upper=not lower)

    assert_matches(place.get(crout.cholesky(given_a, lower, **place.options)), expected)
    assert_matches(place.get(crout.cholesky_ex(given_a, upper=not lower, **place.options)[0]), expected)
    factor = crout.cho_factor(given_a, lower, **place.options)
    assert_matches(place.get(crout.cho_solve(factor, make.put(b), **place.options)), np.linalg.solve(a, b))
    assert_matches(place.get(crout.cho_inv(factor, **place.options)), np.linalg.inv(a))
    if a.ndim == 2 and a.size:
        from_scipy = make.put(scipy.linalg.cho_factor(a, lower)[0]), lower
        assert_matches(place.get(crout.cho_solve(from_scipy, make.put(b), **place.options)), np.linalg.solve(a, b))


@given(st.data(), st.booleans())
def test_assume_a(place, data, lower):
    make = Maker(data, place)
    a = definite(make)
    b = make.right_hand_sides(a.shape[-1])
    given_a, options = make.put(only_triangle(a, lower)), {"assume_a": "pos", "lower": lower, **place.options}

    assert_matches(place.get(crout.solve(given_a, make.put(b), **options)), np.linalg.solve(a, b))
    assert_matches(place.get(crout.inv(given_a, **options)), np.linalg.inv(a))
    assert_matches(place.get(crout.slogdet(given_a, **options).logabsdet), np.linalg.slogdet(a).logabsdet)
    with crout.factor(given_a, **options) as kept:
        assert_matches(place.get(kept.inv()), np.linalg.inv(a))
        assert_matches(place.get(kept.slogdet().logabsdet), np.linalg.slogdet(a).logabsdet)


@given(st.data())
def test_gram(place, data):
    make = Maker(data, place)
    a = make.array(*make.batch_shape(), make.size(), make.size())
    c = place.get(crout.gram(make.put(a), **place.options))
    assert_matches(c, a @ adjoint(a))
    np.testing.assert_array_equal(c, adjoint(c))


def test_default_triangles_are_numpys_and_scipys(place):
    a = place.put(DEFINITE)
    assert place.get(crout.cholesky(a, **place.options)).tolist() == [[2, 0], [1, 3]]
    factor, lower = crout.cho_factor(a, **place.options)
    assert (place.get(factor).tolist(), lower) == ([[2, 1], [0, 3]], False)
    upper_only = place.put(only_triangle(np.array(DEFINITE), lower=False))
    assert place.get(crout.det(upper_only, assume_a="pos", **place.options)) == 36


def test_an_indefinite_matrix_raises(place):
    a, b, options = place.put([DEFINITE, INDEFINITE]), place.put([1.0, 1]), {"assume_a": "pos", **place.options}
    for call in (
        lambda: crout.cholesky(a, **place.options),
        lambda: crout.cho_factor(a, **place.options),
        lambda: crout.solve(a, b, **options),
        *(lambda f=f: f(a, **options) for f in (crout.inv, crout.det, crout.slogdet, crout.factor)),
    ):
        with pytest.raises(
            np.linalg.LinAlgError, match=r"\[1\] of the batch is not positive definite: pivot 1"
        ) as caught:
            call()
        assert type(pickle.loads(pickle.dumps(caught.value))) is crout.NotPositiveDefiniteError


def test_every_reporting_form_reports_it(place):
    a, b, options = place.put([DEFINITE, INDEFINITE]), place.put([1.0, 1]), {"assume_a": "pos", **place.options}
    (factor, _), of_factor = crout.cho_factor_ex(a, **place.options)
    for result, report in (
        (factor, of_factor),
        crout.cholesky_ex(a, **place.options),
        crout.solve_ex(a, b, **options),
        crout.inv_ex(a, **options),
        crout.det_ex(a, **options),
        crout.factor_ex(a, **options)[0].solve_ex(b),
    ):
        assert np.isfinite(place.get(result)[0]).all()
        assert np.isnan(place.get(result)[1]).all()
        assert place.get(report.verdict).tolist() == [Verdict.OK, Verdict.NOT_POSITIVE_DEFINITE]
        assert place.get(report.pivot).tolist() == [-1, 1]
    for _, report in (
        crout.cho_solve_ex((factor, False), b, **place.options),
        crout.cho_inv_ex((factor, False), **place.options),
    ):
        assert place.get(report.verdict).tolist() == [Verdict.OK, Verdict.NOT_FINITE]


def test_wrong_keywords_are_refused():
    with pytest.raises(ValueError, match="contradicts"):
        crout.cholesky(DEFINITE, lower=True, upper=True)
    with pytest.raises(ValueError, match="assume_a is 'positive'"):
        crout.solve(DEFINITE, [1, 1], assume_a="positive")

"""Bad matrices: errors, warnings and reports."""

import pickle

import numpy as np
import pytest
import scipy.linalg

import crout
from crout import Verdict

GOOD, SINGULAR, NOT_FINITE = [[1.0, 2], [2, 1]], [[1.0, 2], [2, 4]], [[1.0, np.nan], [2, 1]]
HILBERT = scipy.linalg.hilbert(14)


def test_a_singular_matrix_raises(place):
    a, b = place.put(SINGULAR), place.put([1.0, 1])
    with pytest.warns(crout.LinAlgWarning, match="A is singular: pivot 1"):
        packed = crout.lu_factor(a, **place.options)
    np.testing.assert_array_equal(place.get(packed[0]), [[2, 4], [0.5, 0]])

    for call in (
        lambda: crout.solve(a, b, **place.options),
        lambda: crout.inv(a, **place.options),
        lambda: crout.factor(a, **place.options),
        lambda: crout.factor_ex(a, **place.options)[0].solve(b),
        lambda: crout.lu_solve(packed, b, **place.options),
        lambda: crout.solve_triangular(packed[0], b, **place.options),
        lambda: crout.inv_triangular(packed[0], **place.options),
    ):
        with pytest.raises(np.linalg.LinAlgError, match="A is singular: pivot 1") as caught:
            call()
        assert type(pickle.loads(pickle.dumps(caught.value))) is crout.SingularMatrixError


def test_every_reporting_form_reports_it(place):
    a, b = place.put(SINGULAR), place.put([1.0, 1])
    packed, of_packed = crout.lu_factor_ex(a, **place.options)
    kept, of_kept = crout.factor_ex(a, **place.options)
    outcomes = [
        crout.solve_ex(a, b, **place.options),
        crout.inv_ex(a, **place.options),
        crout.lu_solve_ex(packed, b, **place.options),
        crout.solve_triangular_ex(packed[0], b, **place.options),
        crout.inv_triangular_ex(packed[0], **place.options),
        kept.solve_ex(b),
        kept.inv_ex(),
    ]
    assert all(np.isnan(place.get(x)).all() for x, _ in outcomes)
    for report in [of_packed, of_kept, *(report for _, report in outcomes)]:
        assert (place.get(report.verdict), place.get(report.pivot)) == (Verdict.SINGULAR, 1)


def test_measures_of_bad_matrices_are_results(place):
    a = place.put([GOOD, SINGULAR, NOT_FINITE])
    np.testing.assert_allclose(place.get(crout.det(a, **place.options)), [-3, 0, np.nan])
    np.testing.assert_allclose(place.get(crout.rcond(a, **place.options)), [1 / 3, 0, np.nan])
    sign, log = map(place.get, crout.slogdet(a, **place.options))
    np.testing.assert_allclose([sign, log], [[-1, 0, np.nan], [np.log(3), -np.inf, np.nan]])


def test_measures_report_bad_matrices(place):
    a = place.put([GOOD, SINGULAR, NOT_FINITE])
    for plain, reporting in (
        (crout.det, crout.det_ex),
        (crout.rcond, crout.rcond_ex),
        (crout.slogdet, crout.slogdet_ex),
    ):
        (found, report), expected = reporting(a, check=True, **place.options), plain(a, check=True, **place.options)
        if plain is crout.slogdet:
            found, expected = found.logabsdet, expected.logabsdet
        np.testing.assert_allclose(place.get(found), place.get(expected))
        assert place.get(report.verdict).tolist() == [Verdict.OK, Verdict.SINGULAR, Verdict.NOT_FINITE]
        assert not place.get(report.growth).any()


def test_a_determinant_that_overflows_has_a_log(place):
    a = place.put(np.eye(40) * 1e30)
    kept = crout.factor(a, **place.options)
    for value, logged in (
        (crout.det(a, **place.options), crout.slogdet(a, **place.options)),
        (kept.det(), kept.slogdet()),
    ):
        assert place.get(value) == np.inf
        assert place.get(logged.logabsdet) == pytest.approx(1200 * np.log(10))


def test_each_member_of_a_batch_has_its_verdict(place):
    a = place.put([[GOOD, SINGULAR, GOOD], [GOOD, GOOD, NOT_FINITE]]).swapaxes(0, 1)
    x, report = crout.solve_ex(a, place.put([8.0, 7]), **place.options)

    assert place.get(report.verdict).tolist() == [[0, 0], [Verdict.SINGULAR, 0], [0, Verdict.NOT_FINITE]]
    assert place.get(report.pivot).tolist() == [[-1, -1], [1, -1], [-1, -1]]
    ok = place.get(report.ok)
    np.testing.assert_allclose(place.get(x)[ok], [[2, 3]] * 4)
    assert np.isnan(place.get(x)[~ok]).all()


def test_an_error_names_the_member(place):
    with pytest.raises(crout.SingularMatrixError, match=r"matrix \[0, 1\] of the batch \(and 1 more\) is singular"):
        crout.inv(place.put([[GOOD, SINGULAR], [SINGULAR, GOOD]]), **place.options)
    with pytest.raises(crout.NotFiniteError, match=r"matrix \[1\] of the batch: an input is not finite"):
        crout.inv(place.put([GOOD, NOT_FINITE]), **place.options)


def test_a_verdict_is_not_blamed_on_a_later_call(place):
    for good in (GOOD, [GOOD, GOOD]):
        crout.inv_ex(place.put(SINGULAR), **place.options)
        crout.det(place.put(NOT_FINITE), **place.options)
        np.testing.assert_allclose(place.get(crout.inv(place.put(good), **place.options)), np.linalg.inv(good))


def test_a_nearly_singular_matrix_warns_at_the_callers_line(place):
    a, b = place.put(HILBERT), place.put(np.ones(14))
    with pytest.warns(crout.LinAlgWarning, match="singular to working precision") as caught:
        x = crout.solve(a, b, check=True, **place.options)
    assert caught[0].filename == __file__
    assert np.isfinite(place.get(x)).all()
    assert place.get(crout.inv_ex(a, check=True, **place.options)[1].verdict) == Verdict.NEARLY_SINGULAR
    assert place.get(crout.inv_ex(a, check=False, **place.options)[1].verdict) == Verdict.OK


def test_host_arrays_are_checked_by_default(place):
    on_host = place.library == "numpy" or place.device == "cpu"
    _, report = crout.inv_ex(place.put(HILBERT), **place.options)
    assert place.get(report.verdict) == (Verdict.NEARLY_SINGULAR if on_host else Verdict.OK)


def test_a_report_tells_what_checking_did(place):
    a = np.array(GOOD) * [[1e-20], [1e20]]
    x, report = crout.solve_ex(place.put(a), place.put(a @ [2, 3]), check=True, **place.options)
    np.testing.assert_allclose(place.get(x), [2, 3])
    assert place.get(report.scaled)
    assert not place.get(report.mixed)
    assert 0.05 < place.get(report.rcond) <= 1
    assert place.get(report.backward_error) < 1e-15
    assert 0 <= place.get(report.refinement_steps) <= 5


@pytest.mark.parametrize("pivots", [[0, 2], [-1, 1], [2**32, 1]])
def test_pivots_out_of_range_are_refused(place, pivots):
    with pytest.raises(ValueError, match="out of range"):
        crout.lu_solve((place.put(GOOD), place.put(pivots)), place.put([1.0, 1]), **place.options)

"""Well-conditioned matrices on which partial pivoting makes the entries grow until the results are wrong."""

import numpy as np
import pytest
import scipy.linalg

import crout
from crout import Verdict


def doubling(order):
    """Wilkinson's matrix, whose last column doubles at each step, with that column made inexact."""
    a = np.tril(np.full((order, order), -1.0)) + 2 * np.eye(order)
    a[:, -1] = [1 + row % 7 / 10 for row in range(order)]
    return a


def wright(order):
    """The matrix of multiple shooting for Wright's two-point boundary-value problem."""
    a, step = np.eye(order), scipy.linalg.expm([[-0.05, 0.3], [0.3, -0.05]])
    for row in range(2, order, 2):
        a[row : row + 2, row - 2 : row] = -step
    a[0, -2] = a[1, -1] = 1
    return a


DOUBLING, WRIGHT = doubling(60), wright(128).astype(np.float32)
# Refinement mends a solve with DOUBLING, but not with this one.
HOPELESS = doubling(200)


def warns(where="A"):
    return pytest.warns(crout.LinAlgWarning, match=f"growth in the factors of {where}")


def assert_growth(place, report, where=True):
    np.testing.assert_array_equal(place.get(report.growth), where)
    assert (place.get(report.verdict)[where] == Verdict.NEARLY_SINGULAR).all()
    assert np.isnan(place.get(report.rcond)[where]).all()


def is_on_gpu(place):
    return place.library != "numpy" and place.device == "cuda"


def assert_mended_or_reported(place, name, operands, expected, tolerance):
    """QR mends the results of host arrays."""
    operands, options = [place.put(operand) for operand in operands], {"check": True, **place.options}
    report = getattr(crout, f"{name}_ex")(*operands, **options)[1]
    if is_on_gpu(place):
        with warns():
            getattr(crout, name)(*operands, **options)
        assert_growth(place, report)
        return
    found = getattr(crout, name)(*operands, **options)
    found = found.logabsdet if name == "slogdet" else found
    np.testing.assert_allclose(place.get(found), expected, rtol=0, atol=tolerance * np.abs(expected).max())
    assert (place.get(report.ok), place.get(report.by_qr), place.get(report.growth)) == (True, True, False)


def test_an_inverse(place):
    assert_mended_or_reported(place, "inv", [DOUBLING], np.linalg.pinv(DOUBLING), 1e-12)
    kept, _ = crout.factor_ex(place.put(DOUBLING), check=True, **place.options)
    with warns():
        kept.inv()
    assert_growth(place, kept.inv_ex()[1])


def test_a_solve(place):
    b, options = np.cos(np.arange(200)), {"check": True, **place.options}
    assert_mended_or_reported(place, "solve", [HOPELESS, b], np.linalg.pinv(HOPELESS) @ b, 1e-12)
    a, b = place.put(HOPELESS), place.put(b)
    with warns():
        kept = crout.factor(a, **options)
    assert_growth(place, crout.factor_ex(a, **options)[1])
    with warns():
        kept.solve(b)
    assert_growth(place, kept.solve_ex(b)[1])


def test_a_determinant(place):
    sign, log = np.linalg.slogdet(WRIGHT.astype(np.float64))
    assert_mended_or_reported(place, "det", [WRIGHT], sign * np.exp(log), 1e-3)
    assert_mended_or_reported(place, "slogdet", [WRIGHT], log, 1e-3)


def test_a_condition_number(place):
    a, options = place.put(WRIGHT), {"check": True, **place.options}
    with warns() as caught:
        crout.rcond(a, **options)
    assert caught[0].filename == __file__
    assert_growth(place, crout.rcond_ex(a, **options)[1])


def test_the_determinant_of_kept_factors(place):
    # Refinement can still mend a solve with these factors, so they get no verdict themselves.
    kept, _ = crout.factor_ex(place.put(WRIGHT), check=True, **place.options)
    for measure in (kept.det, kept.slogdet):
        with warns():
            measure()


def test_other_bad_members_of_a_batch_do_not_hide_it(place):
    identity, options = np.eye(128, dtype=np.float32), {"check": True, **place.options}
    a = place.put(np.stack([identity * np.nan, identity * 0, WRIGHT, identity]))
    with warns(r"matrix \[2\] of the batch"):
        values = place.get(crout.rcond(a, **options))
    np.testing.assert_array_equal(values[[0, 1, 3]], [np.nan, 0, 1])
    assert_growth(place, crout.rcond_ex(a, **options)[1], np.array([False, False, True, False]))


def test_growth_and_near_singularity_each_get_their_warning(place):
    with pytest.warns(crout.LinAlgWarning) as caught:
        crout.factor(place.put([scipy.linalg.hilbert(200), HOPELESS]), check=True, **place.options)
    growth, singular = (str(warning.message) for warning in caught)
    assert "growth in the factors of matrix [1]" in growth
    assert "matrix [0] of the batch is singular to working precision" in singular

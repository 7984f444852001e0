"""QR, least squares and the pseudo-inverse, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from places import Maker, assert_matches

import crout
from crout import Verdict

FULL, SHORT, RIGHT = [[1.0, 0], [1, 1], [1, 2]], [[1.0, 2], [2, 4], [3, 6]], [1.0, 2, 4]


def full_rank(make):
    rows, cols = make.size(), make.size()
    a = make.array(*make.batch_shape(), rows, cols)
    return a / max(rows, cols, 1) + 3 * np.eye(rows, cols, dtype=a.dtype)


@given(st.data(), st.sampled_from(["reduced", "complete", "r", "raw"]))
def test_qr(place, data, mode):
    make = Maker(data, place)
    a = full_rank(make)
    expected = np.linalg.qr(a, mode)
    for found in (crout.qr(make.put(a), mode, **place.options), crout.qr_ex(make.put(a), mode, **place.options)[0]):
        for ours, numpys in [(found, expected)] if mode == "r" else zip(found, expected, strict=True):
            assert_matches(place.get(ours), numpys)


@given(st.data())
def test_lstsq_and_pinv(place, data):
    make = Maker(data, place)
    a = full_rank(make)
    b = make.right_hand_sides(a.shape[-2])
    inverse = np.linalg.pinv(a.astype(np.result_type(a, b)))
    assert_matches(place.get(crout.pinv(make.put(a), **place.options)), np.linalg.pinv(a))
    found = crout.lstsq(make.put(a), make.put(b), **place.options)
    for x in (found.x, crout.lstsq_ex(make.put(a), make.put(b), **place.options)[0]):
        assert_matches(place.get(x), inverse @ b, ulps=2000)


@pytest.mark.parametrize("a", [FULL, SHORT, np.transpose([*FULL, [5, 1]])[[0, 1, 1]]])
@pytest.mark.parametrize("b", [RIGHT, np.transpose([RIGHT, [3, 1, 1]])])
def test_every_result_of_numpys_lstsq(place, a, b):
    x, residuals, rank, singular_values = crout.lstsq(place.put(a), place.put(b), **place.options)
    expected = np.linalg.lstsq(a, b)
    assert_matches(place.get(x), expected[0])
    assert_matches(place.get(residuals), expected[1])
    assert (place.get(rank), singular_values) == (expected[2], None)


def test_a_short_rank_is_a_result_only_under_checking(place):
    a, b = place.put([FULL, SHORT]), place.put(RIGHT)
    x, report = crout.lstsq_ex(a, b, check=True, **place.options)
    assert place.get(report.verdict).tolist() == [Verdict.OK, Verdict.RANK_DEFICIENT]
    assert place.get(report.rank).tolist() == [2, 1]
    assert place.get(report.residual_norm)[1] == pytest.approx(np.linalg.norm(SHORT @ place.get(x)[1] - RIGHT))

    x, report = crout.pinv_ex(a, check=False, **place.options)
    assert place.get(report.rank).tolist() == [2, -1]
    assert np.isnan(place.get(x)).all(axis=(1, 2)).tolist() == [False, True]
    for call in (crout.pinv, lambda a, **options: crout.lstsq(a, b, **options)):
        with pytest.raises(crout.RankDeficientError, match=r"matrix \[1\] of the batch is rank deficient"):
            call(a, check=False, **place.options)


def test_a_given_rcond_applies_to_the_matrix_as_it_is(place):
    a = place.put(np.diag([1, 1e-20]))
    assert_matches(place.get(crout.pinv(a, **place.options)), np.diag([1, 1e20]))
    assert_matches(place.get(crout.pinv(a, rtol=1e-9, **place.options)), np.diag([1.0, 0]))
    assert place.get(crout.lstsq(a, a, 1e-9, **place.options).rank) == 1


def test_kept_factors(place):
    with crout.factor_qr(place.put(FULL), **place.options) as kept:
        assert kept.shape == (3, 2)
        assert_matches(place.get(kept.solve(place.put(RIGHT))), np.linalg.pinv(FULL) @ RIGHT)
        assert_matches(place.get(kept.solve(place.put(RIGHT[:2]), "T")), np.linalg.pinv(FULL).T @ RIGHT[:2])
        with pytest.raises(ValueError, match="square"):
            kept.inv()
    kept, report = crout.factor_qr_ex(place.put(FULL[1:]), **place.options)
    assert place.get(report.ok)
    assert place.get(kept.det()) == pytest.approx(1)


def test_bad_input_is_refused():
    for call in (crout.qr, crout.pinv, lambda a: crout.lstsq(a, RIGHT)):
        with pytest.raises(crout.NotFiniteError):
            call([[1.0], [np.nan], [2]])
    with pytest.raises(ValueError, match="mode is 'thin'"):
        crout.qr(FULL, "thin")
    with pytest.raises(ValueError, match="rows"):
        crout.lstsq(FULL, [1, 2])
    with pytest.raises(ValueError, match="give one"):
        crout.pinv(FULL, 0.1, rtol=0.1)
    with pytest.raises(np.linalg.LinAlgError, match="must be square; lstsq"):
        crout.solve(FULL, RIGHT)

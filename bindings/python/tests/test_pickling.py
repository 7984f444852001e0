"""Pickled factors."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from places import assert_matches

import crout

# Written by the first release of the format, and never to be written again.
RELEASED = Path(__file__).parents[3] / "tests/released/factors_1.pickle"
MAKERS = {
    "lu": crout.factor_ex,
    "cholesky": lambda a, **options: crout.factor_ex(a, assume_a="pos", **options),
    "qr": crout.factor_qr_ex,
    "tall qr": lambda a, **options: crout.factor_qr_ex(a[..., 1:], **options),
}


def matrices(order, dtype):
    """The last member is singular."""
    root = np.random.default_rng(order).normal(size=(2, 2, order, 2 * order)).astype(dtype)
    a = root @ root.mT
    a[-1, -1, -1] = a[-1, -1, :, -1] = 0
    return a


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize(("order", "dtype"), [(3, np.float32), (40, np.complex128)])
@pytest.mark.parametrize("name", MAKERS)
def test_a_copy_gives_the_same_results_and_verdicts(place, name, order, dtype, check):
    factors, _ = MAKERS[name](place.put(matrices(order, dtype)), check=check, **place.options)
    b = place.put(np.ones(order, dtype))
    x, report = factors.solve_ex(b)
    assert place.get(report.ok).tolist() == [[True, True], [True, False]]
    for other in (pickle.loads(pickle.dumps(factors)), copy.deepcopy(factors)):
        y, other_report = other.solve_ex(b)
        assert (type(other), other.shape) == (crout.Factors, factors.shape)
        assert_matches(place.get(y)[0], place.get(x)[0])
        assert np.isnan(place.get(y)[1, 1]).all()
        assert place.get(other_report.verdict).tolist() == place.get(report.verdict).tolist()
        np.testing.assert_allclose(place.get(other_report.rcond), place.get(report.rcond), 1e-3)


def test_the_released_format_opens():
    a = np.array([[4.0, 2], [2, 10]])
    stored = pickle.loads(RELEASED.read_bytes())
    assert len(stored) == 6
    for factors in stored:
        assert_matches(factors.solve([8, 22]), np.array([1.0, 2]))
        assert_matches(factors.inv(), np.linalg.inv(a))


def with_state(**changes):
    factors = object.__new__(crout.Factors)
    factors.__setstate__(crout.factor([[1, 2], [4, 1]]).__getstate__() | changes)
    return factors


def test_factors_from_a_missing_gpu_or_library_open_on_the_host():
    for changes in [{"gpu": 63, "library": "cupy", "options": {"device": "cuda:63"}}, {"library": "not_installed"}]:
        assert_matches(with_state(**changes).solve([5, 6]), np.array([1.0, 2]))


def test_a_newer_format_and_closed_factors_are_refused():
    with pytest.raises(pickle.UnpicklingError, match=r"version 2 of their format.*upgrade crout"):
        with_state(version=2)
    with crout.factor(np.eye(2)) as factors:
        pass
    with pytest.raises(ValueError, match="closed"):
        pickle.dumps(factors)


def test_factors_with_gradients_become_plain_ones():
    torch = pytest.importorskip("torch")
    plain = pickle.loads(pickle.dumps(crout.factor(2 * torch.eye(2, requires_grad=True))))
    assert (type(plain), plain.det().item(), plain.det().requires_grad) == (crout.Factors, 4, False)

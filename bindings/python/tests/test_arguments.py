"""Awkward and wrong arguments."""

import collections

import numpy as np
import pytest

import crout

A, X, B = np.array([[1.0, 2], [2, 1]]), [2, 3], np.array([8.0, 7])
MASKED = np.ma.masked_equal(A, 1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: crout.solve(A, np.ones(3)), ValueError, "B has 3 rows, but A is 2 x 2"),
        (lambda: crout.solve(np.ones((0, 2, 2)), np.ones(3)), ValueError, "B has 3 rows"),
        (lambda: crout.solve(np.ones((2, 3)), B), np.linalg.LinAlgError, "A is 2 x 3, but must be square"),
        (lambda: crout.inv(B), np.linalg.LinAlgError, "at least 2 dimensions"),
        (lambda: crout.solve(A, 1.0), ValueError, r"B has shape \(\)"),
        (lambda: crout.solve([A] * 2, [A] * 3), ValueError, "doesn't broadcast"),
        (lambda: crout.matmul(A, np.ones(3)), ValueError, "B needs a row for each"),
        (lambda: crout.add(A, np.ones(3)), ValueError, "broadcast"),
        (lambda: crout.inv([[1, 2], [3]]), ValueError, "inhomogeneous"),
        (lambda: crout.inv(None), TypeError, "type object"),
        (lambda: crout.inv([["1"]]), TypeError, "type str"),
        (lambda: crout.inv(A.astype(np.longdouble)), TypeError, "convert it to"),
        (lambda: crout.inv(MASKED), TypeError, "masked"),
        (lambda: crout.add(A, A, beta=np.ma.masked), TypeError, "masked"),
        (lambda: crout.inv(A, device="tpu"), ValueError, "device is 'tpu'"),
        (lambda: crout.inv(A, device=-1), ValueError, "device is -1"),
        (lambda: crout.inv(A, device="cuda:99"), crout.DeviceError, "there is no GPU 99"),
        (lambda: crout.inv(A, gpu_memory=0), ValueError, "gpu_memory is 0"),
        (lambda: crout.inv(A, chek=True), TypeError, "'chek'; the options are device, check"),
        (lambda: crout.norm(A, 2), ValueError, "ord is 2"),
        (lambda: crout.solve_triangular(A, B, "H"), ValueError, "trans is 'H'"),
        (lambda: crout.lu_solve((A, [0.0, 1.0]), B), TypeError, "must be signed integers"),
        (lambda: crout.lu_solve((A, [0]), B), ValueError, "row or column of 2"),
        (lambda: crout.factor(A).solve(B * 1j), TypeError, "factors are real"),
        (lambda: crout.factor([A] * 2).solve(np.ones((3, 2, 2, 1))), ValueError, "more matrices than the factors"),
        (lambda: crout.det(np.broadcast_to(1.0, (2**24, 2**24)), device="cpu"), MemoryError, "memory"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()
    np.testing.assert_allclose(crout.solve(A, B), X)


def field_of_records(dtype, padding):
    records = np.zeros((2, 2), [("padding", padding), ("entry", dtype)])
    records["entry"] = A
    return records["entry"]


@pytest.mark.parametrize(
    "a",
    [
        A.astype(">f8"),
        field_of_records("f8", "u1"),
        field_of_records("c16", "f8"),
        np.frombuffer(A.tobytes()).reshape(2, 2),
        np.lib.stride_tricks.sliding_window_view(np.array([1.0, 2, 1]), 2),
        A.view(np.matrix),
        memoryview(A),
        ((1, 2), (2, 1)),
        list(np.ma.masked_equal(A, 9)),
        [[np.float32(1), np.int8(2)], range(2, 0, -1)],
    ],
    ids=[
        "swapped", "misaligned", "odd stride", "read-only", "overlapping", "np.matrix", "memoryview", "tuples",
        "nothing masked", "scalars and a range",
    ],
)  # fmt: skip
def test_whatever_numpy_takes(a):
    np.testing.assert_allclose(crout.solve(a, B), X)


class ReadsAsMasked:
    def __array__(self, dtype=None, copy=None):
        return MASKED


@pytest.mark.parametrize(
    "a",
    [
        [MASKED, MASKED],
        list(MASKED),
        ([A, A], (A, MASKED)),
        [[1, np.ma.masked], [2, 1]],
        np.ma.masked,
        collections.deque([[MASKED]]),
        [collections.UserList([MASKED])],
        ReadsAsMasked(),
        [ReadsAsMasked()],
    ],
    ids=["list", "rows", "nested", "entry", "constant", "deque", "user list", "__array__", "__array__ in a list"],
)
def test_masks_are_never_dropped(a):
    with pytest.raises(TypeError, match="masked"):
        crout.add(a, 1)


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless += [endless, endless]
    with pytest.raises(ValueError, match="nested too deeply"):
        crout.inv(endless)


def test_closed_factors_are_refused():
    with crout.factor(A) as factors:
        np.testing.assert_allclose(factors.solve(B), X)
    with pytest.raises(ValueError, match="closed"):
        factors.solve(B)


def test_factors_outlive_their_matrix():
    a = A.copy()
    factors = crout.factor(a)
    a[:] = 0
    np.testing.assert_allclose(factors.solve(B), X)


def test_an_operand_with_factor_zero_is_not_read():
    np.testing.assert_array_equal(crout.add(A, np.nan, beta=0), A)


def test_mixed_precision_is_reported():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(600, 600)), random.normal(size=600)
    x, report = crout.solve_ex(a, b, mixed=True, device="cpu")
    assert report.mixed
    np.testing.assert_allclose(a @ x, b, atol=1e-10)
    assert not crout.solve_ex(a, b, device="cpu")[1].mixed


def test_devices():
    cpu, *gpus = crout.devices()
    assert cpu.device == "cpu"
    assert len(gpus) <= crout.gpu_count()
    assert bool(gpus) == bool(crout.gpu_count())
    for each in (cpu, *gpus):
        np.testing.assert_allclose(crout.solve(A, B, device=each.device), X)
        crout.trim()


def test_devices_skips_a_gpu_that_cannot_be_described(monkeypatch):
    usable, count = crout.devices(), crout.gpu_count()
    monkeypatch.setattr(crout._native, "gpu_count", lambda: count + 2)
    assert crout.devices() == usable


def test_cuda_is_the_current_device_of_each_call(monkeypatch):
    for current in (98, 99):
        monkeypatch.setattr(crout._native, "default_gpu", lambda current=current: current)
        with pytest.raises(crout.DeviceError, match=f"there is no GPU {current}"):
            crout.inv(A, device="cuda")

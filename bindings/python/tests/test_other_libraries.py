"""Arrays that crout knows only through DLPack or the CUDA array interface."""

import pickle

import numpy as np
import pytest
from places import Place, assert_matches

import crout
from crout._foreign import FOREIGN

RANDOM = np.random.default_rng(0)
A, B = RANDOM.normal(size=(2, 3, 5, 5)) + 5 * np.eye(5), RANDOM.normal(size=(3, 5, 2))


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OnlyInterface:
    def __init__(self, array, **changes):
        self.owner, self.__cuda_array_interface__ = array, array.__cuda_array_interface__ | changes


def uploaded(array):
    Place("numpy_cuda")
    like = crout.DeviceArray((0,), array.dtype, 0, 0, (1,), None)
    return FOREIGN.adopt(array, FOREIGN.dtypes.index(array.dtype), like)


@pytest.fixture(params=[OnlyDlpack, OnlyInterface])
def put(request):
    return lambda array: request.param(uploaded(np.asarray(array)))


def get(result):
    assert isinstance(result, crout.DeviceArray)
    assert result.__dlpack_device__() == (2, 0)
    return np.asarray(result)


def test_host_arrays_with_only_dlpack():
    assert_matches(crout.inv(OnlyDlpack(A)), np.linalg.inv(A))


def test_results_stay_on_the_gpu(put):
    assert_matches(get(crout.solve(put(A), put(B))), np.linalg.solve(A, B))
    assert_matches(get(crout.solve(put(A.astype("f")), B)), np.linalg.solve(A.astype("f"), B))
    assert_matches(get(crout.add(put(A), put(np.arange(5, dtype="i")), beta=1j)), A + 1j * np.arange(5))
    assert_matches(get(crout.slogdet(put(A)).logabsdet), np.linalg.slogdet(A).logabsdet)
    assert_matches(get(crout.lu_solve(crout.lu_factor(put(A)), put(B))), np.linalg.solve(A, B))
    found, expected = crout.lstsq(put(B[0]), put(A[0, 0])), np.linalg.lstsq(B[0], A[0, 0])
    assert_matches(get(found.x), expected[0])
    assert_matches(get(found.residuals), expected[1])


def test_kept_factors(put):
    factors = crout.factor(put(A))
    assert_matches(get(factors.solve(put(B))), np.linalg.solve(A, B))
    assert_matches(get(factors.det()), np.linalg.det(A))
    assert_matches(pickle.loads(pickle.dumps(factors)).inv(), np.linalg.inv(A))


def test_calls_are_checked_with_reports_on_the_host(put):
    with pytest.warns(crout.LinAlgWarning):
        crout.inv(put(1 / (np.arange(14)[:, None] + np.arange(1, 15))))
    assert crout.inv_ex(put([np.eye(2), np.ones((2, 2))]))[1].pivot.tolist() == [-1, 1]


def test_strides_streams_masks_and_out_in_the_interface():
    a, out = uploaded(A[0, 0].copy()), uploaded(np.zeros((5, 5)))
    assert_matches(get(crout.inv(OnlyInterface(a, strides=(8, 40), stream=2))), np.linalg.inv(A[0, 0].T))
    crout.inv(OnlyInterface(a, strides=None), out=OnlyInterface(out))
    assert_matches(get(out), np.linalg.inv(A[0, 0]))
    assert_matches(get(crout.inv(OnlyInterface(uploaded(np.diag([2, 4]))))), np.diag([0.5, 0.25]))
    with pytest.raises(TypeError, match="mask"):
        crout.inv(OnlyInterface(a, mask=a))
    with pytest.raises(TypeError, match="needs the type"):
        crout.inv(OnlyInterface(a, typestr="<f2"))


def test_cupy_and_pytorch_take_the_results(put):
    cupy, torch = Place("cupy_cuda").module, Place("torch_cuda").module
    x = crout.inv(type(put(A))(cupy.asarray(A)))
    for taken in (cupy.asarray(x).get(), cupy.from_dlpack(x).get(), torch.from_dlpack(x).cpu().numpy()):
        assert_matches(taken, np.linalg.inv(A))


def test_numba():
    Place("numpy_cuda")
    cuda = pytest.importorskip("numba.cuda")
    x = crout.solve(cuda.to_device(A, stream=cuda.stream()), cuda.to_device(B.astype(int)))
    assert_matches(x.copy_to_host(), np.linalg.solve(A, B.astype(int)))

"""The kinds of array and the devices that every test runs on, and arrays of awkward shapes and layouts."""

import dataclasses
import importlib.util

import numpy as np
import pytest
from hypothesis import strategies as st

import crout

PLACES = ["numpy_cpu", "numpy_cuda", "torch_cpu", "torch_cuda", "cupy_cuda"]
FLOAT_TYPES = [np.float32, np.float64, np.complex64, np.complex128]


class Place:
    def __init__(self, name):
        self.library, self.device = name.split("_")
        if self.device == "cuda" and crout.gpu_count() == 0:
            pytest.skip("needs a GPU")
        if importlib.util.find_spec(self.library) is None:
            pytest.skip(f"needs {self.library}")
        self.module = importlib.import_module(self.library)
        self.options = {"device": self.device} if self.library == "numpy" else {}

    def put(self, array):
        array = np.array(array, order="C")
        if self.library == "torch":
            return self.module.from_numpy(array).to(self.device)
        return self.module.asarray(array)

    def get(self, result):
        """Also checks that the result is of this kind, on this device."""
        if self.library == "numpy":
            assert isinstance(result, np.generic) or (isinstance(result, np.ndarray) and result.ndim > 0)
            return np.asarray(result)
        if self.library == "torch":
            assert result.device.type == self.device
            return result.cpu().numpy()
        assert isinstance(result, self.module.ndarray)
        return result.get()

    def lay_out(self, array, layout):
        """Returns the same entries with other strides."""
        if layout == "transposed" and array.ndim >= 2:
            return self.put(array.swapaxes(-1, -2)).swapaxes(-1, -2)
        if layout == "batch last" and array.ndim >= 3:
            return self.put(array.swapaxes(0, -1)).swapaxes(0, -1)
        if layout == "gaps" and array.ndim >= 1:
            return self.put(np.stack([np.full_like(array, 77), array], axis=-1))[..., 1]
        if layout == "reversed" and array.ndim >= 1 and self.library != "torch":
            return self.put(np.flip(array))[(slice(None, None, -1),) * array.ndim]
        return self.put(array)


@dataclasses.dataclass
class Maker:
    """Draws arrays for one example."""

    data: st.DataObject
    place: Place

    def __post_init__(self):
        self.random = np.random.default_rng(self.draw(st.integers(0, 2**32)))
        self.batch = self.draw(st.lists(st.sampled_from([2, 3, 1, 4, 0]), max_size=3))

    def draw(self, strategy):
        return self.data.draw(strategy)

    def size(self):
        return self.draw(st.integers(0, 9) | st.sampled_from([16, 33, 70]))

    def batch_shape(self):
        """Any two of these broadcast."""
        kept = self.batch[self.draw(st.integers(0, len(self.batch))) :]
        return tuple(self.draw(st.sampled_from([size, size, 1])) for size in kept)

    def array(self, *shape):
        dtype = self.draw(st.sampled_from(FLOAT_TYPES))
        real, imaginary = self.random.uniform(-1, 1, (2, *shape))
        return np.asarray(real + 1j * imaginary if np.dtype(dtype).kind == "c" else real, dtype)

    def well_conditioned(self, order, shuffled=True):
        a = self.array(*self.batch_shape(), order, order)
        a = a / max(order, 1) + 3 * np.eye(order, dtype=a.dtype)
        return a[..., self.random.permutation(order), :] if shuffled else a

    def right_hand_sides(self, order):
        return self.array(order) if self.draw(st.booleans()) else self.array(*self.batch_shape(), order, self.size())

    def put(self, array):
        layouts = st.sampled_from(["packed", "transposed", "batch last", "gaps", "reversed"])
        return self.place.lay_out(array, self.draw(layouts))


def assert_matches(found, expected, ulps=200):
    """The same shape and type, and entries that differ by a few roundings of the largest."""
    expected = np.asarray(expected)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    tolerance = ulps * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance, equal_nan=False)

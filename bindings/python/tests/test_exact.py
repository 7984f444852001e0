"""Exact determinants, against SymPy's."""

import fractions
import math

import numpy as np
import pytest
import scipy.linalg
import sympy

import crout


def reference(a):
    rows = [[int(entry) for entry in row] for row in np.asarray(a)]
    return int(sympy.Matrix(rows).to_DM().det())


def unimodular(random, n):
    lower, upper = (np.tril(random.integers(-3, 4, (n, n)), -1) + np.eye(n, dtype=int) for _ in range(2))
    return (lower @ upper.T)[random.permutation(n)]


def singular(random, n):
    return random.integers(-99, 99, (n, n - 1)) @ random.integers(-99, 99, (n - 1, n))


def divided_by_first_primes(random, n):
    """Up to order 125, the primes are those just below 2^24."""
    odd = range(2**24 - 1, 2**23, -2)
    primes = (p for p in odd if all(p % divisor for divisor in range(3, math.isqrt(p) + 1, 2)))
    return unimodular(random, n) * np.array([next(primes) for _ in range(n)])


FAMILIES = {
    "digits": lambda random, n: random.integers(0, 10, (n, n)),
    "64 bits": lambda random, n: random.integers(-(2**63), 2**63 - 1, (n, n)),
    "singular": singular,
    "unimodular": unimodular,
    "hadamard": lambda random, n: scipy.linalg.hadamard(1 << (n - 1).bit_length()),
    "divided by the first primes": divided_by_first_primes,
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("n", [2, 9, 30, 67])
def test_families(place, family, n):
    a = FAMILIES[family](np.random.default_rng(n), n)
    found = crout.det_exact(place.put(a), **place.options)
    assert type(found) is int
    assert found == reference(a)


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint8", "int32", "int64", "uint64", "float16", "float32", "float64"]
)
@pytest.mark.parametrize("layout", ["packed", "transposed", "batch last", "gaps", "reversed"])
def test_batches_of_any_type_and_layout(place, dtype, layout):
    a = np.random.default_rng(1).integers(0, 10, (2, 3, 12, 12)).astype(dtype)
    found = crout.det_exact(place.lay_out(a, layout), **place.options)
    assert found.dtype == object
    assert found.tolist() == [[reference(member) for member in row] for row in a]


def test_empty_matrices_and_batches(place):
    assert crout.det_exact(place.put(np.zeros((0, 0))), **place.options) == 1
    assert crout.det_exact(place.put(np.zeros((0, 3, 3), int)), **place.options).shape == (0,)


def test_lists_keep_every_digit():
    assert crout.det_exact([[2**53 + 1, 1.0], [2**53, 1]]) == 1
    assert crout.det_exact(np.array([[fractions.Fraction(6, 2), 1], [2**62 + 1, 1]], dtype=object)) == 2 - 2**62
    assert crout.det_exact(np.array([[2**62 + 1]], dtype=">i8")) == 2**62 + 1


@pytest.mark.parametrize(
    "entry", [4.5, math.nan, math.inf, 2**63, -(2**63) - 1, 10**30, fractions.Fraction(1, 2), None]
)
def test_a_bad_entry_is_named(entry):
    with pytest.raises(ValueError, match=r"row 1, column 0.*integer"):
        crout.det_exact([[1, 2], [entry, 4]])


def test_bad_arrays_are_refused(place):
    with pytest.raises(ValueError, match=r"member 1 of A has 0.5 in row 0, column 1"):
        crout.det_exact(place.put([[[1, 2], [3, 4]], [[1, 0.5], [3, 4]]]), **place.options)
    with pytest.raises(ValueError, match="row 0, column 0"):
        crout.det_exact(place.put(np.array([[2**63]], np.uint64)), **place.options)
    with pytest.raises(TypeError, match="needs integers"):
        crout.det_exact(place.put(np.eye(2, dtype=complex)), **place.options)
    with pytest.raises(np.linalg.LinAlgError, match="square"):
        crout.det_exact(place.put(np.ones((2, 3), int)), **place.options)

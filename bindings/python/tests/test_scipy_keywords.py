"""SciPy's keywords, and `out`."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg
from places import assert_matches

import crout

STRUCTURES = ["gen", "banded", "pos", "sym", "her", "diagonal", "tridiagonal", "upper triangular", "lower triangular"]
RANDOM = np.random.default_rng(0)
A = RANDOM.normal(size=(2, 5, 5)) + 1j * RANDOM.normal(size=(2, 5, 5)) * (1 - np.eye(5)) + 9 * np.eye(5)
B = RANDOM.normal(size=(2, 5, 3))


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("assume_a", STRUCTURES)
def test_structures_read_what_scipy_reads(place, assume_a, lower):
    keywords = {"assume_a": assume_a, "lower": lower}
    x, inverse = (scipy.linalg.solve(A, b, **keywords) for b in (B, np.eye(5)))
    given, options = place.put(A), keywords | place.options
    assert_matches(place.get(crout.solve(given, place.put(B), **options)), x)
    assert_matches(place.get(crout.solve(given, place.put(B), transposed=True, **options)), inverse.mT @ B)
    assert_matches(place.get(crout.inv(given, **options)), inverse)
    assert_matches(place.get(crout.det(given, **options)), 1 / np.linalg.det(inverse))
    assert_matches(place.get(crout.factor(given, **options).solve(place.put(B))), x)


def test_an_unknown_structure_is_refused():
    with pytest.raises(ValueError, match="'zxcv', which is not a recognized matrix structure"):
        crout.solve(A, B, assume_a="zxcv")


def test_check_finite(place):
    unread, read = (place.put([[2, np.nan], [1, 2]]) for _ in range(2))
    for _ in range(2):
        assert place.get(crout.solve_triangular(unread, place.put([2.0, 3]), lower=True)).tolist() == [1, 1]
        crout.det(place.put(np.eye(2)), check_finite=True, **place.options)
        with pytest.raises(ValueError, match="must not contain infs or NaNs"):
            crout.det(unread, check_finite=True, **place.options)
        with pytest.raises(crout.NotFiniteError):
            crout.inv(read, **place.options)
        assert np.isnan(place.get(crout.inv(read, check_finite=False, **place.options))).all()


@pytest.mark.parametrize("order", ["C", "F"])
def test_overwriting_takes_fortran_ordered_arrays_as_in_scipy(order):
    a, b = A[0].real, B[0]
    for function, operands, keyword in [
        (crout.solve, (a, b), "overwrite_b"),
        (crout.solve_triangular, (a, b), "overwrite_b"),
        (crout.inv, (a,), "overwrite_a"),
        (crout.cholesky, (a,), "overwrite_a"),
        (lambda a, **options: crout.lu_factor(a, **options)[0], (a,), "overwrite_a"),
    ]:
        expected, given = function(*operands), [operand.copy(order) for operand in operands]
        found = function(*given, **{keyword: True})
        assert_matches(found, expected)
        assert found is given[-1] if order == "F" else np.array_equal(given[-1], operands[-1])
    shared = a.copy("F")
    assert_matches(crout.solve(shared, shared[:, :2], overwrite_b=True), np.eye(5, 2))


def test_out_takes_any_strides_and_may_be_an_input(place):
    a, b = place.put(A.real), place.put(B)
    for layout in ("packed", "transposed", "batch last", "gaps"):
        out = place.lay_out(np.zeros_like(B), layout)
        assert crout.solve(a, b, out=out, **place.options) is out
        assert_matches(place.get(out), np.linalg.solve(A.real, B))
    factors = place.put(np.zeros(A.shape)), place.put(np.zeros((2, 5), np.int32))
    assert crout.lu_factor(a, out=factors, **place.options)[1] is factors[1]
    crout.lu_solve(factors, b, out=b, **place.options)
    assert_matches(place.get(b), np.linalg.solve(A.real, B))


def test_a_batch_in_place_names_its_bad_member(place):
    a = place.put([[[2.0, 0], [0, 2]], [[1, 2], [2, 4]]])
    with pytest.raises(crout.SingularMatrixError, match=r"matrix \[1\]"):
        crout.inv(a, out=a, **place.options)
    assert place.get(a)[0].tolist() == [[0.5, 0], [0, 0.5]]


def test_a_bad_out_is_refused(place):
    a = place.put(np.eye(2))
    for out, error, message in [
        (place.put(np.eye(3)), ValueError, r"must have \(2, 2\)"),
        (place.put(np.eye(2, dtype="f")), TypeError, "must be float64"),
        ([[0, 0], [0, 0]], TypeError, "same kind"),
        ((place.put(np.eye(2)),) * 2, TypeError, "more arrays"),
        (a, ValueError, "overlap"),
    ]:
        with pytest.raises(error, match=message):
            crout.matmul(a, a, out=out, **place.options)
    with pytest.raises(ValueError, match="read-only"):
        crout.inv(np.eye(2), out=np.broadcast_to(np.eye(2), (2, 2)))


def test_warnings_are_scipys_where_it_is_installed():
    with pytest.warns(scipy.linalg.LinAlgWarning, match="singular to working precision"):
        crout.inv(scipy.linalg.hilbert(14))
    program = "import sys; sys.modules['scipy'] = None; import crout; print(crout.LinAlgWarning.__bases__)"
    assert "RuntimeWarning" in subprocess.check_output([sys.executable, "-c", program], text=True)


def test_importing_crout_imports_no_framework():
    program = "import sys, crout; crout.inv([[2]]); print({'torch', 'jax', 'cupy', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@pytest.mark.parametrize(("framework", "message"), [("torch", "PyTorch 2.9"), ("jax", "JAX 0.10")])
def test_an_old_framework_is_refused(framework, message):
    old = f"old = sys.modules[{framework!r}] = types.ModuleType({framework!r}); old.__version__ = '0.4.1'"
    program = f"import sys, types; {old}; import crout.{framework}"
    errors = subprocess.run([sys.executable, "-c", program], text=True, capture_output=True, check=False).stderr
    assert f"ImportError: crout.{framework} needs {message} or later, not 0.4.1" in errors

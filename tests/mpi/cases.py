"""usage: cases.py MPIRUN CROUT_MPI RANKS cpu|cuda [TEST]...

Runs crout-mpi on small files, with no threshold, so that ScaLAPACK's local products all reach crout.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
except ImportError:
    print("skipped: install python3-numpy")
    sys.exit(77)

MPIRUN, PROGRAM, RANKS, DEVICE = sys.argv[1], os.path.abspath(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
ENVIRONMENT = {
    "CROUT_LAPACK_THRESHOLD": "0",
    "OMP_NUM_THREADS": "1",
    # Open MPI: allow root and more ranks than cores, add no messages, start and end quickly.
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
}
FILE_BUFFER_BYTES = 48e6
OLD = b"the old output"
TYPES = np.float32, np.float64, np.complex64, np.complex128


def norm(a):
    return np.linalg.norm(a, 1)


def doubling(order):
    """Like Wilkinson's matrix, whose last column doubles at each step, but with no tie for a pivot."""
    a = np.eye(order) - np.tril(np.full((order, order), 1023 / 1024), -1)
    a[:, -1] = [1 + row % 7 / 10 for row in range(order)]
    return a


def wright(order):
    """The matrix of multiple shooting for Wright's two-point boundary-value problem. Its condition number is small."""
    a, step = np.eye(order), np.exp(-0.05) * np.array([[np.cosh(0.3), np.sinh(0.3)], [np.sinh(0.3), np.cosh(0.3)]])
    for row in range(2, order, 2):
        a[row : row + 2, row - 2 : row] = -step
    a[0, -2] = a[1, -1] = 1
    return a


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.output = self.folder / "x.npy"
        self.output.write_bytes(OLD)
        self.random = np.random.default_rng(RANKS)

    def matrix(self, *shape, dtype=np.float64, order="C"):
        re, im = self.random.uniform(-1, 1, (2, *shape))
        return np.array(re + 1j * im if np.dtype(dtype).kind == "c" else re, dtype, order=order)

    def launch(self, *words, before=(), **environment):
        """Arrays among the words are saved to files."""
        words = list(words)
        for i, word in enumerate(words):
            if isinstance(word, np.ndarray):
                words[i] = f"{'?ab'[i]}.npy"
                np.save(self.folder / words[i], word)
        command = [MPIRUN, "-n", str(RANKS), *before, PROGRAM, "--device", DEVICE, *words]
        environment = os.environ | ENVIRONMENT | environment
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120)
        self.assertEqual(list(self.folder.glob(".*")), [], "a draft is left")
        return done

    def succeed(self, *words, **environment):
        done = self.launch(*words, **environment)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def result(self, *words):
        self.assertEqual(self.succeed(*words, "-o", "x.npy").stderr, "")
        return np.load(self.output)

    def refuse(self, exit_code, pattern, *words, before=()):
        done = self.launch(*words, before=before)
        self.assertEqual((done.returncode, done.stdout), (exit_code, ""), done.stderr)
        (message,) = re.findall("crout.*", done.stderr)
        self.assertRegex(message, pattern)
        self.assertEqual(self.output.read_bytes(), OLD)

    def assert_solves(self, a, x, b):
        self.assertEqual((x.dtype, x.shape), (np.result_type(a, b), b.shape))
        self.assertLess(norm(a.astype(complex) @ x - b), 30 * norm(a) * norm(x) * np.finfo(x.dtype).eps / 2)

    def assert_product(self, a, b, c):
        exact = a.astype(complex) @ b
        self.assertEqual(c.shape, exact.shape)
        self.assertTrue((abs(c - exact) <= (len(b) + 16) * np.finfo(c.dtype).eps * (abs(a) @ abs(b))).all())


class Results(Case):
    def test_solve(self):
        for dtype, order, columns in zip(TYPES, "CFFC", [(), (70,), (1,), (3,)], strict=True):
            a, b = self.matrix(101, 101, dtype=dtype, order=order), self.matrix(101, *columns, dtype=dtype)
            self.assert_solves(a, self.result("solve", a, b), b)

    def test_mul(self):
        shapes = (75, 90, 61), (1000, 3, 1), (2, 700, 3), (1, 1, 1)
        for dtype, order, (m, k, n) in zip(TYPES, "FCCF", shapes, strict=True):
            a, b = self.matrix(m, k, dtype=dtype, order=order), self.matrix(k, n, dtype=dtype, order="F")
            c = self.result("mul", a, b, "--block", "7")
            self.assertEqual(c.dtype, dtype)
            self.assert_product(a, b, c)

    def test_det(self):
        for dtype in np.float64, np.complex64:
            a = self.matrix(83, 83, dtype=dtype)
            a[::3] *= 1e20
            done = self.succeed("det", a, "--log")
            sign, logarithm = done.stdout.split()
            self.assertEqual(done.stderr, "")
            wanted = np.linalg.slogdet(a.astype(complex))
            np.testing.assert_allclose([complex(sign), float(logarithm)], wanted, 1e-14, 1e4 * np.finfo(dtype).eps)
        self.assertEqual(self.succeed("det", np.diag([1e300] * 6)[::-1]).stdout, "-1e+1800\n")
        singular = self.succeed("det", np.ones((9, 9)))
        self.assertEqual((singular.stdout, singular.stderr), ("0\n", ""))

    def test_mixed_types(self):
        a, b = self.random.integers(-9, 9, (20, 20), np.int32), self.matrix(20, 2, dtype=np.complex64)
        self.assert_solves(a, self.result("solve", a, b), b)
        x = self.result("solve", np.array([[1, 2], [2, 1]]), np.array([8.0, 7.0]), "--type", "f32")
        self.assertEqual((x.dtype, x.tolist()), (np.float32, [2, 3]))

    def test_empty(self):
        self.assertEqual(self.result("solve", np.ones((0, 0)), np.ones((0, 2))).shape, (0, 2))
        self.assertEqual(self.result("mul", np.ones((2, 0)), np.ones((0, 1))).tolist(), [[0], [0]])
        self.assertEqual(self.succeed("det", np.ones((0, 0))).stdout, "1\n")

    def test_bad_scaling_is_not_singular(self):
        a, x = self.matrix(40, 40), self.matrix(40)
        rows, cols = 10.0 ** self.random.integers(-100, 100, (2, 40))
        cols = cols**0.1
        found = self.result("solve", rows[:, None] * a * cols, rows * (a @ x))
        np.testing.assert_allclose(found * cols, x, 0, 1e-9)

    def test_growth_alone_is_no_failure(self):
        a = doubling(50).round()
        a[:, -1] = 1
        np.testing.assert_array_equal(self.result("solve", a, np.ones(50)), np.eye(50)[-1])
        orthogonal = np.linalg.qr(self.matrix(300, 300))[0].astype(np.float32)
        self.assert_solves(orthogonal, self.result("solve", orthogonal, orthogonal[:, :2] + 1), orthogonal[:, :2] + 1)

    def test_many_right_sides_of_any_size(self):
        a, b = self.matrix(3, 3) + 3 * np.eye(3), self.matrix(3, 70001)
        b[:, [0, 40000, -2, -1]] *= [0, 1e-320, 1e-200, 1e307]
        np.testing.assert_allclose(self.result("solve", a, b), np.linalg.solve(a, b), 1e-8, 1e-322)

    def test_output_through_a_link_onto_an_input(self):
        a, b = self.matrix(5, 5), self.matrix(5, 5)
        self.output.unlink()
        self.output.symlink_to("b.npy")
        (self.folder / "b.npy").touch(0o600)
        self.assert_solves(a, self.result("solve", a, b), b)
        self.assertTrue(self.output.is_symlink() and self.output.stat().st_mode & 0o777 == 0o600)


class Work(Case):
    def test_every_rank_uses_crout(self):
        a = self.matrix(300, 300)
        for command in "solve", "mul":
            said = self.succeed(command, a, a + 1, "-o", "x.npy", CROUT_LAPACK_COUNTS="1").stderr
            counts = "gpu 0 cpu [1-9][0-9]*" if DEVICE == "cpu" else "gpu [1-9][0-9]* cpu 0"
            self.assertEqual(len(re.findall(f" dgemm_ +{counts} passed-on 0 given-back 0", said)), RANKS, said)
        self.assert_product(a, a + 1, np.load(self.output))

    def test_ranks_take_the_usable_gpus_in_turn(self):
        mock = Path(PROGRAM).with_name("libcrout_mock_gpus.so")
        for unusable, usable in (9, [0, 1, 2]), (0, [1, 2]), (1, [0, 2]):
            before = ["env", f"LD_PRELOAD={mock}", f"UNUSABLE_GPU={unusable}", "CROUT_LAPACK_DEVICE=cpu"]
            said = self.succeed("det", np.eye(2), "--device", "cuda", before=before).stderr
            chosen = sorted(map(int, re.findall(r"chose GPU (\d)", said)))
            self.assertEqual(chosen, sorted(usable[rank % len(usable)] for rank in range(RANKS)))

    def test_memory(self):
        def peak(*words):
            return 1e6 * int(re.search(r"(\d+) MB a rank", self.succeed(*words, "--verbose").stderr)[1])

        # A share is 4 of the program's buffers. With 4 ranks, all of A would not pass.
        n = int(2050 * RANKS**0.5)
        a, b = self.random.uniform(-1, 1, (n, n)), self.matrix(n, 1)
        constant = peak("det", a[:300, :300]) + FILE_BUFFER_BYTES
        self.assertLess(peak("solve", a, b, "-o", "x.npy") - constant, 2 * a.nbytes / RANKS)
        x = np.load(self.output)
        self.assertLess(norm(a @ x - b), n * norm(a) * norm(x) * 2.0**-53)


class Failures(Case):
    def test_singular(self):
        a, b = self.matrix(50, 50), self.matrix(50)
        a[:, 43] = 0
        self.refuse(1, "a.npy is singular: pivot 43,", "solve", a, b, "-o", "x.npy")
        hilbert = 1 / (1 + np.add.outer(np.arange(50), np.arange(50)))
        self.refuse(1, "singular to working precision", "solve", hilbert, b, "-o", "x.npy")
        self.assertIn("warning", self.succeed("solve", hilbert, b, "-o", "x.npy", "--force").stderr)
        self.assert_solves(hilbert, np.load(self.output), b)

    def test_singular_with_a_consistent_right_side(self):
        a = self.random.integers(-9, 10, (3, 40, 40)).astype(np.float32)
        a[:, -1] = a[:, 0] + a[:, 1]
        for singular in *a, np.array([[2, 7, 1], [3, 5, 8], [5, 12, 9]], np.float32):
            self.refuse(1, "singular", "solve", singular, singular.sum(1), "-o", "x.npy")

    def test_rcond_is_estimated_closely(self):
        for dtype in TYPES:
            a = self.matrix(60, 60, dtype=dtype)
            said = self.succeed("det", a, "--verbose").stderr
            ratio = float(said.split("rcond ")[1].split()[0]) * np.linalg.cond(a, 1).real
            self.assertTrue(0.98 < ratio < 3, (dtype, ratio))

    def test_pivot_growth(self):
        self.refuse(1, "growth", "solve", doubling(60), np.eye(60), "-o", "x.npy")
        self.refuse(
            1, "growth", "solve", (1 + 1j) * doubling(30).astype(np.complex64), np.eye(30, 1, -3, "f"), "-o", "x.npy"
        )
        for a in wright(128).astype(np.float32), wright(500), wright(700):
            self.refuse(1, "growth", "solve", a, self.matrix(len(a), dtype=a.dtype), "-o", "x.npy")
            self.assertIn("growth", self.succeed("det", a).stderr)
        self.assertRegex(
            self.succeed("solve", doubling(60), np.eye(60), "-o", "x.npy", "--force").stderr, "warn.*growth"
        )

    def test_not_finite(self):
        a, b = self.matrix(30, 30), self.matrix(30, 30)
        b[-1, -1] = np.nan
        self.refuse(1, "NaN", "solve", a, b, "-o", "x.npy")
        self.refuse(1, "NaN", "det", b)
        self.assertEqual(np.isnan(self.result("mul", a, b)).sum(), 30)

    def test_bad_files(self):
        a = self.matrix(4, 4)
        self.refuse(2, "none.npy: No such file", "solve", a, "none.npy", "-o", "x.npy")
        os.truncate(self.folder / "a.npy", 200)
        self.refuse(2, "a.npy: it is cut short", "det", "a.npy")
        self.refuse(2, "not a .npy file", "det", "x.npy")
        self.refuse(2, "byte order", "det", a.astype(a.dtype.newbyteorder()))
        self.refuse(2, "batch", "det", a.reshape(4, 2, 2))

    def test_bad_requests(self):
        a = self.matrix(4, 4)
        self.refuse(2, "b.npy has 3 rows, but a.npy is 4 x 4", "mul", a, a[:3], "-o", "x.npy")
        self.refuse(2, "must be square", "det", a[:3])
        self.refuse(2, "imaginary", "det", a * 1j, "--type", "f64")
        self.refuse(2, "needs -o", "solve", a, a)
        self.refuse(2, "no option --fast", "det", a, "--fast")
        self.refuse(3, "GPU|CUDA|driver", "det", a, "--device", "cuda:999")

    def test_one_rank_alone_fails(self):
        if RANKS == 1:
            self.skipTest("there is no other rank")
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        move_last = f'[ "${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}" != {RANKS - 1} ] || cd elsewhere; exec "$@"'
        before = ["sh", "-c", move_last, "sh"]
        a = self.matrix(4, 4)
        self.refuse(2, f"on rank {RANKS - 1}, a.npy: No such file", "det", a, before=before)
        np.save(elsewhere / "a.npy", a[:3, :3])
        self.refuse(2, "not the file that rank 0 sees", "det", a, before=before)
        np.save(elsewhere / "a.npy", a)
        self.refuse(3, "must share its folder", "mul", a, "a.npy", "-o", "new.npy", before=before)

    def test_no_room(self):
        tall, wide = self.matrix(3000, 1), self.matrix(1, 3000)
        self.refuse(3, "can't write none/x.npy", "mul", wide, tall, "-o", "none/x.npy")
        self.refuse(
            3, "x.npy: File too large", "mul", tall, wide, "-o", "x.npy", before=["prlimit", "--fsize=30000000"]
        )
        self.refuse(2, "use more ranks", "mul", self.matrix(100000, 1), self.matrix(1, 100000), "-o", "x.npy")


unittest.main(argv=[sys.argv[0], *sys.argv[5:]])

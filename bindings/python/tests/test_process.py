"""Threads, signals, forks, the command and the BLAS."""

import importlib.metadata
import signal
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import crout


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120, check=True)


def test_threads_share_factors(place):
    random = np.random.default_rng(0)
    a, sides = random.normal(size=(60, 60)), random.normal(size=(32, 60))
    factors = crout.factor(place.put(a), **place.options)
    with ThreadPoolExecutor(4) as pool:
        solutions = list(pool.map(lambda b: place.get(factors.solve(place.put(b))), sides))
    np.testing.assert_allclose(np.array(solutions) @ a.T, sides, atol=1e-10)


def test_the_gil_is_released():
    a, go, ran = np.eye(500), threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    factors = crout.factor(a, device="cpu")
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the other thread runs only if this one gives way
    try:
        go.set()
        for _ in range(1000):
            if not ran:
                factors.inv()
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_signal_cancels_long_work_and_its_handler_cannot_reenter():
    a = np.ones((1500, 1500), np.float32)
    many = np.broadcast_to(a, (32, 1500, 1500))
    previous = signal.signal(signal.SIGALRM, lambda *_: crout.det(a))
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        with pytest.raises(RuntimeError, match="signal handler"):
            crout.matmul(many, a, device="cpu")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert crout.det([[2]]) == 2


def test_a_forked_child_works_on_the_cpu():
    code = """if True:
        import multiprocessing, numpy, crout
        def work(_):
            return crout.inv(2 * numpy.eye(400), device="cpu").trace()
        work(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(*pool.map(work, range(2)))"""
    assert python(code).stdout == "200.0 200.0\n"


def test_importing_is_light_and_quiet():
    code = "import sys, crout; kept = crout.factor([[1]]); print({'torch', 'cupy', 'scipy'} & set(sys.modules))"
    finished = python(code)
    assert (finished.stdout, finished.stderr) == ("set()\n", "")


def test_the_package_brings_its_blas():
    code = "import crout; crout.devices(); print(open('/proc/self/maps').read())"
    loaded = python(code).stdout
    assert "scipy_openblas32/lib" in loaded
    assert "libopenblas" not in loaded


@pytest.mark.parametrize(
    "command", [[Path(sysconfig.get_path("scripts")) / "crout"], [sys.executable, "-m", "crout"]], ids=["script", "-m"]
)
def test_the_command(command):
    solved = subprocess.run([*command, "solve", "1 2; 2 1", "8; 7"], capture_output=True, text=True)
    assert (solved.returncode, solved.stdout) == (0, "2\n3\n")
    assert subprocess.run([*command, "inv", "1 2; 2 4"], capture_output=True).returncode == 1


def test_the_version_is_the_librarys():
    assert crout.__version__ == importlib.metadata.version("crout")

"""Threads, signals, forks, the command and the BLAS."""

import contextlib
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
from places import Place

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


class Interrupted(Exception):
    pass


@contextlib.contextmanager
def interruption(is_due):
    """Sends signals without a pause, and expects their handler to end the block, which it does once `is_due(frame)`."""

    def handler(_, frame):
        if is_due(frame):
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise Interrupted

    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        with pytest.raises(Interrupted):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def is_inside_the_library(_):
    try:
        crout.trim()
    except RuntimeError:
        return True
    return False


def test_a_signal_ends_a_loop_of_short_calls():
    # No two of these dimensions have one stride, so each library call gets two matrices.
    a, b = np.ones((1000, 1, 2, 2, 2)), np.ones((1000, 1, 2, 2))
    with interruption(is_inside_the_library):
        crout.matmul(a, b, device="cpu")
    assert crout.det([[2]]) == 2


def test_a_signal_ends_the_determinants_of_kept_factors():
    factors = crout.factor(np.broadcast_to(2.0, (1 << 22, 1, 1)), device="cpu", check=False)
    with interruption(is_inside_the_library):
        factors.slogdet()


@pytest.mark.parametrize("library", ["numpy", "torch"])
@pytest.mark.parametrize("cause", ["type", "batch strides"])
def test_a_signal_ends_a_large_copy_between_its_chunks(library, cause):
    place = Place(f"{library}_cpu")
    small = place.put(np.ones((2, 1, 1024, 1024), np.int8 if cause == "type" else np.float64))
    large = place.module.broadcast_to(small, (2, 16, 1024, 1024))
    with interruption(lambda frame: frame.f_code.co_name == "copy_in_chunks"):
        crout.factor(large, device="cpu")


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_copies_in_chunks_are_whole(library):
    place = Place(f"{library}_cpu")
    a = np.random.default_rng(0).integers(1, 100, (3, 1001, 1501), np.int8)
    np.testing.assert_array_equal(place.get(crout.add(place.put(a).swapaxes(0, 2), 1)), a.T + 1)
    members = place.put(a.astype(float)).swapaxes(0, 1)[..., None, None]
    np.testing.assert_array_equal(place.get(crout.factor(members, check=False).det()), a.swapaxes(0, 1))


@pytest.mark.parametrize(
    "work",
    [
        "crout.inv([[2.0]], device=device)",
        "crout.inv(a, device=device)",
        "crout.matmul(np.broadcast_to(a, (40, 700, 700)), a, device=device)",
        "crout.gpu_count(), crout.devices(), crout.trim()",
    ],
    ids=["short", "long", "long batch", "devices"],
)
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_python_exits_while_daemon_threads_work(work, device):
    Place(f"numpy_{device}")
    code = f"""if True:
        import threading, time, numpy as np, crout
        a, device, started = np.eye(700), {device!r}, threading.Barrier(4)
        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)  # lets the threads ask for the GIL while Python exits
        def loop():
            started.wait()
            while True:
                {work}
        for _ in range(3):
            threading.Thread(target=loop, daemon=True).start()
        started.wait()
        time.sleep(0.1)
        time.slow_exit = SlowExit()"""
    assert python(code).stderr == ""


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

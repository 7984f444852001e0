"""The pickled state of kept factors. It holds LAPACK's forms in NumPy arrays, so it opens on any machine.

docs/python.md describes it. Any change needs a new version, beside code that still reads this one.
"""

import importlib
import importlib.util
import pickle
from typing import Any

from crout import _native
from crout._call import COLUMN, Call
from crout._frameworks import kind_of
from crout._kinds import INT32, NUMPY, Array
from crout._native import KeptFactors, Operation
from crout._options import CPU, DEVICE, Options, settings

VERSION = 1
# The values of crout_factorization, from 1.
_FACTORIZATIONS = ("lu", "cholesky", "qr")
_HOLDS_MATRIX = 4


def state_of(call: Call, member: tuple[int, ...], like: Array, options: Options) -> dict[str, Any]:
    """Runs a call that fetches the parts of its factors."""
    assert call.factors is not None
    factorization, holds_matrix = _FACTORIZATIONS[call.factors.factorization - 1], call.factors.holds_matrix
    count = 0 if holds_matrix or factorization == "cholesky" else min(member)
    packed, scalars = call.write(member), call.write((count,), COLUMN, INT32 if factorization == "lu" else None)
    call.run()
    kind = kind_of(type(like))  # type: ignore[arg-type]
    plain = {key: str(value) if key == "device" else value for key, value in options.items() if value is not None}
    return {
        "version": VERSION,
        "factorization": factorization,
        "holds_matrix": holds_matrix,
        "packed": packed,
        "scalars": scalars,
        "library": kind.module.__name__,
        "gpu": getattr(like, "_gpu", None) if kind is NUMPY else kind.gpu(like),
        "options": plain,
    }


def _placed(array: Array, library: str, gpu: int | None) -> Array:
    """Returns the array in the library and on the GPU that it came from, as far as this machine has them."""
    if library == "numpy" or importlib.util.find_spec(library) is None or (library == "cupy" and gpu is None):
        return array
    module = importlib.import_module(library)
    if library == "torch":
        return module.tensor(array, device="cpu" if gpu is None or not module.cuda.is_available() else f"cuda:{gpu}")
    with module.cuda.Device(gpu):
        return module.asarray(array)


def _has_gpu(device: int | None) -> bool:
    return device is not None and device != CPU and max(device, 0) < _native.gpu_count()


def call_from_state(state: dict[str, Any]) -> tuple[Call, tuple[int, ...], Options]:
    """Returns a call that has made the factors again, the shape of a member, and their options."""
    if state["version"] > VERSION:
        raise pickle.UnpicklingError(
            f"these factors were pickled in version {state['version']} of their format, but crout "
            f"{_native.version()} reads only up to version {VERSION}; upgrade crout"
        )
    options = state["options"].copy()
    gpu = state["gpu"] if _has_gpu(state["gpu"]) else None
    if options.get("device", "cpu") != "cpu" and not _has_gpu(settings(None, device=options["device"])[DEVICE]):
        del options["device"]
    if gpu is not None:
        options["device"] = gpu
    arrays = [_placed(state[part], state["library"], gpu) for part in ("packed", "scalars")]

    making = options | {"check": state["holds_matrix"], "check_finite": None}
    call = Call(Operation.FACTORS_FROM_PARTS, making, arrays[0])
    call.flags = _FACTORIZATIONS.index(state["factorization"]) + 1 + _HOLDS_MATRIX * state["holds_matrix"]
    call.factors = KeptFactors()
    member = call.read("the factors", arrays[0])
    call.read("their pivots or scalars", arrays[1], COLUMN, INT32 if state["factorization"] == "lu" else None)
    call.run(wait=True)
    return call, member, options

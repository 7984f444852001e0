"""The BLAS that is installed with the package, for large products on the CPU."""

import ctypes
import importlib.util
import os
import resource
from pathlib import Path


def path() -> Path | None:
    """Returns scipy-openblas32's library, or None if it is missing or CROUT_BLAS names another."""
    # Importing that package would make its symbols global, where they would replace those of SciPy's own copy.
    spec = None if os.environ.get("CROUT_BLAS") else importlib.util.find_spec("scipy_openblas32")
    if spec is None or spec.origin is None:
        return None
    return next(Path(spec.origin).parent.glob("lib/libscipy_openblas*.so"), None)


def preload() -> None:
    """Loads that library, so that libcrout finds it by name."""
    # Under these limits OpenBLAS may end the process, and libcrout calls no BLAS.
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    if all(limit == resource.RLIM_INFINITY for limit in limits) and (library := path()):
        ctypes.CDLL(str(library), os.RTLD_LOCAL)

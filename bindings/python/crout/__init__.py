"""Dense linear algebra on NVIDIA GPUs and the CPU, for NumPy, PyTorch, CuPy and JAX arrays.

The last two dimensions of an array are a matrix, and the others are a batch, which broadcasts as in NumPy. Every
operation takes the keywords of `Options`. Those whose names end in `_ex` return a `Report` instead of raising or
warning for a bad matrix, and don't wait for work on GPU arrays.
"""

import importlib
from typing import TYPE_CHECKING, Any

from numpy.linalg import LinAlgError

from crout import _blas, _native, _warning
from crout._arithmetic import add, gram, matmul
from crout._cholesky import (
    cho_factor,
    cho_factor_ex,
    cho_inv,
    cho_inv_ex,
    cho_solve,
    cho_solve_ex,
    cholesky,
    cholesky_ex,
)
from crout._devices import DeviceInfo, devices, gpu_count, trim
from crout._exact import det_exact
from crout._factors import Factors, factor, factor_ex, factor_qr, factor_qr_ex
from crout._foreign import DeviceArray
from crout._least_squares import LstsqResult, lstsq, lstsq_ex, pinv, pinv_ex
from crout._lu import lu_factor, lu_factor_ex, lu_solve, lu_solve_ex
from crout._measures import SlogdetResult, det, det_ex, norm, rcond, rcond_ex, slogdet, slogdet_ex
from crout._native import DeviceError
from crout._options import Options
from crout._qr import QRResult, qr, qr_ex
from crout._square import inv, inv_ex, solve, solve_ex
from crout._triangular import inv_triangular, inv_triangular_ex, solve_triangular, solve_triangular_ex
from crout._verdicts import (
    NotFiniteError,
    NotPositiveDefiniteError,
    RankDeficientError,
    Report,
    SingularMatrixError,
    Verdict,
)

__version__ = _native.version()
__all__ = [
    "DeviceArray", "DeviceError", "DeviceInfo", "Factors", "LinAlgError", "LinAlgWarning", "LstsqResult",
    "NotFiniteError", "NotPositiveDefiniteError", "Options", "QRResult", "RankDeficientError", "Report",
    "SingularMatrixError", "SlogdetResult", "Verdict", "add", "cho_factor", "cho_factor_ex", "cho_inv", "cho_inv_ex",
    "cho_solve", "cho_solve_ex", "cholesky", "cholesky_ex", "det", "det_ex", "det_exact", "devices", "factor",
    "factor_ex", "factor_qr", "factor_qr_ex", "gpu_count", "gram", "inv", "inv_ex", "inv_triangular",
    "inv_triangular_ex", "lstsq", "lstsq_ex", "lu_factor", "lu_factor_ex", "lu_solve", "lu_solve_ex", "matmul", "norm",
    "pinv", "pinv_ex", "qr", "qr_ex", "rcond", "rcond_ex", "slogdet", "slogdet_ex", "solve", "solve_ex",
    "solve_triangular", "solve_triangular_ex", "trim",
]  # fmt: skip

if TYPE_CHECKING:

    class LinAlgWarning(RuntimeWarning): ...

else:

    def __getattr__(name: str) -> Any:
        if name == "LinAlgWarning":
            return _warning.warning_class()
        if name in ("jax", "torch"):
            return importlib.import_module(f"crout.{name}")
        raise AttributeError(f"module 'crout' has no attribute {name!r}")


_blas.preload()

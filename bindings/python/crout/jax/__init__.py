"""crout inside JAX: under jit, grad and vmap, on a GPU or the CPU, without copies. docs/jax.md has the details.

As in jax.numpy, nothing is raised for a bad matrix. Its solution, inverse or factor is NaN.
"""

import jax

from crout._versions import require_version

require_version(jax, "crout.jax")

from crout.jax._least_squares import lstsq  # noqa: E402
from crout.jax._square import cholesky, inv, slogdet, solve, solve_triangular  # noqa: E402

__all__ = ["cholesky", "inv", "lstsq", "slogdet", "solve", "solve_triangular"]

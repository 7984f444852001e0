"""The oldest releases of the frameworks that crout can work inside."""

import re
from typing import Any

_OLDEST = {"torch": ("PyTorch", (2, 9)), "jax": ("JAX", (0, 10))}


def require_version(framework: Any, purpose: str) -> None:
    name, oldest = _OLDEST[framework.__name__]
    if tuple(map(int, re.findall(r"\d+", framework.__version__)[:2])) < oldest:
        raise ImportError(f"{purpose} needs {name} {oldest[0]}.{oldest[1]} or later, not {framework.__version__}")

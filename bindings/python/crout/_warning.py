"""crout.LinAlgWarning. It is made on first use, since importing its base from SciPy takes longer than crout does."""

import importlib
import importlib.util
import sys
import warnings

_DOC = "A matrix is singular to working precision, pivot growth has spoilt a result, or `lu_factor` met a zero pivot."
_classes: list[type[RuntimeWarning]] = []


def warning_class() -> type[RuntimeWarning]:
    if not _classes:
        has_scipy = importlib.util.find_spec("scipy") is not None
        base = importlib.import_module("scipy.linalg").LinAlgWarning if has_scipy else RuntimeWarning
        _classes.append(type("LinAlgWarning", (base,), {"__module__": "crout", "__doc__": _DOC}))
    return _classes[0]  # also if two threads have each made one


def warn(message: str) -> None:
    """Warns, naming the first line outside the package as the place."""
    level = 2
    while (sys._getframe(level - 1).f_globals.get("__package__") or "").partition(".")[0] == __package__:
        level += 1
    warnings.warn(message, warning_class(), stacklevel=level)

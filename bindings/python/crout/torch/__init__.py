"""crout behind torch.linalg, for programs that stay as they are. docs/pytorch.md has the details.

crout's own functions take tensors, with gradients, and need nothing from here.
"""

import collections
import warnings
from collections.abc import Callable
from typing import Any

import torch

from crout._versions import require_version

require_version(torch, "crout.torch")

from crout.torch._kernels import LINALG, PRODUCTS, Kernel  # noqa: E402

__all__ = ["Enabled", "calls", "disable", "enable", "is_enabled"]

calls: collections.Counter[str] = collections.Counter()
"""How often crout has taken each of PyTorch's operators, by its name in `torch.ops.aten`."""

_DEVICES = ("CPU", "CUDA") if torch.version.cuda else ("CPU",)
_choice: tuple[bool, bool] | None = None
_library: Any = None


def _with_fallback(name: str, kernel: Kernel, device: str, always: bool) -> Callable[..., Any]:
    original = torch.library.get_kernel(getattr(torch.ops.aten, name).default, device)

    def dispatch(keys: Any, *arguments: Any, **keywords: Any) -> Any:
        result = kernel(always, *arguments, **keywords)
        if result is None:
            return original.call_boxed(keys, *arguments, **keywords)
        calls[name] += 1
        return result

    return dispatch


def _switch(choice: tuple[bool, bool] | None) -> None:
    global _choice, _library
    if _library is not None:
        _library._destroy()
    _choice, _library = choice, None
    if choice is None:
        return
    matmul, always = choice
    # PyTorch's own kernels must all be in hand before the first is replaced.
    kernels = [
        (name, _with_fallback(name, kernel, device, always), device)
        for name, kernel in (LINALG | PRODUCTS if matmul else LINALG).items()
        for device in _DEVICES
    ]
    _library = torch.library.Library("aten", "IMPL")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for name, dispatch, device in kernels:
            _library.impl(name, dispatch, device, with_keyset=True, allow_override=True)


class Enabled:
    """What `enable` returns. At the end of a `with` block it restores what held before."""

    def __init__(self, before: tuple[bool, bool] | None) -> None:
        self._before = before

    def __enter__(self) -> "Enabled":
        return self

    def __exit__(self, *exception: object) -> None:
        _switch(self._before)

    def __repr__(self) -> str:
        return "crout.torch.enable()"


def enable(*, matmul: bool = False, always: bool = False) -> Enabled:
    """Puts crout behind torch.linalg's solves, inverses, determinants and factorisations, in every thread.

    With `matmul`, it also takes products. What crout would do no faster is left to PyTorch, unless `always` is set.
    No other thread may be running these operators while they are switched.
    """
    before = _choice
    _switch((bool(matmul), bool(always)))
    return Enabled(before)


def disable() -> None:
    """Gives the operators back to PyTorch."""
    _switch(None)


def is_enabled() -> bool:
    return _choice is not None

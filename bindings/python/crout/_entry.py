"""What surrounds each public function: PyTorch's tracking, shortcuts, and results for other libraries."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from crout._call import last_call
from crout._foreign import FOREIGN, restored
from crout._native import Shortcuts
from crout._shortcuts import learn
from crout._tracing import is_traced, is_tracked

Function = TypeVar("Function", bound=Callable[..., Any])


def entry(function: Function) -> Function:
    """Wraps a public function. The wrapper's attribute `untracked` calls it behind PyTorch's back."""
    name, shortcuts, modules = function.__qualname__, Shortcuts(), sys.modules

    def run_in_full(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        try:
            result = function(*arguments, **keywords)
        finally:
            call = last_call.__dict__.pop("call", None)
        if call is not None and call.kind is FOREIGN:
            return restored(result)
        if call is not None and call.is_repeatable:
            learn(shortcuts, call, arguments, keywords, result)
        return result

    def untracked(*arguments: Any, **keywords: Any) -> Any:
        # PyTorch's operators must return memory of their own.
        result = shortcuts.run(arguments, keywords, False)
        return run_in_full(arguments, keywords) if result is None else result

    @functools.wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        torch: Any = modules.get("torch")
        # A shortcut itself declines a tensor that requires a gradient.
        if torch is None or not (is_traced(torch) or torch.autograd.forward_ad._current_level >= 0):
            result = shortcuts.run(arguments, keywords, True)
            if result is not None:
                return result
        if torch is not None and is_tracked(torch, [*arguments, *keywords.values()]):
            from crout._autograd import front

            return front.call(name, arguments, keywords)
        return run_in_full(arguments, keywords)

    wrapper.untracked = untracked  # type: ignore[attr-defined]
    return cast(Function, wrapper)

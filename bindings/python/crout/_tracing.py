"""Finds out whether PyTorch has to see a call.

The library reads and writes memory behind PyTorch's back. A trace would record only the allocation of the result, and a
derivative would be lost, so such calls go through the operators of `_autograd`.
"""

import sys
from collections.abc import Iterable
from typing import Any


def is_traced(torch: Any) -> bool:
    """Returns whether a compiler, a tracer or a transform is at work. Each test takes some tens of nanoseconds."""
    internals = torch._C
    return bool(
        torch.compiler.is_compiling()
        or internals._are_functorch_transforms_active()
        or (internals._is_tracing() and not _is_traced_as_a_whole(torch))
        or ((internals._len_torch_dispatch_stack() or internals._is_torch_function_mode_enabled()) and _in_graph(torch))
    )


def _is_traced_as_a_whole(torch: Any) -> bool:
    """Returns whether this runs in an autograd.Function, which a trace calls again and only an ONNX export inlines."""
    # PyTorch turns forward gradients off there, and otherwise only in inference mode.
    in_function = not torch._C._is_fwd_grad_enabled() and not torch.is_inference_mode_enabled()
    onnx = sys.modules.get("torch.onnx")
    return in_function and not (onnx and onnx.is_in_onnx_export())


def _in_graph(torch: Any) -> bool:
    """Returns whether a mode records operators or makes fake tensors. Others, such as a counter, can be left out."""
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    # PyTorch renamed the function in version 2.5.
    if proxies and (getattr(proxies, "get_proxy_mode", None) or proxies.get_innermost_proxy_mode)() is not None:
        return True
    return torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.FAKE) is not None


def tensors_among(torch: Any, values: Iterable[Any]) -> list[Any]:
    """Also looks into pairs such as (lu, piv)."""
    items = [item for value in values for item in (value if type(value) is tuple and len(value) == 2 else (value,))]
    return [item for item in items if isinstance(item, torch.Tensor)]


def is_tracked(torch: Any, values: Iterable[Any]) -> bool:
    """Returns whether PyTorch has to see what is done with these values."""
    tensors = tensors_among(torch, values)
    if not tensors:
        return False
    if is_traced(torch) or (torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)):
        return True
    forward = torch.autograd.forward_ad
    return forward._current_level >= 0 and any(forward.unpack_dual(tensor).tangent is not None for tensor in tensors)


def require_plain_class(torch: Any, class_: Any) -> None:
    """Raises for the subclasses, such as fake and masked tensors, whose entries are not simply those in memory."""
    if class_.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise TypeError(f"crout can't compute with a {class_.__name__}; it needs tensors that hold plain entries")

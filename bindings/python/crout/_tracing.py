"""Refuses the tensors that PyTorch is tracing or differentiating.

The library reads and writes memory where PyTorch can't see it. A trace would record only the allocation of the result,
and a derivative would be lost.
"""

import sys
from collections.abc import Sequence
from typing import Any


def refuse_traced(torch: Any, operands: Sequence[Any]) -> None:
    """Raises if a call on these operands, of which at least one is a tensor, would give a wrong graph or derivative."""
    # Each of these tests takes some tens of nanoseconds. The slower ones run only inside a transform or a mode.
    internals = torch._C
    if internals._is_tracing() and not _is_traced_as_a_whole(torch):
        raise RuntimeError("torch.jit.trace can't record a call of crout; call it outside the traced function")
    if internals._len_torch_dispatch_stack():
        _refuse_make_fx()
        require_plain_class(torch, type(_tensors(torch, operands)[0].new_empty(0)))  # a mode may make fake results
    elif internals._is_torch_function_mode_enabled():
        _refuse_make_fx()
    if internals._are_functorch_transforms_active():
        _refuse_transformed(torch, operands)
    if torch.autograd.forward_ad._current_level >= 0:
        _refuse_tangents(torch, operands)


def _tensors(torch: Any, operands: Sequence[Any]) -> list[Any]:
    return [operand for operand in operands if isinstance(operand, torch.Tensor)]


def _is_traced_as_a_whole(torch: Any) -> bool:
    """Returns whether this runs in an autograd.Function, which a trace calls again and only an ONNX export inlines."""
    # PyTorch turns forward gradients off there, and otherwise only in inference mode.
    in_function = not torch._C._is_fwd_grad_enabled() and not torch.is_inference_mode_enabled()
    onnx = sys.modules.get("torch.onnx")
    return in_function and not (onnx and onnx.is_in_onnx_export())


def _refuse_make_fx() -> None:
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    # PyTorch renamed the function in version 2.5.
    if proxies and (getattr(proxies, "get_proxy_mode", None) or proxies.get_innermost_proxy_mode)() is not None:
        raise RuntimeError("make_fx and torch.export can't record a call of crout; call it outside the traced function")


def _refuse_transformed(torch: Any, operands: Sequence[Any]) -> None:
    """Lets through a call on constants, unless the transform would wrap its result."""
    tensors = _tensors(torch, operands)
    if any(map(torch._C._functorch.is_functorch_wrapped_tensor, [*tensors, tensors[0].new_empty(0)])):
        raise RuntimeError(
            "crout can't run inside a torch.func transform such as vmap, grad or jvp; "
            "it computes no derivatives, and takes a batch as leading dimensions"
        )


def _refuse_tangents(torch: Any, operands: Sequence[Any]) -> None:
    if any(torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None for tensor in _tensors(torch, operands)):
        raise ValueError("a tensor has a forward-mode tangent, which crout doesn't compute; pass tensor.detach()")


def require_plain_class(torch: Any, class_: Any) -> None:
    """Raises for the subclasses, such as fake and masked tensors, whose entries are not simply those in memory."""
    if class_.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise TypeError(f"crout can't compute with a {class_.__name__}; it needs tensors that hold plain entries")

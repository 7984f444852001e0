"""A tracked call's arguments as matrices of one type on one device, and its options as constants."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from crout._autograd.operators import Keywords
from crout._flags import TRANSPOSE
from crout._frameworks import kind_of
from crout._host_operands import as_numpy
from crout._kinds import DTYPE_NAMES, NUMPY, converted, type_for
from crout._options import settings
from crout._tracing import is_traced


def _as_tensor(operand: Any) -> Tensor:
    if isinstance(operand, Tensor):
        if not is_traced(torch):
            kind_of(type(operand)).admit([operand])  # type: ignore[arg-type]
        return operand
    if kind_of(type(operand)) is not NUMPY:  # type: ignore[arg-type]
        raise TypeError("PyTorch and CuPy arrays can't be mixed; convert one with from_dlpack")
    array = as_numpy(operand)
    return torch.from_numpy(converted(array, DTYPE_NAMES[type_for(array.dtype)]))


def tensors_of(*operands: Any, type_: int = 0) -> list[Tensor]:
    """Promotes the operands together, and with `type_`."""
    tensors = [_as_tensor(operand) for operand in operands]
    for tensor in tensors:
        type_ |= type_for(tensor.dtype)
    device = next((tensor.device for tensor in tensors if not tensor.is_cpu), tensors[0].device)
    return [
        tensor.to(device if tensor.is_cpu else tensor.device, getattr(torch, DTYPE_NAMES[type_])) for tensor in tensors
    ]


def matrix(a: Tensor, name: str = "A", square: bool = False) -> Tensor:
    if a.ndim < 2:
        raise np.linalg.LinAlgError(f"{name} has shape {tuple(a.shape)}, but needs at least 2 dimensions")
    if square and a.shape[-2] != a.shape[-1]:
        raise np.linalg.LinAlgError(f"{name} is {a.shape[-2]} x {a.shape[-1]}, but must be square")
    return a


def columns(b: Tensor) -> Tensor:
    """Returns right-hand sides as a matrix. `shaped_like` undoes that for their solution."""
    return matrix(b.unsqueeze(-1) if b.ndim == 1 else b, "B")


def shaped_like(b: Tensor, x: Tensor) -> Tensor:
    return x.squeeze(-1) if b.ndim == 1 else x


def turned(a: Tensor, flags: int) -> Tensor:
    """A^T X = B is A^H conj(X) = conj(B), so the rules need only the adjoint."""
    return a.conj().resolve_conj() if flags == TRANSPOSE else a


def constants(raising: bool, options: dict[str, Any]) -> Keywords:
    if options.get("out") is not None:
        raise RuntimeError("out can't be used in a call that PyTorch differentiates or traces")
    given = {key: value for key, value in options.items() if key not in ("out", "overwrite_a", "overwrite_b")}
    settings(0, **given)
    plain = {key: value for key, value in given.items() if value is not None}
    kinds = {"device": str, "gpu_memory": int}
    return {key: kinds.get(key, bool)(value) for key, value in plain.items()} | {"raising": raising}

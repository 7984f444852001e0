"""An operation together with its derivatives.

Rules write derivatives with other rules and PyTorch's own operators, so they can be differentiated again. A gradient is
PyTorch's: for complex entries, the adjoint of the tangent map under the real part of the inner product.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.autograd import forward_ad

from crout._autograd.operators import with_mapped_batch
from crout._tracing import is_tracked

Tensors: TypeAlias = Sequence[Tensor]
Derivatives: TypeAlias = Sequence[Tensor | None]


class Rule:
    results = 1
    """How many outputs have derivatives. Others, such as pivots and records, follow them."""

    def __call__(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        # Most backward passes are not differentiated again, and are spared the cost of a Function.
        return tuple(_Function.apply(self, *inputs)) if is_tracked(torch, inputs) else self.forward(*inputs)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        raise NotImplementedError

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        """Returns what the derivatives need."""
        raise NotImplementedError

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        """Returns the gradients of the first inputs. PyTorch sums them over the dimensions that were broadcast."""
        raise NotImplementedError

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        raise NotImplementedError


class _Function(torch.autograd.Function):
    @staticmethod
    def forward(rule: Rule, *inputs: Tensor) -> tuple[Tensor, ...]:
        return rule.forward(*inputs)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], outputs: tuple[Tensor, ...]) -> None:
        rule, *tensors = inputs
        context.rule, context.output_count = rule, len(outputs)
        saved = rule.saved(tensors, outputs)
        context.save_for_backward(*saved)
        context.save_for_forward(*saved)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        rule, needed = context.rule, context.needs_input_grad[1:]
        found = rule.backward(context.saved_tensors, needed, *gradients[: rule.results])
        return None, *found, *[None] * (len(needed) - len(found))

    @staticmethod
    def jvp(context: Any, _: None, *tangents: Tensor) -> tuple[Tensor | None, ...]:
        # PyTorch turns forward mode off here, which would drop the tangents of an enclosing jvp without a word.
        with forward_ad._set_fwd_grad_enabled(True):
            saved = [forward_ad.unpack_dual(tensor).primal for tensor in context.saved_tensors]
            found = context.rule.tangent(saved, *tangents)
        return *found, *[None] * (context.output_count - len(found))

    @staticmethod
    def vmap(info: Any, dims: tuple[int | None, ...], rule: Rule, *inputs: Tensor) -> tuple[Any, tuple[int, ...]]:
        cores = [1 if tensor.dtype == torch.int32 else 2 for tensor in inputs]  # pivots or a matrix
        outputs = rule(*with_mapped_batch(inputs, dims[1:], cores))
        return outputs, (0,) * len(outputs)


def hermitian_part(a: Tensor) -> Tensor:
    return (a + a.mH) / 2


def with_half_diagonal(a: Tensor, lower: bool) -> Tensor:
    """Returns the triangle T with T + T^H = A, for a Hermitian A."""
    return (a.tril() + a.tril(-1) if lower else a.triu() + a.triu(1)) / 2

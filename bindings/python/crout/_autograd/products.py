"""The derivatives of products and norms."""

import dataclasses
from collections.abc import Sequence

import torch
from torch import Tensor

from crout._autograd import operators
from crout._autograd.operators import Keywords
from crout._autograd.rule import Derivatives, Rule, Tensors

# Only the call that the user has made raises for a bad matrix. Its derivatives pass NaN on.
_FORWARD_ONLY = ("raising", "check_finite", "rcond")


def _side_by_side(batch: Tensor) -> Tensor:
    rows = batch.ndim - 2
    return batch.permute(rows, *range(rows), rows + 1).reshape(batch.shape[-2], -1)


@dataclasses.dataclass(frozen=True)
class RuleWithOptions(Rule):
    options: Keywords

    @property
    def quiet(self) -> Keywords:
        """The options for the work of a derivative."""
        return {key: value for key, value in self.options.items() if key not in _FORWARD_ONLY}

    def times(self, a: Tensor, b: Tensor) -> Tensor:
        return Product(self.quiet)(a, b)[0]

    def outer(self, u: Tensor, v: Tensor, like: Tensor) -> Tensor:
        """Returns U V^H. If a batch shares the matrix `like`, the product also sums over it, and so stays small."""
        if like.ndim == 2 and u.ndim > 2 and u.shape[:-2] == v.shape[:-2] and u.numel() and v.numel():
            u, v = _side_by_side(u), _side_by_side(v)
        return self.times(u, v.mH)


class Product(RuleWithOptions):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return operators.call("matmul", {**self.options, "raising": True}, *inputs)[:1]

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return inputs

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        (a, b), (g,) = saved, gradients
        return self.outer(g, b, a) if needed[0] else None, self.outer(a.mH, g.mH, b) if needed[1] else None

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        (a, b), (da, db) = saved, tangents
        return (self.times(da, b) + self.times(a, db),)


class Gram(RuleWithOptions):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return operators.call("gram", {**self.options, "raising": True}, *inputs)[:1]

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return inputs

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        return (self.times(gradients[0] + gradients[0].mH, saved[0]),)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        half = self.times(tangents[0], saved[0].mH)
        return (half + half.mH,)


@dataclasses.dataclass(frozen=True)
class Norm(RuleWithOptions):
    order: float | str | None

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return operators.call("norm", {**self.options, "ord": self.order, "raising": True}, *inputs)[:1]

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return inputs[0], outputs[0]

    def slope(self, a: Tensor, norm: Tensor) -> Tensor:
        """Where several rows, columns or entries tie for the largest, they share the derivative."""
        if self.order in ("fro", None) or a.numel() == 0:
            return a / torch.where(norm == 0, 1, norm)[..., None, None]
        sizes = a.detach().abs()
        if self.order != "max":
            sizes = sizes.sum(-2 if self.order == 1 else -1, keepdim=True)
        is_largest = sizes == sizes.amax((-2, -1), keepdim=True)
        return a.sgn() * is_largest / is_largest.sum((-2, -1), keepdim=True)

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        return (gradients[0][..., None, None] * self.slope(*saved),)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        return ((self.slope(*saved).conj() * tangents[0]).sum((-2, -1)).real.clone(),)


@dataclasses.dataclass(frozen=True)
class WithoutDerivative(RuleWithOptions):
    """An operator that may be traced and mapped, but fails when a derivative is asked of it."""

    name: str
    excuse: str

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return operators.call(self.name, self.options, *inputs)

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return ()

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        raise ValueError(self.excuse)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        raise ValueError(self.excuse)

"""The derivatives of the factors themselves. They exist where the leading square of A has full rank."""

from collections.abc import Sequence

import torch
from torch import Tensor

from crout._autograd import operators
from crout._autograd.products import RuleWithOptions
from crout._autograd.rule import Derivatives, Tensors, hermitian_part, with_half_diagonal
from crout._autograd.square import triangular_solution
from crout._autograd.structures import swap_rows


class _Factorization(RuleWithOptions):
    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return outputs[:-1]

    def left_divided(self, triangle: Tensor, b: Tensor, lower: bool, unit: bool = False) -> Tensor:
        return triangular_solution(self.quiet, triangle, b, lower, unit)

    def right_divided(self, b: Tensor, triangle: Tensor, lower: bool) -> Tensor:
        return triangular_solution(self.quiet, triangle.mT, b.mT, not lower).mT


def _columns(a: Tensor, count: int) -> tuple[Tensor, Tensor]:
    return a.narrow(-1, 0, count), a.narrow(-1, count, a.shape[-1] - count)


def _blocks(a: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Returns the leading square, what is right of it and what is below it. One of the last two is empty."""
    rows, order = a.shape[-2], min(a.shape[-2:])
    return *_columns(a.narrow(-2, 0, order), order), a.narrow(-2, order, rows - order).narrow(-1, 0, order)


def _joined(square: Tensor, right: Tensor, below: Tensor) -> Tensor:
    return torch.cat([square, right], -1) if right.shape[-1] else torch.cat([square, below], -2)


class Cholesky(_Factorization):
    """It gives the lower factor."""

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return operators.call("cholesky", self.options, *inputs)

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        (factor,) = saved
        middle = with_half_diagonal(self.times(factor.mH, gradients[0].tril()), lower=True)
        return (hermitian_part(self.right_divided(self.left_divided(factor.mH, middle, False), factor, True)),)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        (factor,) = saved
        middle = self.right_divided(self.left_divided(factor, hermitian_part(tangents[0]), True), factor.mH, False)
        return (self.times(factor, with_half_diagonal(middle, lower=True)),)


class Lu(_Factorization):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return operators.call("lu_factor", self.options, *inputs)

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        (lu, right, below), (g, g_right, g_below) = _blocks(saved[0]), _blocks(gradients[0])
        of_lower = g.tril(-1) + self.times(lu.tril(-1).mH, g.tril(-1)) - self.times(g_right, right.mH)
        of_upper = self.times(g.triu(), lu.triu().mH) - self.times(below.mH, g_below)
        square = self.right_divided(of_lower.tril(-1) + of_upper.triu(), lu.mH, True)
        parts = [self.left_divided(lu.mH, part, False, unit=True) for part in (square, g_right)]
        return (swap_rows(_joined(parts[0], parts[1], self.right_divided(g_below, lu.mH, True)), saved[1], True),)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        (lu, right, below), (d, d_right, d_below) = _blocks(saved[0]), _blocks(swap_rows(tangents[0], saved[1]))
        middle = self.right_divided(self.left_divided(lu, d, True, unit=True), lu, False)
        lower, upper = middle.tril(-1), middle.triu()
        return (
            _joined(
                lower + self.times(lu.tril(-1), lower) + self.times(upper, lu.triu()),
                self.left_divided(lu, d_right, True, unit=True) - self.times(lower, right),
                self.right_divided(d_below, lu, False) - self.times(below, upper),
            ),
        )


class Qr(_Factorization):
    """It gives the thin factors. R's diagonal is real, and stays so."""

    results = 2

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return operators.call("qr", self.options | {"mode": "reduced"}, *inputs)

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        q, order = saved[0], saved[0].shape[-1]
        (r, right), (gr, g_right) = _columns(saved[1], order), _columns(gradients[1].triu(), order)
        ga_right = self.times(q, g_right)
        gq = gradients[0] - self.times(ga_right, right.mH) if right.shape[-1] else gradients[0]
        half = with_half_diagonal(self.times(gr, r.mH) - self.times(q.mH, gq), lower=False)
        return (torch.cat([self.right_divided(gq + self.times(q, half + half.mH), r.mH, True), ga_right], -1),)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        q, order = saved[0], saved[0].shape[-1]
        (r, right), (d, d_right) = _columns(saved[1], order), _columns(tangents[0], order)
        divided = self.right_divided(d, r, False)
        projected = self.times(q.mH, divided)
        step = with_half_diagonal(projected + projected.mH, lower=False)
        dq = divided - self.times(q, step)
        return dq, torch.cat([self.times(step, r), self.times(q.mH, d_right - self.times(dq, right))], -1)

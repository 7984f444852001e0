"""How a square matrix A depends on the tensor that stands for it, which is the first of a solver's."""

import dataclasses

import torch
from torch import Tensor

from crout._autograd.products import RuleWithOptions
from crout._autograd.rule import Tensors, hermitian_part


class Structure:
    """The tensor is A."""

    def restrict(self, change: Tensor) -> Tensor:
        """Projects onto the changes that A can have."""
        return change

    def gradient(self, rule: RuleWithOptions, tensors: Tensors, u: Tensor, v: Tensor) -> Tensor:
        """Returns the tensor's gradient, given that A's is U V^H."""
        return self.restrict(rule.outer(u, v, tensors[0]))

    def change(self, rule: RuleWithOptions, tensors: Tensors, tangent: Tensor, x: Tensor, adjoint: bool) -> Tensor:
        """Returns dA X or dA^H X, given the tensor's tangent."""
        da = self.restrict(tangent)
        return rule.times(da.mH if adjoint else da, x)


class Hermitian(Structure):
    """One triangle is read but, as in PyTorch, the derivatives are those of a matrix that stays Hermitian."""

    def restrict(self, change: Tensor) -> Tensor:
        return hermitian_part(change)


@dataclasses.dataclass(frozen=True)
class Triangle(Structure):
    lower: bool
    unit: bool

    def restrict(self, change: Tensor) -> Tensor:
        return change.tril(-self.unit) if self.lower else change.triu(int(self.unit))


class CholeskyFactor(Structure):
    """The tensor is L, and A = L L^H."""

    def gradient(self, rule: RuleWithOptions, tensors: Tensors, u: Tensor, v: Tensor) -> Tensor:
        upper = tensors[0].tril().mH
        return (rule.outer(u, rule.times(upper, v), upper) + rule.outer(v, rule.times(upper, u), upper)).tril()

    def change(self, rule: RuleWithOptions, tensors: Tensors, tangent: Tensor, x: Tensor, adjoint: bool) -> Tensor:
        lower, dl = tensors[0].tril(), tangent.tril()
        return rule.times(dl, rule.times(lower.mH, x)) + rule.times(lower, rule.times(dl.mH, x))


def swap_rows(a: Tensor, pivots: Tensor, backwards: bool = False) -> Tensor:
    """Returns P A, or P^T A. Pivots that are out of range, for which crout gives NaN, are clamped."""
    rows, steps = a.shape[-2], pivots.shape[-1]
    if steps == 0:
        return a
    # lu_unpack makes P as a dense matrix, so it gets only the top rows and one more for each pivot.
    targets, top = pivots.long().clamp(0, rows - 1), torch.arange(steps, device=a.device)
    first_use = (targets[..., :, None] == targets[..., None, :]).to(torch.uint8).argmax(-1)
    places = torch.where(targets < steps, targets, steps + first_use)
    shape = torch.empty((), device=a.device).expand(*pivots.shape[:-1], 2 * steps, steps)
    moves = torch.lu_unpack(shape, places.int() + 1, unpack_data=False)[0].argmax(-1 if backwards else -2)
    touched = torch.cat([top.expand_as(targets), targets], -1)
    sources = touched.gather(-1, moves)
    order = torch.arange(rows, device=a.device).expand(*pivots.shape[:-1], rows)
    # A row that several pivots name gets the same source from each.
    order = order.scatter(-1, touched, sources.gather(-1, torch.cat([top.expand_as(targets), places], -1)))
    shape = torch.broadcast_shapes(a.shape, (*order.shape, 1))
    return a.expand(shape).gather(-2, order[..., None].expand(shape))


class PackedLu(Structure):
    """The tensors are the packed factors and the pivots, and A = P^T L U."""

    def gradient(self, rule: RuleWithOptions, tensors: Tensors, u: Tensor, v: Tensor) -> Tensor:
        lu, u = tensors[0], swap_rows(u, tensors[1])
        of_lower = rule.outer(u, rule.times(lu.triu(), v), lu)
        return of_lower.tril(-1) + rule.outer(u + rule.times(lu.tril(-1).mH, u), v, lu).triu()

    def change(self, rule: RuleWithOptions, tensors: Tensors, tangent: Tensor, x: Tensor, adjoint: bool) -> Tensor:
        lu, pivots = tensors
        lower, upper, dl, du = lu.tril(-1), lu.triu(), tangent.tril(-1), tangent.triu()
        if adjoint:
            x = swap_rows(x, pivots)
            return rule.times(upper.mH, rule.times(dl.mH, x)) + rule.times(du.mH, x + rule.times(lower.mH, x))
        y = rule.times(du, x)
        return swap_rows(rule.times(dl, rule.times(upper, x)) + y + rule.times(lower, y), pivots, backwards=True)

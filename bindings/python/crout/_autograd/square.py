"""The derivatives of solutions, inverses and determinants, for any solver and structure."""

import dataclasses
from collections.abc import Sequence

import torch
from torch import Tensor

from crout._autograd import operators
from crout._autograd.operators import Keywords
from crout._autograd.products import RuleWithOptions
from crout._autograd.rule import Derivatives, Tensors
from crout._autograd.solvers import ByLu, ByTriangle, Solver
from crout._autograd.structures import Structure, Triangle


@dataclasses.dataclass(frozen=True)
class SquareRule(RuleWithOptions):
    """Its inputs end in the solver's tensors."""

    solver: Solver
    structure: Structure

    def solution(self, tensors: Tensors, b: Tensor, adjoint: bool) -> Tensor:
        return Solve(self.quiet, self.solver, self.structure, adjoint)(b, *tensors)[0]

    def inverse(self, tensors: Tensors) -> Tensor:
        return Inverse(self.quiet, self.solver, self.structure)(*tensors)[0]


@dataclasses.dataclass(frozen=True)
class Solve(SquareRule):
    adjoint: bool

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.solver.solve(self.options, inputs[1:], inputs[0], self.adjoint)

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return outputs[0], *inputs[1:]

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        x, *tensors = saved
        gb = self.solution(tensors, gradients[0], not self.adjoint)
        u, v = (x, -gb) if self.adjoint else (-gb, x)
        return gb, self.structure.gradient(self, tensors, u, v) if needed[1] else None

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        (x, *tensors), (db, da, *_) = saved, tangents
        return (self.solution(tensors, db - self.structure.change(self, tensors, da, x, self.adjoint), self.adjoint),)


def triangular_solution(options: Keywords, a: Tensor, b: Tensor, lower: bool, unit: bool = False) -> Tensor:
    return Solve(options, ByTriangle({"lower": lower, "unit_diagonal": unit}), Triangle(lower, unit), False)(b, a)[0]


class Inverse(SquareRule):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.solver.invert(self.options, inputs)

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return outputs[0], *inputs

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        x, *tensors = saved
        return (self.structure.gradient(self, tensors, self.times(x.mH, -gradients[0]), x),)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        x, *tensors = saved
        return (-self.times(x, self.structure.change(self, tensors, tangents[0], x, False)),)


def _trace_of_product(a: Tensor, b: Tensor) -> Tensor:
    return (a.mT * b).sum((-2, -1))


class LogDeterminant(SquareRule):
    results = 2

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.solver.determinant(self.options, inputs, "slogdet")

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return outputs[0], *inputs

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        (sign, *tensors), (of_sign, weight) = saved, gradients
        if sign.is_complex():
            turn = of_sign * sign.conj()
            weight = weight + (turn - turn.conj()) / 2
        return (self.structure.restrict(weight[..., None, None] * self.inverse(tensors).mH),)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        sign, *tensors = saved
        change = _trace_of_product(self.inverse(tensors), self.structure.restrict(tangents[0]))
        return sign * (change - change.conj()) / 2, change.real.clone()


class Determinant(SquareRule):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.solver.determinant(self.options, inputs, "det")

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return outputs[0], *inputs

    def adjugate(self, value: Tensor, *tensors: Tensor) -> Tensor:
        """A singular matrix has one too. Moving its zero pivots by a rounding error gives it."""
        if type(self.structure) is not Structure or type(self.solver) not in (Solver, ByLu):
            return value[..., None, None] * self.inverse(tensors)
        a = tensors[0]
        lu, pivots = tensors[1:] or operators.call("lu_factor", self.quiet, a.detach())[:2]
        if a.shape[-1] > 0:
            largest = lu.triu().abs().amax((-2, -1))
            nudge = torch.finfo(a.dtype).eps * torch.where(largest == 0, 1, largest)
            lu = lu + torch.diag_embed((lu.diagonal(0, -2, -1) == 0) * nudge[..., None])
        regular = Determinant(self.quiet, ByLu({}), self.structure)
        return regular(a, lu, pivots)[0][..., None, None] * regular.inverse((a, lu, pivots))

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        return (self.structure.restrict(gradients[0][..., None, None] * self.adjugate(*saved).mH),)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        return (_trace_of_product(self.adjugate(*saved), self.structure.restrict(tangents[0])),)

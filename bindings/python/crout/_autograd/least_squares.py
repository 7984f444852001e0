"""The derivatives of least squares and the pseudo-inverse, by Golub and Pereyra's formulas for a constant rank."""

import dataclasses
from collections.abc import Callable, Sequence

from torch import Tensor

from crout._autograd import operators
from crout._autograd.products import RuleWithOptions
from crout._autograd.rule import Derivatives, Tensors
from crout._autograd.solvers import ByKept


class PseudoInverse(RuleWithOptions):
    """The products are ordered for a tall A, so that none is m x m. A wide A goes through its adjoint."""

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return operators.call("pinv", self.options, *inputs)

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return inputs[0], outputs[0]

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        (a, x), (g,), times = saved, gradients, self.times
        if a.shape[-2] < a.shape[-1]:
            return [found if found is None else found.mH for found in self.backward((a.mH, x.mH), needed, g.mH)]
        w, y = times(x, g.mH), times(g.mH, times(x, x.mH))
        return (times(x.mH, w - w.mH - times(w, times(x, a))) + y - times(a, times(x, y)),)

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        (a, x), (da,), times = saved, tangents, self.times
        if a.shape[-2] < a.shape[-1]:
            return [found if found is None else found.mH.clone() for found in self.tangent((a.mH, x.mH), da.mH)]
        w, off_range = times(x, da), da.mH - times(times(da.mH, a), x)
        return (times(w.mH - w - times(times(x, a), w.mH), x) + times(times(x, x.mH), off_range),)


@dataclasses.dataclass(frozen=True)
class LeastSquares(RuleWithOptions):
    """X = M^+ B, where M is A or its adjoint. Its inputs are B and A, and its outputs X, the rank and the records.

    Kept factors give no rank. Without them, the derivatives find the pseudo-inverse.
    """

    solver: ByKept | None
    adjoint: bool = False

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        b, a = inputs
        if self.solver is None:
            return operators.call("lstsq", self.options, a, b)
        return self.solver.solve(self.options, (a,), b, self.adjoint)

    def saved(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        return *inputs, outputs[0]

    def _prepared(self, saved: Tensors) -> tuple[Tensor, Tensor, Callable[[Tensor, bool], Tensor]]:
        """Returns M, the residual, and what multiplies by M^+ or by its adjoint."""
        b, a, x = saved
        m = a.mH if self.adjoint else a
        residual = b - self.times(m, x)
        if self.solver is not None:
            rules = [LeastSquares(self.quiet, self.solver, self.adjoint != turned) for turned in (False, True)]
            return m, residual, lambda v, turned: rules[turned](v, a)[0]
        # The rank has to be judged as it was for X, and the plain form checks by default.
        check = self.options.get("check")
        same_rank = {
            "rcond": self.options["rcond"],
            "check": self.options["raising"] or None if check is None else check,
        }
        inverse = PseudoInverse(self.quiet | same_rank)(a)[0]
        return m, residual, lambda v, turned: self.times(inverse.mH if turned else inverse, v)

    def backward(self, saved: Tensors, needed: Sequence[bool], *gradients: Tensor) -> Derivatives:
        (m, residual, divided), x, (g,) = self._prepared(saved), saved[2], gradients
        gb = divided(g, True)
        if not needed[1]:
            return (gb,)
        gm = self.outer(residual, divided(gb, False), m) - self.outer(gb, x, m)
        gm = gm + self.outer(divided(x, True), g - self.times(m.mH, gb), m)
        return gb, gm.mH if self.adjoint else gm

    def tangent(self, saved: Tensors, *tangents: Tensor) -> Derivatives:
        (m, residual, divided), x, (db, da) = self._prepared(saved), saved[2], tangents
        dm = da.mH if self.adjoint else da
        free = self.times(dm.mH, divided(x, True))
        inside = db - self.times(dm, x) + divided(self.times(dm.mH, residual), True) - self.times(m, free)
        return (divided(inside, False) + free,)

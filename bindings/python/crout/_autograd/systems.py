"""A square matrix with the solver that both a call and its derivatives use."""

import dataclasses
from typing import Any

import torch
from torch import Tensor

import crout
from crout._autograd import operators
from crout._autograd.operands import columns, matrix, shaped_like, turned
from crout._autograd.operators import Keywords
from crout._autograd.rule import Tensors
from crout._autograd.solvers import ByCholesky, ByKept, ByLu, ByTriangle, Outputs, Solver
from crout._autograd.square import Determinant, Inverse, LogDeterminant, Solve
from crout._autograd.structures import Hermitian, Structure, Triangle
from crout._structures import MAX_REFACTORED_ORDER, Reading
from crout._tracing import is_traced


@dataclasses.dataclass(frozen=True)
class System:
    options: Keywords
    solver: Solver
    structure: Structure
    tensors: Tensors
    records: Tensor | None = None
    """The verdicts on the factors, if those that follow from them would be less exact."""

    def solve(self, b: Tensor, flags: int = 0) -> Outputs:
        rule = Solve(self.options, self.solver, self.structure, bool(flags))
        x, records = rule(turned(columns(b), flags), *self.tensors)
        return self._judged((shaped_like(b, turned(x, flags)), records))

    def invert(self) -> Outputs:
        return self._judged(Inverse(self.options, self.solver, self.structure)(*self.tensors))

    def determinant(self, logarithmic: bool) -> Outputs:
        rule = LogDeterminant if logarithmic else Determinant
        return self._judged(rule(self.options, self.solver, self.structure)(*self.tensors))

    def _judged(self, outputs: Outputs) -> Outputs:
        if self.records is None or self.options["raising"]:
            return outputs
        is_bad = self.records[..., :1] != 0  # the verdict and the flags
        return *outputs[:-1], torch.where(is_bad, self.records, outputs[-1])


def triangle(options: Keywords, a: Tensor, lower: bool, unit: bool) -> System:
    solver = ByTriangle({"lower": bool(lower), "unit_diagonal": bool(unit)})
    return System(options, solver, Triangle(bool(lower), bool(unit)), [matrix(a, square=True)])


def unfactored(options: Keywords, given: Reading) -> System:
    if given.form == "triangular":
        return triangle(options, given.a, given.lower, False)
    if given.form == "definite":
        solver = Solver({"assume_a": "pos", "lower": given.lower})
        return System(options, solver, Hermitian(), [matrix(given.a, square=True)])
    return System(options, Solver({}), Structure(), [matrix(given.a, square=True)])


def kept_factors(make: Any, options: Keywords, a: Tensor, **keywords: Any) -> ByKept | None:
    """Returns a solver with good factors from `make`, an _ex function. A trace or a transform can't keep any."""
    if is_traced(torch) or options.get("check_finite"):
        return None
    given = {key: value for key, value in options.items() if key not in ("raising", "rcond")}
    factors, report = make.untracked(a.detach(), **given, **keywords)
    return ByKept({}, factors, report._records.view(torch.int64)) if report.ok.all() else None


def factored(options: Keywords, given: Reading, b: Tensor | None = None) -> System:
    """Factors A once, unless that gains nothing or would change the verdict."""
    system, a = unfactored(options, given), given.a
    if given.form == "triangular" or a.shape[-1] <= MAX_REFACTORED_ORDER or options.get("mixed"):
        return system
    if options.get("check", a.is_cpu):
        # A bad verdict needs the whole call, which may mend it. On a GPU, looking at it would mean waiting.
        fits = b is None or a.ndim == 2 or torch.broadcast_shapes(a.shape[:-2], b.shape[:-2]) == a.shape[:-2]
        kept = kept_factors(crout.factor_ex, options, a, **system.solver.keywords) if fits and a.is_cpu else None
        return dataclasses.replace(system, solver=kept or system.solver)
    if given.form == "general":
        lu, pivots, _ = operators.call("lu_factor", options | {"raising": False}, a.detach())
        return with_factors(system, [lu, pivots])
    factor, records = operators.call("cholesky", options, (a if given.lower else a.mH).detach())
    return dataclasses.replace(with_factors(system, [factor]), records=records)


def with_factors(system: System, factors: Tensors) -> System:
    """Gives an unfactored system LU's factors and pivots, Cholesky's factor, or nothing."""
    solver = [system.solver, ByCholesky({}), ByLu({})][len(factors)]
    return dataclasses.replace(system, solver=solver, tensors=[*system.tensors, *factors])

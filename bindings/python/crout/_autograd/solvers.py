"""What computes with the inverse of A: its factors, or a new factorisation each time.

A solver's tensors are A and then any factors, which are constants as far as derivatives go.
"""

import dataclasses

import torch
from torch import Tensor

from crout import Factors
from crout._autograd import operators
from crout._autograd.operators import Keywords
from crout._autograd.rule import Tensors

Outputs = tuple[Tensor, ...]


@dataclasses.dataclass(frozen=True)
class Solver:
    """Factors A for each use."""

    keywords: Keywords
    """What `crout.solve` needs to read A."""

    def solve(self, options: Keywords, tensors: Tensors, b: Tensor, adjoint: bool) -> Outputs:
        a = tensors[0].mH if adjoint and not self.keywords else tensors[0]
        return operators.call("solve", options | self.keywords, a, b)

    def invert(self, options: Keywords, tensors: Tensors) -> Outputs:
        return operators.call("inv", options | self.keywords, tensors[0])

    def determinant(self, options: Keywords, tensors: Tensors, name: str) -> Outputs:
        """`name` is "det" or "slogdet"."""
        return operators.call(name, options | self.keywords, tensors[0])


class ByTriangle(Solver):
    def solve(self, options: Keywords, tensors: Tensors, b: Tensor, adjoint: bool) -> Outputs:
        return operators.call("solve_triangular", options | self.keywords | {"trans": 2 * adjoint}, tensors[0], b)

    def invert(self, options: Keywords, tensors: Tensors) -> Outputs:
        return operators.call("inv_triangular", options | self.keywords, tensors[0])


class ByLu(Solver):
    """The last two tensors are the packed factors and the pivots."""

    def solve(self, options: Keywords, tensors: Tensors, b: Tensor, adjoint: bool) -> Outputs:
        return operators.call("lu_solve", options | {"trans": 2 * adjoint}, *tensors[-2:], b)

    def invert(self, options: Keywords, tensors: Tensors) -> Outputs:
        lu = tensors[-2]
        return self.solve(options, tensors, torch.eye(lu.shape[-1], dtype=lu.dtype, device=lu.device), False)

    def determinant(self, options: Keywords, tensors: Tensors, name: str) -> Outputs:
        return operators.call(f"lu_{name}", options | {"raising": False}, *tensors[-2:])


class ByCholesky(Solver):
    """The last tensor is the lower factor."""

    def solve(self, options: Keywords, tensors: Tensors, b: Tensor, adjoint: bool) -> Outputs:
        return operators.call("cho_solve", options, tensors[-1], b)

    def invert(self, options: Keywords, tensors: Tensors) -> Outputs:
        return operators.call("cho_inv", options, tensors[-1])

    def determinant(self, options: Keywords, tensors: Tensors, name: str) -> Outputs:
        """The factor is its own U, without row swaps."""
        no_swaps = torch.arange(tensors[-1].shape[-1], dtype=torch.int32, device=tensors[-1].device)
        *root, records = ByLu({}).determinant(options, (tensors[-1], no_swaps), name)
        return (root[0] ** 2, records) if name == "det" else (root[0], 2 * root[1], records)


@dataclasses.dataclass(frozen=True)
class ByKept(Solver):
    kept: Factors
    records: Tensor | None = None
    """The reports on the factors, which also stand for those on their determinants."""

    def _call(self, name: str, options: Keywords, *tensors: Tensor, **keywords: int) -> Outputs:
        keywords_of_all = {"raising": options.get("raising", False), "kept": self.kept._name}
        return operators.call(f"kept_{name}", keywords_of_all | keywords, *tensors)

    def solve(self, options: Keywords, tensors: Tensors, b: Tensor, adjoint: bool) -> Outputs:
        return self._call("solve", options, tensors[0], b, trans=2 * adjoint)

    def invert(self, options: Keywords, tensors: Tensors) -> Outputs:
        return self._call("inv", options, tensors[0])

    def determinant(self, options: Keywords, tensors: Tensors, name: str) -> Outputs:
        *results, no_records = self._call(name, {"raising": True}, tensors[0])
        return *results, no_records if self.records is None else self.records.clone()

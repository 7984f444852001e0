"""The public functions for tensors that PyTorch tracks, under the same names and with the same parameters.

Each also takes `raising`, which is False for the _ex form. It returns its results in a flat tuple, and then the records
of its reports if it has an _ex form.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

import crout
from crout import _factors
from crout._autograd import systems
from crout._autograd.factorizations import Cholesky, Lu, Qr
from crout._autograd.least_squares import LeastSquares, PseudoInverse
from crout._autograd.operands import columns, constants, matrix, shaped_like, tensors_of, turned
from crout._autograd.products import Gram, Norm, Product, WithoutDerivative
from crout._autograd.solvers import ByCholesky, ByKept, ByLu, Outputs
from crout._autograd.structures import CholeskyFactor, Hermitian, PackedLu, Structure
from crout._cholesky import is_lower
from crout._flags import TRANSPOSE, Trans, trans_flags
from crout._kinds import COMPLEX, type_for
from crout._least_squares import rank_limit
from crout._lu import narrowable
from crout._measures import norm_kind
from crout._qr import require_mode
from crout._structures import MAX_REFACTORED_ORDER, Reading, reading
from crout._tracing import is_traced


def add(raising: bool, a: Any, b: Any, *, alpha: Any = 1, beta: Any = 1, **options: Any) -> Outputs:
    """PyTorch's own sum is as fast, and can be fused."""
    constants(raising, options)
    arrays = [operand for operand in (a, b) if not isinstance(operand, (int, float, complex))] or [a, b]
    is_complex = any(v.is_complex() if isinstance(v, Tensor) else np.iscomplexobj(v) for v in (a, b, alpha, beta))
    like = tensors_of(*arrays, type_=COMPLEX * is_complex)[0]
    factors = [factor for factor in (alpha, beta) if isinstance(factor, Tensor)]
    a, b = torch.broadcast_tensors(*(operand.to(like.dtype) for operand in tensors_of(a, b, *factors)[:2]))
    terms = [
        factor * operand for factor, operand in ((alpha, a), (beta, b)) if isinstance(factor, Tensor) or factor != 0
    ]
    return (sum(terms[1:], terms[0]) if terms else torch.zeros_like(a),)


def matmul(raising: bool, a: Any, b: Any, **options: Any) -> Outputs:
    a, b = tensors_of(a, b)
    (c,) = Product(constants(raising, options))(matrix(a.unsqueeze(0) if a.ndim == 1 else a), columns(b))
    return (shaped_like(b, c.squeeze(-2) if a.ndim == 1 else c),)


def gram(raising: bool, a: Any, **options: Any) -> Outputs:
    return Gram(constants(raising, options))(matrix(*tensors_of(a)))


def norm(raising: bool, a: Any, ord: Any = "fro", **options: Any) -> Outputs:
    norm_kind(ord)
    return Norm(constants(raising, options), ord)(matrix(*tensors_of(a)))


def rcond(raising: bool, a: Any, **options: Any) -> Outputs:
    excuse = "rcond is an estimate, and has no gradient or tangent; pass tensor.detach()"
    return WithoutDerivative(constants(raising, options), "rcond", excuse)(matrix(*tensors_of(a)))


def solve(
    raising: bool,
    a: Any,
    b: Any,
    *,
    assume_a: Any = None,
    lower: bool = False,
    transposed: bool = False,
    **options: Any,
) -> Outputs:
    a, b = tensors_of(a, b)
    system = systems.factored(constants(raising, options), reading(a, assume_a, lower, True, torch), b)
    return system.solve(b, TRANSPOSE * bool(transposed))


def inv(raising: bool, a: Any, *, assume_a: Any = None, lower: bool = False, **options: Any) -> Outputs:
    (a,) = tensors_of(a)
    return systems.unfactored(constants(raising, options), reading(a, assume_a, lower, True, torch)).invert()


def det(raising: bool, a: Any, *, assume_a: Any = None, lower: bool = False, **options: Any) -> Outputs:
    (a,) = tensors_of(a)
    return systems.factored(constants(raising, options), reading(a, assume_a, lower, False, torch)).determinant(False)


def slogdet(raising: bool, a: Any, *, assume_a: Any = None, lower: bool = False, **options: Any) -> Outputs:
    (a,) = tensors_of(a)
    return systems.factored(constants(raising, options), reading(a, assume_a, lower, False, torch)).determinant(True)


def solve_triangular(
    raising: bool, a: Any, b: Any, trans: Trans = 0, lower: bool = False, unit_diagonal: bool = False, **options: Any
) -> Outputs:
    a, b = tensors_of(a, b)
    return systems.triangle(constants(raising, options), a, lower, unit_diagonal).solve(b, trans_flags(trans))


def inv_triangular(raising: bool, a: Any, lower: bool = False, unit_diagonal: bool = False, **options: Any) -> Outputs:
    return systems.triangle(constants(raising, options), tensors_of(a)[0], lower, unit_diagonal).invert()


def lu_factor(raising: bool, a: Any, **options: Any) -> Outputs:
    return Lu(constants(raising, options))(matrix(*tensors_of(a)))


def lu_solve(raising: bool, lu_and_piv: tuple[Any, Any], b: Any, trans: Trans = 0, **options: Any) -> Outputs:
    lu, b = tensors_of(lu_and_piv[0], b)
    tensors = [matrix(lu, "LU", square=True), narrowable(torch.as_tensor(lu_and_piv[1])).to(lu.device, torch.int32)]
    return systems.System(constants(raising, options), ByLu({}), PackedLu(), tensors).solve(b, trans_flags(trans))


def cholesky(raising: bool, a: Any, lower: Any = None, *, upper: Any = None, **options: Any) -> Outputs:
    a, rule = matrix(tensors_of(a)[0], square=True), Cholesky(constants(raising, options))
    if is_lower(lower, upper):
        return rule(a)
    transpose, records = rule(a.mT)
    return transpose.mT, records


def _from_cholesky(options: dict[str, Any], factor: Tensor, lower: bool) -> systems.System:
    factor = matrix(factor, "the factor", square=True)
    return systems.System(options, ByCholesky({}), CholeskyFactor(), [factor if lower else factor.mH])


def cho_solve(raising: bool, c_and_lower: tuple[Any, bool], b: Any, **options: Any) -> Outputs:
    factor, b = tensors_of(c_and_lower[0], b)
    return _from_cholesky(constants(raising, options), factor, c_and_lower[1]).solve(b)


def cho_inv(raising: bool, c_and_lower: tuple[Any, bool], **options: Any) -> Outputs:
    return _from_cholesky(constants(raising, options), tensors_of(c_and_lower[0])[0], c_and_lower[1]).invert()


def qr(raising: bool, a: Any, mode: Any = "reduced", **options: Any) -> Outputs:
    require_mode(mode)
    a, keywords = matrix(*tensors_of(a)), constants(raising, options)
    if mode == "raw" or (mode == "complete" and a.shape[-2] > a.shape[-1]):
        excuse = f"QR in the mode {mode!r} has no gradient or tangent; use the mode 'reduced'"
        return WithoutDerivative(keywords | {"mode": mode}, "qr", excuse)(a)
    return Qr(keywords)(a)[mode == "r" :]


def pinv(raising: bool, a: Any, rcond: Any = None, *, rtol: Any = None, **options: Any) -> Outputs:
    return PseudoInverse(constants(raising, options) | {"rcond": rank_limit(rcond, rtol)})(matrix(*tensors_of(a)))


def lstsq(raising: bool, a: Any, b: Any, rcond: Any = None, **options: Any) -> Outputs:
    a, b = tensors_of(a, b)
    (rows, cols), keywords = matrix(a).shape[-2:], constants(raising, options) | {"rcond": rank_limit(rcond, None)}
    kept = None
    # Only the plain form may wait to learn that the rank is full.
    if raising and rcond is None and rows > cols > MAX_REFACTORED_ORDER and b.shape[:-2] in ((), a.shape[:-2]):
        kept = systems.kept_factors(crout.factor_qr_ex, keywords, a)
    x, *rank, records = LeastSquares(keywords, kept)(columns(b), a)
    if not raising:
        return shaped_like(b, x), records
    ranks = rank[0] if rank else x.new_full(x.shape[:-2], cols, dtype=torch.int32)
    residuals = x.real.new_empty(0)
    # A trace can't let a shape depend on the ranks.
    if rows > cols and (is_traced(torch) or bool((ranks == cols).all())):
        errors = columns(b) - Product(constants(raising, options))(a, x)[0]
        residuals = (errors * errors.conj()).real.sum(-2)
    return shaped_like(b, x), residuals, ranks, records


def factors_in_trace(raising: bool, a: Any, form: Any, lower: bool, **options: Any) -> Outputs:
    """Returns a copy of A, and its factors if a solve would store any."""
    a = matrix(*tensors_of(a)).clone()
    if a.shape[-2] != a.shape[-1]:
        return (a,)
    return tuple(systems.factored(constants(raising, options), Reading(a, form, lower)).tensors)


def with_factors(
    raising: bool, method: str, tensors: Outputs, held: tuple[Any, ...], b: Any = None, trans: Trans = 0
) -> Outputs:
    """Runs a method of kept factors. `tensors` and `held` are what `TrackedFactors` has of them."""
    (a, *factors), (name, form, lower, options) = tensors, held
    keywords = constants(raising, dict(options))
    kept = ByKept({}, _factors.named(name)) if name else None
    if b is not None:
        b = tensors_of(b, a)[0]
        if type_for(b.dtype) & ~type_for(a.dtype) & COMPLEX:
            raise TypeError("B is complex, but the factors are real; solve for its two parts, or factor a complex A")
        b = b.to(a.device, a.dtype)
    if a.shape[-2] != a.shape[-1] and b is not None:
        return _with_tall_factors(keywords, kept, a, b, trans_flags(trans))
    if kept is None:
        system = systems.with_factors(systems.unfactored(keywords, Reading(a, form, lower)), factors)
    else:
        system = systems.System(keywords, kept, Hermitian() if form == "definite" else Structure(), [a])
    if b is not None:
        return system.solve(b, trans_flags(trans))
    return system.invert() if method == "inv" else system.determinant(method == "slogdet")


def _with_tall_factors(keywords: dict[str, Any], kept: ByKept | None, a: Tensor, b: Tensor, flags: int) -> Outputs:
    if kept is None:
        rule, a = LeastSquares(keywords | {"rcond": -1, "check": False}, None), a.mH if flags else a
    else:
        rule = LeastSquares(keywords, kept, bool(flags))
    x, *_, records = rule(turned(columns(b), flags), a)
    return shaped_like(b, turned(x, flags)), records


def run(name: str, raising: bool, /, *arguments: Any, **keywords: Any) -> Outputs:
    """torch.compile puts a call of this in its graph, and then traces the operators that it comes to."""
    return tuple(globals()[name](raising, *arguments, **keywords))

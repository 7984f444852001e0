"""The library's operations as PyTorch operators, with their shapes and their rule for vmap.

Each takes its tensors and a JSON object of keywords. It returns its results and then the records of its reports, which
are empty under the keyword "raising": then it raises and warns as the plain function does.
"""

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

import crout
from crout import _factors, _lu
from crout._verdicts import REPORT_WORDS, Report

Keywords: TypeAlias = dict[str, Any]
Member: TypeAlias = tuple[Sequence[int], torch.dtype]
"""The shape and the type of one member of a result."""

_library = torch.library.Library("crout", "DEF")
_parsed = functools.lru_cache(maxsize=256)(json.loads)


def call(name: str, keywords: Keywords, *tensors: Tensor) -> tuple[Tensor, ...]:
    return tuple(getattr(torch.ops.crout, name).default(*tensors, json.dumps(keywords)))


def _batch(tensors: Sequence[Tensor], cores: Sequence[int]) -> list[int]:
    shapes = [tensor.shape[: tensor.ndim - core] for tensor, core in zip(tensors, cores, strict=True)]
    return list(shapes[0] if all(shape == shapes[0] for shape in shapes) else torch.broadcast_shapes(*shapes))


def with_mapped_batch(tensors: Sequence[Tensor], dims: Sequence[int | None], cores: Sequence[int]) -> list[Tensor]:
    """Makes the dimensions that vmap maps over the first of the batch."""
    given = list(zip(tensors, dims, cores, strict=True))
    rank = max(tensor.ndim - core - (dim is not None) for tensor, dim, core in given)
    return [
        tensor if dim is None else tensor.movedim(dim, 0)[(slice(None), *[None] * (rank + core + 1 - tensor.ndim))]
        for tensor, dim, core in given
    ]


def _define(name: str, cores: Sequence[int], count: int, run: Callable[..., Any], members: Callable[..., Any]) -> None:
    """`cores` has each operand's dimensions without the batch. `run(raising, *tensors, **keywords)` returns `count`
    results and perhaps a report, and `members(keywords, *tensors)` describes those results."""

    def compute(*arguments: Any) -> tuple[Tensor, ...]:
        keywords = dict(_parsed(arguments[-1]))
        tensors = [tensor.detach() if tensor.requires_grad else tensor for tensor in arguments[:-1]]  # for shortcuts
        found, report = run(keywords.pop("raising", False), *tensors, **keywords)
        results = (found,) if count == 1 else tuple(found)
        if report is not None:
            return (*results, report._records.view(torch.int64))
        return (*results, results[0].new_empty((*_batch(tensors, cores), 0), dtype=torch.int64))

    def describe(*arguments: Any) -> tuple[Tensor, ...]:
        keywords, tensors = _parsed(arguments[-1]), arguments[:-1]
        records = ((0 if keywords.get("raising") else REPORT_WORDS,), torch.int64)
        batch = _batch(tensors, cores)
        return tuple(
            tensors[0].new_empty((*batch, *shape), dtype=dtype)
            for shape, dtype in (*members(keywords, *tensors), records)
        )

    def map_over(info: Any, dims: Sequence[int | None], *arguments: Any) -> tuple[tuple[Tensor, ...], tuple[int, ...]]:
        tensors = with_mapped_batch(arguments[:-1], dims[:-1], cores)
        return getattr(torch.ops.crout, name).default(*tensors, arguments[-1]), (0,) * (count + 1)

    operands = "".join(f"Tensor {letter}, " for letter in "abc"[: len(cores)])
    _library.define(f"{name}({operands}str keywords) -> ({', '.join(['Tensor'] * (count + 1))})")
    _library.impl(name, compute, "CompositeExplicitAutograd")
    torch.library.register_fake(f"crout::{name}", describe, lib=_library)
    torch.library.register_vmap(f"crout::{name}", map_over, lib=_library)


def _either_form(
    owner: Any, name: str, raising: bool, /, *arguments: Any, **keywords: Any
) -> tuple[Any, Report | None]:
    if raising:
        return getattr(owner, name).untracked(*arguments, **keywords), None
    result, report = getattr(owner, f"{name}_ex").untracked(*arguments, **keywords)
    return result, report


def _public(name: str, owner: Any = crout) -> Callable[..., Any]:
    return functools.partial(_either_form, owner, name)


def _lu_solve(raising: bool, lu: Tensor, pivots: Tensor, b: Tensor, **keywords: Any) -> Any:
    return _either_form(crout, "lu_solve", raising, (lu, pivots), b, **keywords)


def _with_cholesky(name: str, raising: bool, factor: Tensor, *others: Tensor, **keywords: Any) -> Any:
    return _either_form(crout, name, raising, (factor, True), *others, **keywords)


def _lstsq(raising: bool, a: Tensor, b: Tensor, **keywords: Any) -> Any:
    found, report = _either_form(crout, "lstsq", raising, a, b, **keywords)
    return (found.x, found.rank.contiguous()) if report is None else (found, report.rank.clone()), report


def _kept(name: str, raising: bool, like: Tensor, *, kept: str) -> Any:
    return _either_form(crout.Factors, name, raising, _factors.named(kept))


def _kept_solve(raising: bool, like: Tensor, b: Tensor, *, kept: str, trans: int) -> Any:
    """A batch of factors takes no larger batch of B, so the dimensions that vmap adds become more columns."""
    factors = _factors.named(kept)
    extra = b.shape[: max(b.ndim - len(factors.shape), 0)] if len(factors.shape) > 2 else ()
    wide = b.reshape(extra.numel(), *b.shape[len(extra) :]).movedim(0, -2).flatten(-2) if extra else b
    x, report = _either_form(crout.Factors, "solve", raising, factors, wide, trans)
    if extra:
        x = x.unflatten(-1, (extra.numel(), b.shape[-1])).movedim(-2, 0).unflatten(0, extra).contiguous()
    if extra and report is not None:
        report = Report(report._kind, report._records.expand(*extra, *report._records.shape).contiguous())
    return x, report


def _shaped_like(position: int) -> Callable[..., list[Member]]:
    return lambda _, *tensors: [(tensors[position].shape[-2:], tensors[0].dtype)]


def _number(_: Keywords, a: Tensor, *others: Tensor) -> list[Member]:
    return [((), a.dtype)]


def _real_number(_: Keywords, a: Tensor) -> list[Member]:
    return [((), a.dtype.to_real())]


def _sign_and_log(_: Keywords, a: Tensor, *others: Tensor) -> list[Member]:
    return [((), a.dtype), ((), a.dtype.to_real())]


def _lu_members(_: Keywords, a: Tensor) -> list[Member]:
    return [(a.shape[-2:], a.dtype), ((torch.sym_min(*a.shape[-2:]),), torch.int32)]


def _qr_members(keywords: Keywords, a: Tensor) -> list[Member]:
    rows, cols = a.shape[-2:]
    inner = rows if keywords["mode"] == "complete" else torch.sym_min(rows, cols)
    shapes = [(cols, rows), (inner,)] if keywords["mode"] == "raw" else [(rows, inner), (inner, cols)]
    return [(shape, a.dtype) for shape in shapes]


def _lstsq_members(_: Keywords, a: Tensor, b: Tensor) -> list[Member]:
    return [((a.shape[-1], b.shape[-1]), a.dtype), ((), torch.int32)]


def _kept_solution(keywords: Keywords, like: Tensor, b: Tensor) -> list[Member]:
    return [((like.shape[-2 if keywords["trans"] else -1], b.shape[-1]), b.dtype)]


_define("matmul", (2, 2), 1, _public("matmul"), lambda _, a, b: [((a.shape[-2], b.shape[-1]), a.dtype)])
_define("gram", (2,), 1, _public("gram"), lambda _, a: [((a.shape[-2],) * 2, a.dtype)])
_define("norm", (2,), 1, _public("norm"), _real_number)
_define("rcond", (2,), 1, _public("rcond"), _real_number)
_define("solve", (2, 2), 1, _public("solve"), _shaped_like(1))
_define("inv", (2,), 1, _public("inv"), _shaped_like(0))
_define("det", (2,), 1, _public("det"), _number)
_define("slogdet", (2,), 2, _public("slogdet"), _sign_and_log)
_define("solve_triangular", (2, 2), 1, _public("solve_triangular"), _shaped_like(1))
_define("inv_triangular", (2,), 1, _public("inv_triangular"), _shaped_like(0))
_define("lu_factor", (2,), 2, _public("lu_factor"), _lu_members)
_define("lu_solve", (2, 1, 2), 1, _lu_solve, _shaped_like(2))
_define("lu_det", (2, 1), 1, _public("lu_det", _lu), _number)
_define("lu_slogdet", (2, 1), 2, _public("lu_slogdet", _lu), _sign_and_log)
_define("cholesky", (2,), 1, _public("cholesky"), _shaped_like(0))
_define("cho_solve", (2, 2), 1, functools.partial(_with_cholesky, "cho_solve"), _shaped_like(1))
_define("cho_inv", (2,), 1, functools.partial(_with_cholesky, "cho_inv"), _shaped_like(0))
_define("qr", (2,), 2, _public("qr"), _qr_members)
_define("lstsq", (2, 2), 2, _lstsq, _lstsq_members)
_define("pinv", (2,), 1, _public("pinv"), lambda _, a: [(a.mT.shape[-2:], a.dtype)])
# The first operand of these only stands for the factored matrix, whose shape it has.
_define("kept_solve", (2, 2), 1, _kept_solve, _kept_solution)
_define("kept_inv", (2,), 1, functools.partial(_kept, "inv"), _shaped_like(0))
_define("kept_det", (2,), 1, functools.partial(_kept, "det"), _number)
_define("kept_slogdet", (2,), 2, functools.partial(_kept, "slogdet"), _sign_and_log)

"""Takes over a public call that PyTorch has to see. torch.compile reads this file's Python, so it stays plain."""

from typing import Any

import torch
from torch import Tensor

import crout
from crout._autograd import functions
from crout._autograd.operands import matrix, tensors_of
from crout._frameworks import kind_of
from crout._kinds import DTYPE_NAMES
from crout._structures import reading
from crout._tracing import is_traced

_KIND = kind_of(Tensor)
_WITHOUT_REPORTS = ("add", "matmul", "gram", "norm")


def _run(name: str, raising: bool, *arguments: Any, **keywords: Any) -> tuple[Tensor, ...]:
    if torch.compiler.is_dynamo_compiling():
        from crout._autograd.compiling import run

        return run(name, raising, *arguments, **keywords)
    return functions.run(name, raising, *arguments, **keywords)


def _packed(name: str, raising: bool, outputs: tuple[Tensor, ...], is_raw: bool = False) -> Any:
    if name in _WITHOUT_REPORTS:
        return outputs[0]
    result: Any = outputs[:-1]
    if len(result) == 1:
        result = result[0]
    elif name == "slogdet":
        result = crout.SlogdetResult(*result)
    elif name == "lstsq":
        result = crout.LstsqResult(*result)
    elif name == "qr" and not is_raw:
        result = crout.QRResult(*result)
    return result if raising else (result, crout.Report(_KIND, outputs[-1]))


class TrackedFactors(crout.Factors):
    """Factors whose results have derivatives with respect to the matrix.

    A trace or a transform can't keep the library's factors, so there they are tensors, which follow A in `tensors`.
    """

    def __init__(
        self, tensors: tuple[Tensor, ...], kept: crout.Factors | None, form: str, lower: bool, options: dict[str, Any]
    ) -> None:
        self._tensors, a = tensors, tensors[0]
        self._factors, self._form, self._lower = kept, form, lower
        self._keywords = tuple(options.items())
        self._batch, self._member, self._like = tuple(a.shape[:-2]), tuple(a.shape[-2:]), a

    def _use(self, method: str, raising: bool, *arguments: Any, **keywords: Any) -> Any:
        if not self._tensors:
            raise ValueError("the factors have been closed")
        held = ("" if self._factors is None else self._factors._name, self._form, self._lower, self._keywords)
        return _packed(
            method, raising, _run("with_factors", raising, method, self._tensors, held, *arguments, **keywords)
        )

    def solve(self, b: Any, trans: Any = 0) -> Any:
        return self._use("solve", True, b, trans)

    def solve_ex(self, b: Any, trans: Any = 0) -> Any:
        return self._use("solve", False, b, trans)

    def inv(self) -> Any:
        return self._use("inv", True)

    def inv_ex(self) -> Any:
        return self._use("inv", False)

    def det(self) -> Any:
        return self._use("det", True)

    def slogdet(self) -> Any:
        return self._use("slogdet", True)

    def close(self) -> None:
        self._tensors, self._factors = (), None

    def __reduce_ex__(self, protocol: Any) -> Any:
        """The copy is plain factors."""
        if self._factors is None:
            raise ValueError("the factors have been closed, or were made in a trace")
        return object.__new__, (crout.Factors,), self._factors.__getstate__()


def _factor(name: str, raising: bool, a: Tensor, assume_a: Any = None, lower: bool = False, **options: Any) -> Any:
    if is_traced(torch):
        if not raising:
            raise RuntimeError(f"{name}_ex can't be traced; call {name}, and take the report from solve_ex")
        if name == "factor_qr" and a.shape[-2] == a.shape[-1]:  # LU stands in, so pivot growth must not go unseen
            options = {**options, "check": True}
        given = reading(a, assume_a, lower, False, torch)
        tensors = _run("factors_in_trace", True, given.a, given.form, given.lower, **options)
        return TrackedFactors(tensors, None, given.form, given.lower, options)
    given = reading(matrix(*tensors_of(a)), assume_a, lower, False, torch)
    structure = {"assume_a": "pos", "lower": given.lower} if given.form == "definite" else {}
    made = getattr(crout, name if raising else f"{name}_ex").untracked(given.a.detach(), **structure, **options)
    factors = TrackedFactors((given.a,), made if raising else made[0], given.form, given.lower, options)
    return factors if raising else (factors, made[1])


def _solve_with_constant(raising: bool, factors: crout.Factors, b: Tensor, trans: Any = 0) -> Any:
    device = factors._like.device if isinstance(factors._like, Tensor) else b.device
    stand_in = torch.zeros((), dtype=getattr(torch, DTYPE_NAMES[factors._type]), device=device).expand(factors.shape)
    # The backward pass may come after the end of a `with` block. A graph, though, can't keep a copy alive.
    kept = factors if is_traced(torch) else factors._shared()
    tracked = TrackedFactors((stand_in,), kept, "general", False, dict(factors._options))
    return tracked._use("solve", raising, b, trans)


def call(public_name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if torch.jit.is_tracing():
        raise RuntimeError("torch.jit.trace can't record a call of crout; use torch.export or torch.compile")
    raising = not public_name.endswith("_ex")
    name = public_name if raising else public_name[:-3]
    if name == "Factors.solve":
        return _solve_with_constant(raising, *arguments, **keywords)
    if name in ("factor", "factor_qr"):
        return _factor(name, raising, *arguments, **keywords)
    is_raw = name == "qr" and (arguments[1] if len(arguments) > 1 else keywords.get("mode")) == "raw"
    return _packed(name, raising, _run(name, raising, *arguments, **keywords), is_raw)

"""One call of the library: its arrays brought to one kind and type, its batch, and its outputs."""

import itertools
import math
import threading
from typing import Any

import numpy as np

from crout import _native
from crout._copies import copy_in_chunks, strides_of
from crout._kinds import DOUBLE, NUMPY, Array, type_for
from crout._native import KeptFactors, Operation
from crout._operands import checked_output, gathered
from crout._options import CHECK, DEFAULT_GPU, DEVICE, Options, settings
from crout._verdicts import REPORT_WORDS, NotFiniteError, Report, complain, warn_of_growth

# The forms, which say what the last dimensions of an array are. native/batch.h reads the same letters.
MATRIX, TRANSPOSED, ADJOINT, COLUMN, ROW, NUMBER = "mthcrn"
DIMENSIONS = {MATRIX: 2, TRANSPOSED: 2, ADJOINT: 2, COLUMN: 1, ROW: 1, NUMBER: 0}

_FOR_ANY_SHAPE = {Operation.SOLVE: "; lstsq fits any shape", Operation.INV: "; pinv takes any shape"}

# Copying this many entries on a GPU costs less than a launch.
_ENTRIES_PER_LAUNCH = 1 << 16

last_call = threading.local()
"""Has the thread's latest Call as `call`, until the entry point takes it."""


def _has_one_batch_stride(array: Array, batch: tuple[int, ...]) -> bool:
    steps = [(size, stride) for size, stride in zip(batch, strides_of(array), strict=False) if size > 1]
    return all(outer == size * inner for (_, outer), (size, inner) in itertools.pairwise(steps))


class Call:
    """A call on the caller's operands. `read` and then `write` add the operation's arguments in the header's order."""

    flags = 0
    stream = 0
    alpha: complex = 1
    beta: complex = 1
    factors: KeptFactors | None = None
    batch: tuple[int, ...] = ()
    input_count = 0
    waits = False
    is_repeatable = True
    """Whether other arrays of the same layouts would take the same steps."""
    _has_run = _writes_given_array = False
    _repeats: tuple[tuple[Array, Array], ...] = ()

    def __init__(self, operation: Operation, options: Options, *operands: Array) -> None:
        self._operation, self._options = operation, options
        self.arrays: list[Array] = []
        self._forms = ""
        self.operands, self._home = gathered(operands, keeps_foreign=str(options.get("device")) != "cpu")
        self.kind, self.like, self.gpu = self._home
        self.type = 0
        for operand in self.operands:
            self.type |= type_for(operand.dtype)
        self._outs = []
        if (out := options.get("out")) is not None:
            self._outs = list(out) if isinstance(out, tuple) else [out]
        given: dict[str, Any] = {key: value for key, value in options.items() if key != "out"} if options else {}
        if self.kind.always_waits and given.get("check") is None:
            given["check"] = True
        self._settings = settings(self.gpu, **given)
        if self._settings[DEVICE] == DEFAULT_GPU:
            self._settings, self.is_repeatable = (_native.default_gpu(), *self._settings[1:]), False

    def read(self, name: str, array: Array, form: str = MATRIX, type_: int | None = None) -> tuple[int, ...]:
        """Adds an input, and returns the shape of one of its members."""
        shape: tuple[int, ...] = tuple(array.shape)
        leading = len(shape) - DIMENSIONS[form]
        if leading < 0:
            raise np.linalg.LinAlgError(f"{name} has shape {shape}, but needs at least {DIMENSIONS[form]} dimensions")
        array = self.kind.adopt(array, self.type if type_ is None else type_, self.like)
        if leading and shape[:leading] != self.batch:
            self._broadcast(name, shape[:leading])
        if self._options.get("check_finite"):
            self.is_repeatable = False
            if not self.kind.is_finite(array):
                raise NotFiniteError(f"{name} must not contain infs or NaNs under check_finite=True")
        self.arrays.append(array)
        self._forms += form
        self.input_count += 1
        return shape[leading:]

    def repeated(self, array: Array, shape: tuple[int, ...]) -> Array:
        """Returns a view of the array, broadcast to that shape."""
        view = self.kind.broadcast(array, shape)
        self._repeats += ((view, array),)
        return view

    def source_of(self, array: Array) -> Array:
        """Returns the array that an input repeats, which has the same address, or else the input."""
        return next((source for view, source in self._repeats if view is array), array)

    def read_square(self, name: str, array: Array, form: str = MATRIX) -> int:
        """Adds a square input, and returns its order."""
        rows, cols = self.read(name, array, form)
        if rows != cols:
            instead = _FOR_ANY_SHAPE.get(self._operation, "")
            raise np.linalg.LinAlgError(f"{name} is {rows} x {cols}, but must be square{instead}")
        return rows

    def write(self, shape: tuple[int, ...], form: str = MATRIX, type_: int | None = None) -> Array:
        """Adds and returns an output whose members have that shape: the next of `out`, or a new one."""
        shape, type_ = self.batch + shape, self.type if type_ is None else type_
        if self._outs:
            array = checked_output(self._outs.pop(0), shape, type_, self._home)
            self._writes_given_array, self.is_repeatable = True, False
        elif form == MATRIX and self._options.get("_by_columns"):  # as PyTorch's own kernels lay out their results
            array = self.kind.empty((*shape[:-2], shape[-1], shape[-2]), type_, self.like).mT
        else:
            array = self.kind.empty(shape, type_, self.like)
        self.arrays.append(array)
        self._forms += form
        return array

    def write_unwanted(self, shape: tuple[int, ...]) -> None:
        """Adds an output that the caller doesn't get."""
        self.arrays.append(self.kind.empty(self.batch + shape, self.type, self.like))
        self._forms += MATRIX

    def write_over(self, name: str, shape: tuple[int, ...], form: str = MATRIX) -> Array:
        """Like `write`, but takes the place of the last input, "a" or "b", if SciPy's keyword allows it."""
        *others, last = self.arrays
        if self._options.get(f"overwrite_{name}") and self.kind is NUMPY and not self._outs:
            is_whole = last.shape == self.batch + shape and last.flags.f_contiguous and last.flags.writeable
            if is_whole and not any(np.may_share_memory(last, other) for other in others):
                self._outs = [last]
        return self.write(shape, form)

    def solution(self, b: Array, rows: int | None = None) -> Array:
        """Adds right-hand sides, which are one vector only if they have one dimension, and returns their solution."""
        form = COLUMN if b.ndim <= 1 else MATRIX
        shape = self.read("B", b, form)
        return self.write_over("b", shape, form) if rows is None else self.write((rows, *shape[1:]), form)

    def plan(self) -> tuple[Any, ...]:
        """Returns the arguments that `_native.run` and a shortcut have in common."""
        exported = list(map(self.kind.export, self.arrays))
        pool = None if self.gpu is None else self.kind.pool()
        return (
            self._operation, self._forms, exported, self.flags, self.alpha, self.beta, self._settings, self.waits, pool,
        )  # fmt: skip

    def run(self, wait: bool = False) -> bool:
        """Starts the work, and returns whether a verdict is known to be bad."""
        if self._outs:
            raise TypeError("out has more arrays than the call has results")
        if self.gpu is not None:
            self.stream = self.kind.stream(self.gpu)
            self.waits = wait or self.kind.always_waits
            if len(self.batch) > 1:
                self.join_batch(_ENTRIES_PER_LAUNCH)
        try:
            doubtful = self._run_once()
        except MemoryError:
            if self.gpu is None or self._writes_given_array or self.kind.is_capturing(self.gpu):
                raise
            # Kept factors and a thread's first call need memory from the driver, which the library's cache may hold.
            self.kind.empty_cache(self.gpu)
            doubtful = self._run_once()
        self.is_repeatable &= self.like is not None and not (doubtful or self._has_run or self.factors)
        self._has_run = True
        last_call.call = self
        return doubtful

    def run_reporting(self) -> Report:
        report = self._write_report()
        self.run()
        return report

    def run_raising(self, singular_is_fine: bool = False) -> None:
        """Waits for the work, and raises or warns for a bad matrix."""
        # Reports can outweigh a batch of small matrices, so a batch gets them only from a second run, if it needs them.
        # So does a solve with kept factors, whose report costs a further residual.
        runs_once = math.prod(self.batch) == 1 and self._operation != Operation.FACTORS_SOLVE
        if runs_once or self._writes_given_array or self.run(wait=True):
            self.run_reporting_and_raising(singular_is_fine)

    def run_reporting_and_raising(self, singular_is_fine: bool = False) -> Report:
        report = self._write_report()
        if self.run(wait=True):
            check_finite = self._options.get("check_finite")
            complain(report._on_host(), singular_is_fine, nan_is_fine=check_finite is not None and not check_finite)
        return report

    def run_warning_of_growth(self) -> None:
        """Runs a determinant or rcond, for which a singular or non-finite matrix is a result, but pivot growth is not.

        Only checking finds growth, so work on a GPU is waited for only if it is checked, and not being captured.
        """
        wait = False
        if self.gpu is not None and self._settings[CHECK] == 1:
            wait, self.is_repeatable = not self.kind.is_capturing(self.gpu), False
        # A NaN in one member hides growth in another from the call's status, so the reports have to tell.
        if self.run(wait) and (wait or self.gpu is None):
            report = self._write_report()
            self.run(wait)
            warn_of_growth(report._on_host())

    def join_batch(self, max_entries: float = math.inf) -> None:
        """Gives each input one batch stride, by a copy if need be, so that the work takes one call and not one a row.

        Leaves alone an input with more than `max_entries` in a row of the batch.
        """
        for i, (array, form) in enumerate(zip(self.arrays[: self.input_count], self._forms, strict=False)):
            leading = array.ndim - DIMENSIONS[form]
            member = tuple(array.shape[leading:])
            joined = not leading or (array.shape[:leading] == self.batch and self.kind.is_packed(array))
            if joined or self.batch[-1] * math.prod(member) > max_entries:
                continue
            whole = self.kind.broadcast(array, self.batch + member)
            if self.gpu is not None:
                self.arrays[i] = self.kind.with_one_batch_stride(whole, member)
            elif not _has_one_batch_stride(whole, self.batch):
                self.arrays[i] = copy_in_chunks(whole, self.kind.empty(whole.shape, self.type, self.like))

    def _run_once(self) -> bool:
        arguments: tuple[Any, ...] = (*self.plan(), self.stream, self.factors)
        return _native.run(*arguments)

    def _write_report(self) -> Report:
        kind = NUMPY if self.kind.always_waits else self.kind
        self.arrays.append(kind.empty((*self.batch, REPORT_WORDS), DOUBLE, self.like))
        self._forms += ROW
        return Report(kind, self.arrays[-1])

    def _broadcast(self, name: str, batch: tuple[int, ...]) -> None:
        try:
            self.batch = np.broadcast_shapes(self.batch, batch) if self.batch else batch
        except ValueError:
            raise ValueError(f"{name} has the batch shape {batch}, which doesn't broadcast with {self.batch}") from None

"""One call of the library: its arrays brought to one kind and type, its batch, and its outputs."""

import itertools
import math

import numpy as np

from crout import _native
from crout._copies import copy_in_chunks, strides_of
from crout._kinds import DOUBLE, NUMPY, Array, as_numpy, kind_of, type_for
from crout._native import KeptFactors, Operation
from crout._options import CHECK, DEFAULT_GPU, DEVICE, Options, settings
from crout._verdicts import REPORT_WORDS, Report, complain, warn_of_growth

# The forms, which say what the last dimensions of an array are. native/batch.h reads the same letters.
MATRIX, TRANSPOSED, ADJOINT, COLUMN, ROW, NUMBER = "mthcrn"
_DIMENSIONS = {MATRIX: 2, TRANSPOSED: 2, ADJOINT: 2, COLUMN: 1, ROW: 1, NUMBER: 0}

_FOR_ANY_SHAPE = {Operation.SOLVE: "; lstsq fits any shape", Operation.INV: "; pinv takes any shape"}

# Copying this many entries on a GPU costs less than a launch.
_ENTRIES_PER_LAUNCH = 1 << 16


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

    def __init__(self, operation: Operation, options: Options, *operands: Array) -> None:
        kind, like, gpu, type_ = NUMPY, None, None, 0
        self.operands = []
        for operand in operands:
            found = kind_of(type(operand))  # type: ignore[arg-type]
            if found is NUMPY:
                operand = as_numpy(operand)
            elif like is not None and found.module is not kind.module:
                raise TypeError("PyTorch and CuPy arrays can't be mixed; convert one with from_dlpack")
            elif gpu is None:
                kind, like, gpu = found, operand, found.gpu(operand)
            type_ |= type_for(operand.dtype)
            self.operands.append(operand)
        if like is not None:
            kind.admit(self.operands)
        self.kind, self.like, self.gpu, self.type = kind, like, gpu, type_
        self._operation = operation
        self._settings = settings(gpu, **options)
        if self._settings[DEVICE] == DEFAULT_GPU:
            self._settings = (_native.default_gpu(), *self._settings[1:])
        self._arrays: list[Array] = []
        self._forms = ""

    def read(self, name: str, array: Array, form: str = MATRIX, type_: int | None = None) -> tuple[int, ...]:
        """Adds an input, and returns the shape of one of its members."""
        shape: tuple[int, ...] = tuple(array.shape)
        leading = len(shape) - _DIMENSIONS[form]
        if leading < 0:
            raise np.linalg.LinAlgError(f"{name} has shape {shape}, but needs at least {_DIMENSIONS[form]} dimensions")
        array = self.kind.adopt(array, self.type if type_ is None else type_, self.like)
        if leading and shape[:leading] != self.batch:
            self._broadcast(name, shape[:leading])
        self._arrays.append(array)
        self._forms += form
        return shape[leading:]

    def read_square(self, name: str, array: Array, form: str = MATRIX) -> int:
        """Adds a square input, and returns its order."""
        rows, cols = self.read(name, array, form)
        if rows != cols:
            instead = _FOR_ANY_SHAPE.get(self._operation, "")
            raise np.linalg.LinAlgError(f"{name} is {rows} x {cols}, but must be square{instead}")
        return rows

    def write(self, shape: tuple[int, ...], form: str = MATRIX, type_: int | None = None) -> Array:
        """Adds and returns a new output, whose members have that shape."""
        array = self.kind.empty(self.batch + shape, self.type if type_ is None else type_, self.like)
        self._arrays.append(array)
        self._forms += form
        return array

    def solution(self, b: Array, rows: int | None = None) -> Array:
        """Adds right-hand sides, which are one vector only if they have one dimension, and returns their solution."""
        form = COLUMN if b.ndim <= 1 else MATRIX
        shape = self.read("B", b, form)
        return self.write(shape if rows is None else (rows, *shape[1:]), form)

    def run(self, wait: bool = False) -> bool:
        """Starts the work, and returns whether a verdict is known to be bad."""
        if self.gpu is not None:
            self.stream = self.kind.stream(self.gpu)
            if len(self.batch) > 1:
                self.join_batch(_ENTRIES_PER_LAUNCH)
        exported = list(map(self.kind.export, self._arrays))
        return _native.run(
            self._operation, self._forms, exported, self.flags, self.alpha, self.beta, self.factors, self._settings,
            self.stream, wait and self.gpu is not None,
        )  # fmt: skip

    def run_reporting(self) -> Report:
        records = self.write((REPORT_WORDS,), ROW, DOUBLE)
        self.run()
        return Report(self.kind, records)

    def run_raising(self, singular_is_fine: bool = False) -> None:
        """Waits for the work, and raises or warns for a bad matrix."""
        # Reports can outweigh a batch of small matrices, so a batch gets them only from a second run, if it needs them.
        single = math.prod(self.batch) == 1
        if single or self.run(wait=True):
            self.run_reporting_and_raising(singular_is_fine)

    def run_reporting_and_raising(self, singular_is_fine: bool = False) -> Report:
        records = self.write((REPORT_WORDS,), ROW, DOUBLE)
        if self.run(wait=True):
            complain(Report(NUMPY, self.kind.to_numpy(records)), singular_is_fine)
        return Report(self.kind, records)

    def run_warning_of_growth(self) -> None:
        """Runs a determinant or rcond, for which a singular or non-finite matrix is a result, but pivot growth is not.

        Only checking finds growth, so work on a GPU is waited for only if it is checked, and not being captured.
        """
        wait = self.gpu is not None and self._settings[CHECK] == 1 and not self.kind.is_capturing(self.gpu)
        # A NaN in one member hides growth in another from the call's status, so the reports have to tell.
        if self.run(wait) and (wait or self.gpu is None):
            records = self.write((REPORT_WORDS,), ROW, DOUBLE)
            self.run(wait)
            warn_of_growth(Report(NUMPY, self.kind.to_numpy(records)))

    def join_batch(self, max_entries: float = math.inf) -> None:
        """Gives each input one batch stride, by a copy if need be, so that the work takes one call and not one a row.

        Leaves alone an input with more than `max_entries` in a row of the batch.
        """
        for i, (array, form) in enumerate(zip(self._arrays, self._forms, strict=True)):
            leading = array.ndim - _DIMENSIONS[form]
            member = tuple(array.shape[leading:])
            joined = not leading or (array.shape[:leading] == self.batch and self.kind.is_packed(array))
            if joined or self.batch[-1] * math.prod(member) > max_entries:
                continue
            whole = self.kind.module.broadcast_to(array, self.batch + member)
            if self.gpu is not None:
                self._arrays[i] = whole.reshape(math.prod(self.batch), *member).reshape(whole.shape)
            elif not _has_one_batch_stride(whole, self.batch):
                self._arrays[i] = copy_in_chunks(whole, self.kind.empty(whole.shape, self.type, self.like))

    def _broadcast(self, name: str, batch: tuple[int, ...]) -> None:
        try:
            self.batch = np.broadcast_shapes(self.batch, batch) if self.batch else batch
        except ValueError:
            raise ValueError(f"{name} has the batch shape {batch}, which doesn't broadcast with {self.batch}") from None

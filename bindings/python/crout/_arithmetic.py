"""Sums and products. They pass NaN and Inf on, and don't wait for a GPU."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from crout._call import COLUMN, MATRIX, NUMBER, ROW, Call
from crout._entry import entry
from crout._host_operands import refuse_hidden_state
from crout._kinds import COMPLEX, Array, type_for
from crout._native import Operation
from crout._options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

_NUMBERS = (int, float, complex)


@entry
def add(a: Array, b: Array, *, alpha: complex = 1, beta: complex = 1, **options: Unpack[Options]) -> Array:
    """Returns alpha * a + beta * b, broadcast like `numpy.add`. An operand whose factor is 0 is not read."""
    call = Call(Operation.ADD, options, a, b)
    weak = [type(operand) in _NUMBERS for operand in (a, b)]
    if weak[0] != weak[1]:  # as in NumPy, a Python number takes the array's precision
        call.type = (call.type & COMPLEX) | type_for(call.operands[weak[0]].dtype)
    for factor in (alpha, beta):
        if type(factor) not in _NUMBERS:
            refuse_hidden_state(factor)
    if np.iscomplexobj(alpha) or np.iscomplexobj(beta):
        call.type |= COMPLEX
    call.alpha, call.beta = complex(alpha), complex(beta)

    a, b = (call.kind.adopt(operand, call.type, call.like) for operand in call.operands)
    if a.shape != b.shape:
        shape = np.broadcast_shapes(a.shape, b.shape)
        a, b = (call.repeated(operand, shape) for operand in (a, b))
    form = (NUMBER, ROW, MATRIX)[min(a.ndim, 2)]
    call.read("A", a, form)
    c = call.write(call.read("B", b, form), form)
    call.run()
    return call.kind.result(c)


@entry
def matmul(a: Array, b: Array, **options: Unpack[Options]) -> Array:
    """Returns a @ b, like `numpy.matmul`."""
    call = Call(Operation.MULTIPLY, options, a, b)
    a, b = call.operands
    rows = call.read("A", a, MATRIX if a.ndim > 1 else ROW)[:-1]
    cols = call.read("B", b, MATRIX if b.ndim > 1 else COLUMN)[1:]
    c = call.write(rows + cols, MATRIX if rows and cols else COLUMN if rows else ROW if cols else NUMBER)
    call.run()
    return call.kind.result(c)


@entry
def gram(a: Array, **options: Unpack[Options]) -> Array:
    """Returns a @ a.conj().mT, exactly Hermitian, in about half the time of that product."""
    call = Call(Operation.GRAM, options, a)
    rows, _ = call.read("A", call.operands[0])
    c = call.write((rows, rows))
    call.run()
    return c

"""Turns a call that has just run into a plan, with which native/shortcuts.cpp repeats it on other arrays."""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from crout._call import Call
from crout._kinds import Array
from crout._native import Shortcuts
from crout._verdicts import Report

Packer: TypeAlias = Callable[[list[Array]], Any]

# After a bad verdict the call runs again in the usual way, so a call that can learn of one has to be short.
_MAX_ENTRIES_RUN_TWICE = 1 << 18
_MAX_SHARED_RECORD_BYTES = 4096


def _packer(result: Any, outputs: list[Array]) -> Packer | None:
    """Returns what makes such a result of other outputs, or None if more than outputs went into it."""
    if isinstance(result, tuple) and len(result) == 2:
        first, second = (_packer(part, outputs) for part in result)
        if first is None or second is None:
            return None
        class_: Any = type(result)
        if class_ is tuple:
            return lambda made: (first(made), second(made))
        return lambda made: class_(first(made), second(made))
    if isinstance(result, Report):
        kind, last = result._kind, len(outputs) - 1
        return lambda made: Report(kind, *made[last:])
    return next((operator.itemgetter(i) for i, output in enumerate(outputs) if output is result), None)


def _slab(call: Call, result: Any) -> tuple[Callable[[], Array] | None, int, Callable[[], bool] | None]:
    """Returns the fields of native/shortcuts.h's record_slab."""
    records = call.arrays[-1]
    if not (isinstance(result, tuple) and isinstance(result[-1], Report)) or records.nbytes > _MAX_SHARED_RECORD_BYTES:
        return None, 0, None
    is_capturing = None if call.gpu is None else call.kind.capture_finder(call.gpu)
    return call.kind.slab_maker(records, Shortcuts.SLAB_RECORDS), records.nbytes, is_capturing


def learn(shortcuts: Shortcuts, call: Call, arguments: tuple[Any, ...], keywords: dict[str, Any], result: Any) -> None:
    kind, inputs, outputs = call.kind, call.arrays[: call.input_count], call.arrays[call.input_count :]
    if not all(map(kind.is_repeatable, inputs)):
        return
    # Keywords may come in any order, so a plan takes its arrays only by position.
    values = [item for value in arguments for item in (value if type(value) is tuple else [value])]
    arrays = [id(value) for value in values if kind.is_repeatable(value)]
    if arrays != [id(call.source_of(each)) for each in inputs] or any(map(kind.is_repeatable, keywords.values())):
        return
    if (call.gpu is None or call.waits) and any(math.prod(a.shape) > _MAX_ENTRIES_RUN_TWICE for a in call.arrays):
        return
    if pack := _packer(result, outputs):
        stream = None if call.gpu is None else kind.stream_finder(call.gpu)
        makers = tuple(map(kind.maker, outputs))
        shortcuts.add(arguments, keywords, *call.plan(), stream, makers, pack, *_slab(call, result))

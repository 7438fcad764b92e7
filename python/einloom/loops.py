"""Lets einloom see a nest's plain `for` loops, while it is lifted or inside a parallel loop.

Python gives no hook for them, so `range` and `min` are shadowed in the nest's module for that time.
The stand-ins act as the built-ins for all other code.
"""

from __future__ import annotations

import builtins
import dis
import sys
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar

from einloom import _core

if TYPE_CHECKING:
    from einloom.lifting.tracer import Tracer

T = TypeVar("T")

tracer: ContextVar[Tracer | None] = ContextVar("tracer", default=None)
_GET_ITER, _FOR_ITER = dis.opmap["GET_ITER"], dis.opmap["FOR_ITER"]


def starts_for_loop(frame: FrameType) -> bool:
    """Whether the frame is asking for the iterator of a `for` statement."""
    code, at = frame.f_code.co_code, frame.f_lasti + 2
    while at < len(code) and code[at] in (dis.EXTENDED_ARG, dis.opmap.get("CACHE")):
        at += 2
    return code[frame.f_lasti] == _GET_ITER and at < len(code) and code[at] == _FOR_ITER


def lockstep(items: Iterable[tuple[int, T]], fanout: _core.Level | None = None) -> Iterator[T]:
    """Runs a loop, across a fanout or in time, and tells the recorder each item's index."""
    _core.open_loop(fanout)
    try:
        for index, item in items:
            _core.advance(index)
            yield item
    finally:
        _core.close_loop()


class _Steps:
    """A range inside a parallel loop."""

    def __init__(self, values: range) -> None:
        self._values = values

    def __iter__(self) -> Iterator[int]:
        # Only a `for` statement is sure to end its loop before the one around it goes on.
        if not _core.in_parallel() or not starts_for_loop(sys._getframe(1)):
            return iter(self._values)
        return lockstep(enumerate(self._values))

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, key: Any) -> Any:
        return self._values[key]

    def __eq__(self, other: object) -> bool:
        return self._values == (other._values if isinstance(other, _Steps) else other)

    def __hash__(self) -> int:
        return hash(self._values)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._values, name)


class _RangeType:
    def __call__(self, *bounds: Any) -> Any:
        if active := tracer.get():
            return active.range(*bounds)
        return _Steps(range(*bounds)) if _core.in_parallel() else range(*bounds)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, range | _Steps)


def _min(*values: Any, **options: Any) -> Any:
    if not options and (active := tracer.get()):
        return active.least(*values)
    return min(*values, **options)


STAND_INS = {"range": _RangeType(), "min": _min}
_users: Counter[int] = Counter()
_lock = threading.Lock()


@contextmanager
def shadowed(namespace: dict[str, Any]) -> Iterator[None]:
    with _lock:
        _users[id(namespace)] += 1
        for name, stand_in in STAND_INS.items():
            if namespace.get(name, getattr(builtins, name)) is getattr(builtins, name):
                namespace[name] = stand_in
    try:
        yield
    finally:
        with _lock:
            _users[id(namespace)] -= 1
            if not _users[id(namespace)]:
                del _users[id(namespace)]
                for name, stand_in in STAND_INS.items():
                    if namespace.get(name) is stand_in:
                        del namespace[name]

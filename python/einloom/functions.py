"""Functions of elements that a nest can record, check and lift."""

import builtins
import math
from collections.abc import Callable
from typing import Any

from einloom import _core, loops
from einloom.errors import InputError, NestError


class Function:
    """A function of elements, known to the checker and the lifter by its name."""

    def __init__(self, name: str, compute: Callable[..., Any] | None) -> None:
        self.name = name
        self._compute = compute or self._undefined

    def _undefined(self, *_: object) -> None:
        raise NestError(f"to run on data, define it: function({self.name!r}, compute)")

    def __call__(self, first: Any, *others: Any) -> Any:
        if active := loops.tracer.get():
            return active.call(self.name, (first, *others))
        return _core.call_function(self.name, self._compute, (first, *others))

    def __repr__(self) -> str:
        return f"function({self.name!r})"


def function(name: str, compute: Callable[..., Any] | None = None) -> Function:
    """The function that an Einsum calls `name`. Those of `math`, and `abs`, need no `compute`."""
    if name in ("max", "min"):
        if compute is not None:
            raise InputError(f"'{name}' has its usual meaning, and takes no other")
        return Function(name, getattr(builtins, name))
    return Function(name, compute or (abs if name == "abs" else getattr(math, name, None)))


maximum = function("max")
minimum = function("min")

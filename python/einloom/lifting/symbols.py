"""Indices that depend on loops which have not been run."""

from __future__ import annotations

import operator
import sys
from typing import Any, NamedTuple, NoReturn

from einloom import loops
from einloom.errors import LiftError


class Place(NamedTuple):
    file: str
    line: int

    def refuse(self, reason: str) -> NoReturn:
        error = LiftError(reason, self.file, self.line)
        # The nest may catch the exception, but that does not make it liftable.
        if active := loops.tracer.get():
            active.failure = active.failure or error
        raise error


def here() -> Place:
    """The line of the nest that is running."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("einloom."):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno)


# A constant, and a coefficient for each loop, by the loop's number. A loop counts from 0 by 1.
Affine = tuple[int, dict[int, int]]

_MOST_PARTS = 4096


def plus(a: Affine, b: Affine, times: int = 1) -> Affine:
    terms = a[1]
    if not terms and times == 1:
        terms = b[1]
    elif b[1]:
        terms = dict(terms)
        for loop, coefficient in b[1].items():
            if total := terms.get(loop, 0) + times * coefficient:
                terms[loop] = total
            else:
                terms.pop(loop, None)
    return a[0] + times * b[0], terms


def least(parts: list[Affine]) -> list[Affine]:
    """Without the parts that differ from a smaller one only in their constant."""
    if len(parts) == 1 or (len(parts) == 2 and parts[0][1] != parts[1][1]):
        return parts
    kept: dict[frozenset[tuple[int, int]], Affine] = {}
    for part in parts:
        key = frozenset(part[1].items())
        if key not in kept or part[0] < kept[key][0]:
            kept[key] = part
    if len(kept) > _MOST_PARTS:
        here().refuse("this index has too many cases")
    return list(kept.values())


class Unknown:
    """Something whose value differs between iterations, so that Python cannot branch on it."""

    __array_ufunc__ = None
    _advice = "clip a ragged tile with min() in its range or slice"

    def _branch(self, *_: object) -> NoReturn:
        here().refuse(f"a condition on this differs between iterations; {self._advice}")

    def _compute(self, other: Any) -> Any:
        here().refuse(
            "an index must be a sum of loop variables with constant factors, and a bound may "
            "also use min() and //"
        )

    def _convert(self) -> Any:
        return self._compute(None)

    __bool__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _branch
    __index__ = __int__ = __float__ = __hash__ = __abs__ = __neg__ = _convert
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _compute
    __floordiv__ = __rfloordiv__ = __truediv__ = __rtruediv__ = __mod__ = __rmod__ = _compute
    __divmod__ = __pow__ = __rpow__ = __lshift__ = __rshift__ = __and__ = __xor__ = _compute


class Index(Unknown):
    """The least of some affine parts."""

    def __init__(self, parts: list[Affine]) -> None:
        self.parts = parts

    def affine(self) -> Affine:
        if len(self.parts) > 1:
            here().refuse("min() can bound a range or a slice from above, and do nothing else")
        return self.parts[0]

    def __add__(self, other: Any) -> Any:
        if type(other) is int:
            return Index([(constant + other, terms) for constant, terms in self.parts])
        others = index(other).parts
        return Index(least([plus(a, b) for a in self.parts for b in others]))

    def __sub__(self, other: Any) -> Any:
        taken = index(other).affine()
        return Index([plus(part, taken, -1) for part in self.parts])

    def __rsub__(self, other: Any) -> Any:
        return index(other) - self

    def __mul__(self, other: Any) -> Any:
        times = operator.index(other)
        parts = self.parts if times > 0 else [self.affine()]
        return Index([plus((0, {}), part, times) for part in parts])

    def __neg__(self) -> Any:
        return self * -1 if len(self.parts) == 1 else _Negated(self)

    def __floordiv__(self, other: Any) -> Any:
        divisor = operator.index(other)
        if divisor < 1:
            self._convert()
        if all(c % divisor == 0 for _, terms in self.parts for c in terms.values()):
            return Index(
                [(a // divisor, {k: c // divisor for k, c in t.items()}) for a, t in self.parts]
            )
        return Quotient(self, divisor)

    def __truediv__(self, other: Any) -> Any:
        return _Ratio(self, operator.index(other))

    def __repr__(self) -> str:
        return "<an index that differs between iterations>"

    def __radd__(self, other: Any) -> Any:
        return self + other

    def __rmul__(self, other: Any) -> Any:
        return self * other


class Quotient(Unknown):
    """`dividend // divisor`, which can only end a range."""

    def __init__(self, dividend: Index, divisor: int) -> None:
        self.dividend, self.divisor = dividend, divisor

    def __add__(self, other: Any) -> Any:
        return Quotient(self.dividend + index(other) * self.divisor, self.divisor)

    def __neg__(self) -> Any:
        return (self.divisor - 1 - self.dividend) // self.divisor

    def __radd__(self, other: Any) -> Any:
        return self + other


class _Ratio(Unknown):
    """On its way to math.ceil."""

    def __init__(self, dividend: Index, divisor: int) -> None:
        self.dividend, self.divisor = dividend, divisor

    def __ceil__(self) -> Any:
        return (self.dividend + (self.divisor - 1)) // self.divisor


class _Negated(Unknown):
    """On its way through -(-n // d)."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __floordiv__(self, other: Any) -> Any:
        return _Negated((self.value + (other - 1)) // other)

    def __neg__(self) -> Any:
        return self.value


def index(value: Any) -> Index:
    return value if isinstance(value, Index) else Index([(operator.index(value), {})])

"""MAESTRO's layers and directives as Python calls. They are written out and read as its files."""

from __future__ import annotations

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from einloom.errors import InputError


def word(text: str, what: str) -> str:
    """`text`, if it can stand in a file without changing what is around it."""
    if not isinstance(text, str) or not re.fullmatch(r"[\w.'’-]+(/[\w.'’-]+)*", text):
        raise InputError(f"{what} may hold only letters, digits and . ' - _ /, not {text!r}")
    return text


@dataclass(frozen=True)
class Size:
    """A number that depends on a layer's sizes."""

    text: str

    def __add__(self, other: Size | int) -> Size:
        return Size(f"({self.text}+{_number(other)})")

    def __sub__(self, other: Size | int) -> Size:
        return Size(f"({self.text}-{_number(other)})")

    def __rsub__(self, other: int) -> Size:
        return Size(f"({_number(other)}-{self.text})")

    def __mul__(self, other: Size | int) -> Size:
        return Size(f"({self.text}*{_number(other)})")

    def __floordiv__(self, other: Size | int) -> Size:
        return Size(f"({self.text}/{_number(other)})")

    def __rfloordiv__(self, other: int) -> Size:
        return Size(f"({_number(other)}/{self.text})")

    __radd__ = __add__
    __rmul__ = __mul__


def _number(value: Size | int) -> str:
    if isinstance(value, Size):
        return value.text
    whole = operator.index(value)
    return str(whole) if whole >= 0 else f"(0-{-whole})"


def Sz(dimension: str) -> Size:
    """The layer's size of a dimension. It takes + - * and //."""
    return Size(f"Sz({word(dimension, 'a dimension')})")


@dataclass(frozen=True)
class _Map:
    size: Size | int
    offset: Size | int
    dimension: str

    def __str__(self) -> str:
        numbers = f"{_number(self.size)},{_number(self.offset)}"
        return f"{type(self).__name__}({numbers}) {word(self.dimension, 'a dimension')};"


class TemporalMap(_Map):
    """At step i, every unit holds `size` of the dimension from i * `offset` on."""


class SpatialMap(_Map):
    """Unit i holds `size` of the dimension from i * `offset` on."""


@dataclass(frozen=True)
class Cluster:
    """The directives after it apply within groups of `size` units."""

    size: Size | int

    def __str__(self) -> str:
        return f"Cluster({_number(self.size)});"


Directive = TemporalMap | SpatialMap | Cluster


def dataflow_text(directives: Sequence[Directive]) -> str:
    for directive in directives:
        if not isinstance(directive, Directive):
            raise InputError(f"expected a TemporalMap, SpatialMap or Cluster, not {directive!r}")
    return "Dataflow { " + "\n".join(map(str, directives)) + " }"


@dataclass(frozen=True)
class Layer:
    """A layer for `load`. `stride` is one number, or those of Y and X."""

    name: str
    type: str
    dimensions: Mapping[str, int]
    dataflow: Sequence[Directive] | None = None
    stride: int | tuple[int, int] = 1

    def __str__(self) -> str:
        rows, columns = self.stride if isinstance(self.stride, Sequence) else (self.stride,) * 2
        sizes = (f"{word(k, 'a dimension')}: {_number(v)}" for k, v in self.dimensions.items())
        return (
            f"Layer {word(self.name, 'a name')} {{ Type: {word(self.type, 'a type')} "
            f"Stride {{ Y: {_number(rows)}, X: {_number(columns)} }} "
            f"Dimensions {{ {', '.join(sizes)} }} "
            f"{'' if self.dataflow is None else dataflow_text(self.dataflow)} }}"
        )

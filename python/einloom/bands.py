"""Loops over a convolution's inputs, for input-stationary nests."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from einloom import _core, loops
from einloom.errors import InputError

Part = Literal["inputs", "outputs", "filters"]


class Band:
    """The operations along one axis of a convolution, at which `input = stride * output + filter`.

    A tile of inputs is a diagonal band of them, which plain ranges cannot describe. Each method
    that cuts a band is for a `for` statement, and gives smaller bands.
    """

    def __init__(self, outputs: int, filters: int, stride: int = 1) -> None:
        if min(map(operator.index, (outputs, filters, stride))) < 1:
            raise InputError("a band's sizes and stride must be at least 1")
        self.stride = stride
        self._ranges: dict[Part, range] = {"outputs": range(outputs), "filters": range(filters)}

    def inputs(self, tile: int) -> Bands:
        """Bands that each read `tile` of the inputs."""
        return Bands(self, "inputs", tile)

    def outputs(self, tile: int) -> Bands:
        """Bands that each add to `tile` of the outputs."""
        return Bands(self, "outputs", tile)

    def filters(self, tile: int) -> Bands:
        """Bands that each use `tile` of the filter's positions."""
        return Bands(self, "filters", tile)

    def points(self) -> Iterable[tuple[int, int]]:
        """The output and the filter position of each operation."""
        if active := loops.tracer.get():
            return active.points(self)
        return self._points()

    def _points(self) -> Iterator[tuple[int, int]]:
        inputs, filters = self._range("inputs"), self._ranges["filters"]
        for output in _in_step(enumerate(self._ranges["outputs"])):
            base = self.stride * output
            taps = _overlap(filters, range(inputs.start - base, inputs.stop - base))
            for tap in _in_step(enumerate(taps)):
                yield output, tap

    def _range(self, part: Part) -> range:
        if part in self._ranges:
            return self._ranges[part]
        outputs, filters = self._ranges["outputs"], self._ranges["filters"]
        return range(
            self.stride * outputs[0] + filters[0], self.stride * outputs[-1] + filters.stop
        )

    def _narrowed(self, part: Part, values: range) -> Band:
        band = Band(1, 1, self.stride)
        band._ranges = ranges = {**self._ranges, part: values}
        inputs, filters = band._range("inputs"), ranges["filters"]
        first = (inputs.start - filters.stop) // self.stride + 1
        last = (inputs[-1] - filters.start) // self.stride
        ranges["outputs"] = _overlap(ranges["outputs"], range(first, last + 1))
        return band


def _overlap(a: range, b: range) -> range:
    return range(max(a.start, b.start), min(a.stop, b.stop))


def _in_step(items: Iterable[tuple[int, loops.T]]) -> Iterator[loops.T]:
    return loops.lockstep(items) if _core.in_parallel() else (item for _, item in items)


@dataclass(frozen=True)
class Bands:
    """The tiles of a band."""

    band: Band
    part: Part
    tile: int

    def __post_init__(self) -> None:
        if operator.index(self.tile) < 1:
            raise InputError(f"a tile must be at least 1, not {self.tile}")

    def numbered(self) -> Iterator[tuple[int, Band]]:
        """Those that have work, with their indices."""
        whole = self.band._range(self.part)
        for index, first in enumerate(range(0, len(whole), self.tile)):
            band = self.band._narrowed(self.part, whole[first : first + self.tile])
            if band._ranges["outputs"]:
                yield index, band

    def __iter__(self) -> Iterator[Band]:
        if active := loops.tracer.get():
            return active.cut_band(self, None, sys._getframe(1))
        return _in_step(self.numbered())

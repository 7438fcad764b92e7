"""Runs a nest once, with each loop's variable a symbol, and lists what it meets."""

from __future__ import annotations

import builtins
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

from einloom import loops
from einloom.bands import Band, Bands, Part
from einloom.errors import LiftError, NestError
from einloom.levels import Fanout, MemoryLevel
from einloom.lifting import bytecode
from einloom.lifting.symbols import (
    Affine,
    Index,
    Place,
    Quotient,
    Unknown,
    here,
    index,
    least,
    plus,
)
from einloom.lifting.values import Expression, Read, Stripe, Tile
from einloom.slices import Slice
from einloom.tensors import Tensor


@dataclass
class Loop:
    """Its variable, numbered by its place in the trace, runs while all of `room` are above 0."""

    place: Place
    name: str
    room: list[Affine]
    fanout: Fanout | None = None
    band: Band | None = None  # If it is a band's outputs or filters, which `BandCut`s divide.


@dataclass
class BandCut:
    place: Place
    band: Band  # The whole one.
    part: Part
    tile: int
    fanout: Fanout | None


@dataclass
class Keep:
    place: Place
    level: MemoryLevel
    tile: Tile
    is_first: bool
    retain: bool
    only_touched: bool
    options: dict[str, Any]
    tracer: Tracer
    parent: Tile | None = None

    def __enter__(self) -> Any:
        self.tracer.open(self)
        self.parent = self.tracer.innermost.get(self.tile.name)
        self.tracer.innermost[self.tile.name] = self.tile
        return self.tile

    def __exit__(self, failure: object, *_: object) -> None:
        if not failure:
            self.tracer.close(self)
            self.tracer.innermost[self.tile.name] = self.parent


Node = Loop | BandCut | Keep


@dataclass
class Statement:
    target: Read
    value: Expression
    path: tuple[int, ...]  # The nodes around it, outermost first.


class _Range:
    def __init__(self, tracer: Tracer, bounds: tuple[Any, ...], fanout: Fanout | None) -> None:
        self.tracer, self.bounds, self.fanout = tracer, bounds, fanout
        self.start, self.stop = (0, bounds[0]) if len(bounds) == 1 else bounds[:2]
        self.step = operator.index(bounds[2]) if len(bounds) == 3 else 1

    def __iter__(self) -> Iterator[Any]:
        frame = sys._getframe(1)
        if loops.starts_for_loop(frame):
            return self.tracer.loop(self, bytecode.loop_variables(frame)[0])
        if self.fanout or any(isinstance(bound, Unknown) for bound in self.bounds):
            here().refuse("a loop must be a `for` statement directly over its range")
        return iter(range(*self.bounds))

    def __len__(self) -> int:
        return len(range(*self.bounds))

    def __getitem__(self, key: Any) -> Any:
        return range(*self.bounds)[key]


class _Deferred:
    """Starts a loop when a `for` statement asks for its iterator."""

    def __init__(self, start: Callable[[FrameType], Iterator[Any]]) -> None:
        self.start = start

    def __iter__(self) -> Iterator[Any]:
        return self.start(sys._getframe(1))


class Tracer:
    def __init__(self) -> None:
        self.nodes: list[Node] = []  # In the order in which they open.
        self.path: tuple[int, ...] = ()  # Those that are open.
        self.reads: list[Read] = []  # Since the last statement.
        self.innermost: dict[str, Tile | None] = {}
        self.statements: dict[str, Statement] = {}  # By the tensor that each writes.
        self.failure: LiftError | None = None
        self._filled = 0  # How many nodes had opened at the last statement.
        self._stores = bytecode.Stores()
        self._wholes: dict[Band, Band] = {}
        self._latest: dict[Band, Band | None] = {}

    def run(self, nest: Callable[[], object], namespace: dict[str, Any]) -> None:
        self._top = sys._getframe()
        token = loops.tracer.set(self)
        try:
            with loops.shadowed(namespace):
                nest()
        except NestError as error:
            raise self.failure or _located(error) from None
        finally:
            loops.tracer.reset(token)
            del self._top
        if self.failure:
            raise self.failure
        if self.path:
            self._refuse_early_exit()
        if self.statements:
            self._check_reads([])
        self._stores.check_all_traced()

    def _refuse_early_exit(self) -> None:
        self.nodes[self.path[-1]].place.refuse("the loop is left early, by break or return")

    def open(self, node: Node) -> None:
        self.path += (len(self.nodes),)
        self.nodes.append(node)

    def close(self, node: Node) -> None:
        if self.nodes[self.path[-1]] is not node:
            self._refuse_early_exit()
        if self.path[-1] >= self._filled:
            node.place.refuse(
                "no statement in this block writes to a tile; to accumulate, allocate the element"
            )
        self.path = self.path[:-1]

    def _within(self, nodes: list[Node], value: Any) -> Iterator[Any]:
        for node in nodes:
            self.open(node)
        yield value
        for node in reversed(nodes):
            self.close(node)

    def range(self, *bounds: Any) -> _Range:
        if not 1 <= len(bounds) <= 3:
            builtins.range(*bounds)
        return _Range(self, bounds, None)

    def least(self, *values: Any) -> Any:
        items = tuple(values[0]) if len(values) == 1 else values
        if any(isinstance(item, Index) for item in items):
            return Index(least([part for item in items for part in index(item).parts]))
        return min(items)

    def parallel(self, fanout: Fanout, tiles: Any) -> Iterable[Any]:
        if isinstance(tiles, Bands):
            return _Deferred(lambda frame: self.cut_band(tiles, fanout, frame))
        if isinstance(tiles, builtins.range):
            return _Range(self, (tiles.start, tiles.stop, tiles.step), fanout)
        if isinstance(tiles, Iterable) and not isinstance(tiles, _Range):
            here().refuse("a parallel loop must run over a range or a count")
        return _Range(self, tiles.bounds if isinstance(tiles, _Range) else (tiles,), fanout)

    def loop(self, values: _Range, name: str) -> Iterator[Index]:
        start, stop, step = values.start, values.stop, values.step
        if step < 1:
            here().refuse("a loop must run forward")
        value = plus(index(start).affine(), (0, {len(self.nodes): step}))
        # value < n // d just when d * value < n - (d - 1).
        divisor = stop.divisor if isinstance(stop, Quotient) else 1
        end = stop.dividend - (divisor - 1) if isinstance(stop, Quotient) else index(stop)
        room = [plus(part, value, -divisor) for part in end.parts]
        return self._within([Loop(here(), name, room, values.fanout)], Index([value]))

    def _take_band(self, band: Band, rest: Band | None, frame: FrameType) -> Band:
        whole = self._wholes.get(band, band)
        if not loops.starts_for_loop(frame) or self._latest.get(whole, whole) is not band:
            here().refuse("a loop must be a `for` statement directly over the innermost band")
        self._latest[whole] = rest
        return whole

    def cut_band(self, tiles: Bands, fanout: Fanout | None, frame: FrameType) -> Iterator[Band]:
        rest = Band(1, 1, tiles.band.stride)
        self._wholes[rest] = whole = self._take_band(tiles.band, rest, frame)
        return self._within([BandCut(here(), whole, tiles.part, tiles.tile, fanout)], rest)

    def points(self, band: Band) -> Iterable[Any]:
        def start(frame: FrameType) -> Iterator[Any]:
            whole, first = self._take_band(band, None, frame), len(self.nodes)
            names = [*bytecode.loop_variables(frame), "r"]
            sizes = [len(whole._ranges["outputs"]), len(whole._ranges["filters"])]
            pair: list[Node] = [
                Loop(here(), names[i], [(sizes[i], {first + i: -1})], band=whole) for i in (0, 1)
            ]
            return self._within(pair, tuple(Index([(0, {first + i: 1})]) for i in (0, 1)))

        return _Deferred(start)

    def call(self, name: str, arguments: tuple[Any, ...]) -> Expression:
        return Expression(name, *arguments)

    def allocate(
        self,
        level: MemoryLevel,
        what: Any,
        retain: bool,
        only_touched: bool,
        options: dict[str, Any],
    ) -> Keep:
        if isinstance(what, Read):
            self.reads = [read for read in self.reads if read is not what]
            parent, indices = what.tile, what.key
        else:
            what = what if isinstance(what, Slice) else Slice(what, ())
            parent, indices = what.tile, what.indices
        is_first = isinstance(parent, Tensor)
        if not isinstance(parent, Tensor):
            parent = self._check_innermost(parent, here())
        elif parent.name in self.innermost:
            here().refuse(
                f"'{parent.name}' is allocated afresh a second time; allocate it once, around all "
                "the statements that use it"
            )
        else:
            parent = Tile(self, parent, [Stripe((0, {}), 1, [(x, {})]) for x in parent.shape])
        tile = parent.part(indices)
        return Keep(here(), level, tile, is_first, retain, only_touched, options, self)

    def _check_innermost(self, tile: Any, place: Place) -> Tile:
        if not isinstance(tile, Tile):
            place.refuse(f"'{tile.name}' must be allocated inside the function")
        innermost = self.innermost[tile.name]
        if innermost is not tile:
            around = (self.nodes[number] for number in self.path)
            if not any(isinstance(node, Keep) and node.tile is tile for node in around):
                place.refuse(f"this tile of '{tile.name}' is used after its block has ended")
            place.refuse(f"this goes past the innermost tile of '{tile.name}' to an outer one")
        return tile

    def _check_reads(self, wanted: list[Read]) -> None:
        """A statement reads its own elements, and nothing else does."""
        used, fresh = set(map(id, wanted)), set(map(id, self.reads))
        for read in self.reads:
            if id(read) not in used:
                read.place.refuse("this reads an element that the statement does not use")
            if read.path != self.path:
                read.place.refuse("this is read outside the innermost block; allocate it instead")
        for read in wanted:
            if id(read) not in fresh:
                read.place.refuse("two statements use this element; read it again for the second")
        self.reads = []

    def store(self, target: Read, value: Any) -> None:
        if target.tile.name in self.statements:
            target.place.refuse(
                f"this is a second statement that writes '{target.tile.name}', or one that runs "
                "again; each output has one, and each loop is a `for` directly over a range"
            )
        if not isinstance(value, Expression):
            target.place.refuse("the statement reads no tensor; an output needs no initial value")
        reads = list(value.reads())
        for read in (target, *reads):
            self._check_innermost(read.tile, read.place)
        self._check_reads(reads)
        self.statements[target.tile.name] = Statement(target, value, self.path)
        self._filled = len(self.nodes)
        frames = []
        frame = sys._getframe(1)
        while frame is not self._top and frame.f_back:
            if not frame.f_globals.get("__name__", "").startswith("einloom."):
                frames.append(frame)
            frame = frame.f_back
        bytecode.check_iterations_alike(frames[::-1], self._stores)


def _located(error: Exception) -> LiftError:
    place, entry = Place("", 0), error.__traceback__
    while entry:
        if not entry.tb_frame.f_globals.get("__name__", "").startswith("einloom."):
            place = Place(entry.tb_frame.f_code.co_filename, entry.tb_lineno)
        entry = entry.tb_next
    return LiftError(str(error), *place)

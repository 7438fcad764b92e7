"""The memories, fanouts and compute unit that a loop nest runs on."""

from __future__ import annotations

import itertools
import math
import operator
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, TypeVar, overload

from einloom import _core, loops
from einloom.bands import Bands
from einloom.errors import InputError, NestError
from einloom.notebooks import html_table
from einloom.slices import Slice
from einloom.tensors import Tensor

T = TypeVar("T")
_serials = itertools.count()
_NOT_RETAINED = "a recorded tile moves whole, even with retain=True; lift the nest to retain"


class Level:
    """A level's name, and the keys that it has in the native format. They are fixed."""

    __slots__ = ("_serial", "_spec", "name")

    def __init__(self, kind: str, name: str, keys: dict[str, Any]) -> None:
        self.name = name
        self._spec = {kind: name, **{key: x for key, x in keys.items() if x is not None}}
        self._serial = next(_serials)

    def __repr__(self) -> str:
        keys = [f"{key}={value!r}" for key, value in list(self._spec.items())[1:]]
        return f"{type(self).__name__}({', '.join([repr(self.name), *keys])})"


class MemoryLevel(Level):
    """A memory, which records the accesses that a nest makes to it.

    `capacity` is in bytes or has a unit, `energy` is in pJ per byte, and `bandwidth` in bytes per
    cycle. It takes a native memory's other keys too.
    """

    __slots__ = ("_ledger", "_stages")

    def __init__(
        self,
        name: str,
        capacity: int | str | None = None,
        energy: float | None = None,
        bandwidth: float | None = None,
        **keys: Any,
    ) -> None:
        keys = {"capacity": capacity, "energy": energy, "bandwidth": bandwidth, **keys}
        super().__init__("memory", name, keys)
        self._ledger = _core.Ledger(_core.Level(self._spec, name))
        self._stages = self._ledger.stages()

    def allocate(
        self,
        what: Tensor | _core.Tile | _core.Value | Slice,
        *,
        stages: int | None = None,
        retain: bool = False,
        only_touched: bool = False,
        barrier: bool = False,
        hoist: bool = False,
        async_: bool = False,
        vector: int | None = None,
        producers: int | None = None,
    ) -> AbstractContextManager[_core.Tile]:
        """Holds a tensor, or a part of a tile, in this memory for a `with` block.

        A part moves in when the block starts and, for an output, back when it ends. A part of an
        output `Tensor` itself starts empty and goes nowhere, as a fused intermediate's does.

        `stages` is the number of buffers. With `only_touched`, just the elements that the block
        uses move. `retain` keeps what the next tile shares with this one. It applies only when
        the nest is lifted, as do `barrier` and a GPU's techniques, which change time and no count.
        """
        if stages is not None and operator.index(stages) not in (self._stages or range(1, 1025)):
            raise InputError(f"'{self.name}' allows stages {self._stages or '1 to 1024'}: {stages}")
        if active := loops.tracer.get():
            flags = {"barrier": barrier or None, "hoist": hoist or None, "async": async_ or None}
            options = {"stages": stages, **flags, "vector": vector, "producers": producers}
            return active.allocate(self, what, retain, only_touched, options)
        if retain:
            warnings.warn(_NOT_RETAINED, stacklevel=2)
        return _Allocation(self, what, stages or (self._stages or [1])[0], only_touched)

    def _column(self, index: int) -> Counter[str]:
        return Counter({name: row[index] for name, row in self._ledger.totals().items()})

    @property
    def reads(self) -> Counter[str]:
        """Elements read, by tensor name."""
        return self._column(0)

    @property
    def writes(self) -> Counter[str]:
        """Elements written, by tensor name."""
        return self._column(1)

    @property
    def usage(self) -> Counter[str]:
        """The most elements held at one time in one instance, by tensor name."""
        return self._column(2)

    @property
    def total_energy(self) -> float:
        """What the accesses cost, in pJ."""
        return self._ledger.energy()

    @property
    def cycles(self) -> int:
        """For how long the busiest instance's port is busy; 0 without a bandwidth."""
        return self._ledger.cycles()

    def reset(self) -> None:
        """Forgets what has been recorded."""
        self._ledger.reset()

    def _repr_html_(self) -> str:
        columns = ("tensor", "reads", "writes", "usage")
        rows = [(name, *row) for name, row in self._ledger.totals().items()]
        return html_table(
            [{"memory": self.name, **dict(zip(columns, x, strict=True))} for x in rows]
        )


class _Allocation:
    def __init__(self, level: MemoryLevel, what: Any, stages: int, only_touched: bool) -> None:
        if isinstance(what, _core.Tile):
            what = Slice(what, ())
        elif not isinstance(what, Tensor | Slice):
            what = Slice(*_core.as_place(what))
        self._level, self._what, self._options = level, what, (stages, only_touched)
        self._open: list[tuple[_core.Tile, list[Any]]] = []

    def __enter__(self) -> _core.Tile:
        what, ledger = self._what, self._level._ledger
        part = what if isinstance(what, Slice) else Slice(what, ())
        whole: Any = part.tile
        numbers = whole._numbers() if isinstance(whole, Tensor) else []
        if isinstance(whole, Tensor):
            if math.prod(whole.shape) >= 2**63:
                raise InputError(f"'{whole.name}' has over 2^63 elements")
            info = _core.TensorInfo(whole.name, whole.shape, bool(whole.is_output), whole.bits)
            tile = ledger.open_tensor(info, part.stripes(), numbers, *self._options)
        else:
            tile = ledger.open_part(whole, part.stripes(), *self._options)
        self._open.append((tile, numbers))
        return tile

    def __exit__(self, failure: object, *_: object) -> None:
        tile, numbers = self._open.pop()
        read_blank = _core.close_tile(tile)
        tensor = self._what
        if failure or not isinstance(tensor, Tensor) or not tensor.is_output:
            return
        if read_blank and tensor._computed:
            raise NestError(
                f"'{tensor.name}' was read before it was written: an output starts empty at each "
                "allocation, so keep its block open until its last use"
            )
        tensor._receive(numbers)


class Fanout(Level):
    """`size` instances of all that is inside it. It takes a native fanout's other keys too."""

    __slots__ = ("_level",)

    def __init__(self, name: str, size: int, **keys: Any) -> None:
        super().__init__("fanout", name, {"size": size, **keys})
        self._level = _core.Level(self._spec, name)

    @overload
    def parallel(self, tiles: int) -> Iterable[int]: ...
    @overload
    def parallel(self, tiles: Iterable[T]) -> Iterable[T]: ...
    def parallel(self, tiles: Any) -> Iterable[Any]:
        """For a `for` statement: gives iteration i, of a range or a count, to instance i."""
        if active := loops.tracer.get():
            return active.parallel(self, tiles)
        return _Parallel(self._level, tiles if isinstance(tiles, Iterable) else range(tiles))


class _Parallel:
    def __init__(self, fanout: _core.Level, tiles: Iterable[Any]) -> None:
        self._fanout, self._tiles = fanout, tiles

    def __iter__(self) -> Iterator[Any]:
        return self._run(sys._getframe(1).f_globals)

    def _run(self, namespace: dict[str, Any]) -> Iterator[Any]:
        items = self._tiles.numbered() if isinstance(self._tiles, Bands) else enumerate(self._tiles)
        with loops.shadowed(namespace):
            yield from loops.lockstep(items, self._fanout)


class Compute(Level):
    """The compute unit, for `annotate`. `energy` is in pJ per operation."""

    __slots__ = ()

    def __init__(self, name: str, energy: float | None = None, **keys: Any) -> None:
        super().__init__("compute", name, {"energy": energy, **keys})


def get_actual_throughput(
    bandwidth: float, throughput: float, memory: MemoryLevel, ops: float
) -> float:
    """Operations per unit of time, if `memory` moves `bandwidth` elements in that time and the
    compute unit does `throughput` operations."""
    if bandwidth <= 0 or throughput <= 0 or ops <= 0:
        raise InputError("bandwidth, throughput and ops must be above 0")
    accesses = memory.reads.total() + memory.writes.total()
    return ops / max(accesses / bandwidth, ops / throughput)

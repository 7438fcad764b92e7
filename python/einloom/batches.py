"""Many mappings of one layer at once, for people who write their own search."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from einloom import _core
from einloom.arguments import thread_count
from einloom.designs import Design
from einloom.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

# Enough to outweigh handing a part to a thread, and few enough that Ctrl-C takes effect at once.
_SMALLEST_PART = 256
_LARGEST_PART = 4096


@dataclass(frozen=True, repr=False, eq=False)
class Batch:
    """One entry for each mapping.

    One that is invalid or does not fit has its message in `errors`, infinite energy and the largest
    possible cycles, so that it is never the least.
    """

    cycles: NDArray[np.int64]
    compute_cycles: NDArray[np.int64]
    energy: NDArray[np.float64]
    utilisation: NDArray[np.float64]
    errors: dict[int, str]

    def __len__(self) -> int:
        return len(self.cycles)

    def to_records(self) -> list[dict[str, Any]]:
        """Rows for pandas.DataFrame."""
        names = ("cycles", "compute_cycles", "energy", "utilisation")
        rows = zip(*(getattr(self, name).tolist() for name in names), strict=True)
        return [
            {**dict.fromkeys(names), "error": self.errors[index]}
            if index in self.errors
            else {**dict(zip(names, row, strict=True)), "error": None}
            for index, row in enumerate(rows)
        ]

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} mappings, {len(self.errors)} with errors>"


def _layer_of(design: Design) -> _core.Network:
    if not isinstance(design, Design):
        raise TypeError(f"expected a Design, which load() makes, not {type(design).__name__}")
    return design._only_layer()


def _score(
    count: int, threads: int | None, score_part: Callable[[_core.Columns, int, int], dict[int, str]]
) -> Batch:
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np

    usable = getattr(os, "sched_getaffinity", None)
    threads = thread_count(threads) or (len(usable(0)) if usable else os.cpu_count() or 1)
    cycles, compute_cycles = np.empty(count, np.int64), np.empty(count, np.int64)
    batch = Batch(cycles, compute_cycles, np.empty(count), np.empty(count), {})
    columns = _core.Columns(cycles, compute_cycles, batch.energy, batch.utilisation)
    size = min(max(count // (4 * threads), _SMALLEST_PART), _LARGEST_PART)
    if count <= size:
        batch.errors.update(score_part(columns, 0, count))
        return batch
    with ThreadPoolExecutor(threads) as pool:
        for errors in pool.map(
            lambda at: score_part(columns, at, at + size), range(0, count, size)
        ):
            batch.errors.update(errors)
    return batch


def evaluate_many(
    design: Design,
    mappings: Iterable[_core.Mapping | dict[str, Any]],
    *,
    threads: int | None = None,
) -> Batch:
    """Costs native mappings of a one-layer design, on all cores and without the GIL."""
    network, given = _layer_of(design), tuple(mappings)
    return _score(
        len(given), threads, lambda columns, a, b: columns.score_mappings(network, a, given[a:b])
    )


def evaluate_tiles(design: Design, tiles: ArrayLike, *, threads: int | None = None) -> Batch:
    """Costs the design's mapping under each row of `tiles`, which has a tile for each loop."""
    import numpy as np

    network, given = _layer_of(design), np.asarray(tiles)
    if given.ndim != 2 or given.dtype.kind not in "iu":
        raise InputError("tiles must be whole numbers, in a row for each mapping")
    rows = np.ascontiguousarray(given, np.int64)
    return _score(
        len(rows), threads, lambda columns, a, b: columns.score_tiles(network, a, rows[a:b])
    )

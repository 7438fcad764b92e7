"""Groups traced loops into dimensions, and proves that they and the slices tile them exactly.

A dimension's loops cut it into tiles of falling sizes. Every range at some depth ends where the
innermost full-length range around it ends, so it is enough to test one range for each such depth.
"""

from __future__ import annotations

import bisect
import itertools
import math
import operator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from einloom.lifting.symbols import Affine, plus
from einloom.lifting.tracer import Loop
from einloom.lifting.values import Read, Stripe

_MOST_CASES = 100_000

# A slice may be larger than its tiles, or must be just the largest of them, or just each one.
Fit = Literal["roomy", "largest", "exact"]


class Case(NamedTuple):
    """The last range at some depth in a full tile of the `level`-th loop (0 for the whole)."""

    level: int
    length: int
    offsets: list[int]  # How far it starts into the tile around it at `level`, and at each below.


@dataclass(eq=False)
class Dimension:
    name: str
    coefficients: dict[tuple[str, int], int]  # By tensor and rank.
    # Those with several iterations, outermost first.
    loops: list[int] = field(default_factory=list)
    lengths: list[int] = field(default_factory=lambda: [1])  # Its size, then each loop's tile.
    in_band: bool = False
    even: bool = True  # Whether every tile divides the one around it.
    ends: list[Affine] = field(default_factory=list)  # Of a full tile at each depth.
    _cases: dict[int, list[Case]] = field(default_factory=dict)

    def depth_at(self, position: int) -> int:
        return bisect.bisect_left(self.loops, position)

    def last_range(self, level: int, depth: int) -> Case:
        length, lengths = self.lengths[level], []
        for tile in self.lengths[level + 1 : depth + 1]:
            lengths.append(length)
            length = (length - 1) % tile + 1
        return Case(level, length, [each - length for each in lengths] + [0])

    def cases(self, depth: int) -> list[Case]:
        """A full range at this depth, and the short ones."""
        if depth not in self._cases:
            outer = (self.last_range(level, depth) for level in range(depth))
            full = Case(depth, self.lengths[depth], [0])
            self._cases[depth] = [full, *(case for case in outer if case.length < full.length)]
        return self._cases[depth]

    def is_even_tile(self, stripe: Stripe, depth: int) -> bool:
        """The usual case, which needs no search: a slice is one tile, and none is short."""
        if not self.even or stripe.step != 1 or stripe.first != (0, self.ends[depth][1]):
            return False
        ends = self.ends[: depth + 1]
        return ends[-1] in stripe.ends and all(map(ends.__contains__, stripe.ends))

    def level_of(self, terms: dict[int, int], depth: int, scale: int) -> int | None:
        """The level in whose tile `terms` are the position, negated and scaled, if any."""
        level = depth
        while level and terms.get(self.loops[level - 1]) == -scale * self.lengths[level]:
            level -= 1
        return level if terms.keys().isdisjoint(self.loops[:level]) else None


# A coefficient, its dimension, and how many of its loops lie above; by rising coefficient.
Terms = list[tuple[int, Dimension, int]]


def _without(part: Affine, single: set[int]) -> Affine:
    return (part[0], {k: c for k, c in part[1].items() if k not in single}) if single else part


def is_single(number: int, loop: Loop) -> bool:
    """Whether a loop has one iteration, so that its variable is always 0."""
    count = min(-(-left // -terms[number]) for left, terms in loop.room)
    if count < 1:
        loop.place.refuse("the loop has no iterations")
    return count == 1 and not loop.band


class Dimensions:
    """Loops that move all indices alike are one dimension; with `by_name`, only if named alike."""

    def __init__(self, loops: dict[int, Loop], accesses: list[Read], by_name: bool) -> None:
        self._by_name = by_name
        self.all: list[Dimension] = []
        self.of_loop: dict[int, Dimension] = {}
        self._single = {number for number, loop in loops.items() if is_single(number, loop)}
        self._group(loops, accesses)
        self._terms: dict[tuple[str, int], list[tuple[int, Dimension]]] = {}
        for dimension in self.all:
            self._measure(dimension, loops)
            for key, a in dimension.coefficients.items():
                bisect.insort(self._terms.setdefault(key, []), (a, dimension), key=lambda x: x[0])
        for number, loop in loops.items():
            if not loop.band:
                self._check_loop(number, loop)

    def _group(self, loops: dict[int, Loop], accesses: list[Read]) -> None:
        columns: dict[int, dict[tuple[str, int], int]] = {number: {} for number in loops}
        for read in accesses:
            for rank, (constant, terms) in enumerate(read.coordinates):
                if constant or any(c < 0 and k not in self._single for k, c in terms.items()):
                    read.place.refuse(
                        f"index {rank} of '{read.tile.name}' is offset or runs backward in the "
                        "tensor's own coordinates; check the local index against the slice"
                    )
                for number, coefficient in terms.items():
                    columns[number][read.tile.name, rank] = coefficient
        by_direction: dict[object, Dimension] = {}
        # From the inside out: a dimension's innermost loop has its unit step, and its name.
        for number in sorted(loops, key=lambda each: (each in self._single, -each)):
            loop, column = loops[number], columns[number]
            if not column and number not in self._single:
                loop.place.refuse("no index depends on this loop, so it repeats the same work")
            scale = math.gcd(*column.values())
            name = loop.name.rstrip("0123456789_") or "d"
            moves = frozenset((key, value // scale) for key, value in column.items())
            direction = moves, self._by_name and name
            known = by_direction.get(direction)
            if number in self._single and (known or not column or min(column.values()) < 0):
                continue
            if known is None:
                while any(name == other.name for other in self.all):
                    name += "_"
                known = by_direction[direction] = Dimension(name, column, in_band=bool(loop.band))
                self.all.insert(0, known)
            if number not in self._single:
                self._add_outer_loop(known, number, loop, column)

    def _add_outer_loop(
        self, dimension: Dimension, number: int, loop: Loop, column: dict[tuple[str, int], int]
    ) -> None:
        key, coefficient = next(iter(column.items()))
        tile, rest = divmod(coefficient, dimension.coefficients[key])
        if dimension.loops and (rest or tile <= dimension.lengths[1] or dimension.in_band):
            loop.place.refuse(
                f"this loop and one inside it interleave or overlap along '{dimension.name}'; an "
                "outer loop must step by whole tiles"
            )
        dimension.loops.insert(0, number)
        dimension.lengths.insert(1, tile)
        self.of_loop[number] = dimension

    def _measure(self, dimension: Dimension, loops: dict[int, Loop]) -> None:
        """Follows each loop's last iteration."""
        last: dict[int, int] = {}
        for number in dimension.loops:
            counts = []
            for left, terms in loops[number].room:
                left += sum(c * last.get(k, 0) for k, c in terms.items())
                counts.append(-(-left // -terms[number]))
            last[number] = min(counts) - 1
            if last[number] < 0:
                loops[number].place.refuse("this loop is empty in the last tile around it")
        lengths, start = dimension.lengths, {}
        for number, tile in zip(dimension.loops, lengths[1:], strict=True):
            lengths[0] += tile * last[number]
            start[number] = tile
            dimension.ends.append((tile, dict(start)))
        dimension.ends.insert(0, (lengths[0], {}))
        dimension.even = not any(map(operator.mod, lengths, lengths[1:]))

    def _check_loop(self, number: int, loop: Loop) -> None:
        own_dimension = self.of_loop.get(number)
        if own_dimension and own_dimension.even and len(loop.room) == 1:
            # The usual case: a fixed count, which must be that of the tiles in a full one.
            (left, terms), depth = loop.room[0], own_dimension.loops.index(number)
            outer, tile = own_dimension.lengths[depth : depth + 2]
            if len(terms) == 1 and -(-left // -terms[number]) * tile == outer:
                return
        room = [_without(part, self._single) for part in loop.room]
        bounds = []
        for left, terms in room:
            if not terms:
                continue
            inner = max(terms)
            dimension = self.of_loop[inner]
            depth = dimension.loops.index(inner) + 1
            tile = dimension.lengths[depth]
            # In the dimension's own units, whatever the range counts in.
            own = {k: c * tile for k, c in terms.items()}
            level = dimension.level_of(own, depth, -terms[inner])
            if (
                level is None
                or terms[inner] > 0
                or any(self.of_loop[k] is not dimension for k in terms)
            ):
                loop.place.refuse("this loop's bound is not the end of the tile around it")
            limit = -(-left * tile // -terms[inner])
            if dimension.last_range(level, depth).offsets[0] >= limit:
                loop.place.refuse(
                    f"this loop stops short, and leaves out part of '{dimension.name}'"
                )
            bounds.append((level, limit))
        if number in self._single:
            return
        dimension = self.of_loop[number]
        depth = dimension.loops.index(number)
        tile = dimension.lengths[depth + 1]
        for level, length, offsets in dimension.cases(depth):
            counts = (-(-(end - offsets[at - level]) // tile) for at, end in bounds if at >= level)
            if -(-length // tile) not in counts:
                loop.place.refuse(
                    f"this loop runs past a tile of '{dimension.name}'; clip it with min()"
                )

    def terms_of(self, tensor: str, rank: int) -> list[tuple[int, Dimension]]:
        return self._terms.get((tensor, rank), [])

    def slice_fault(self, tensor: str, rank: int, stripe: Stripe, position: int, fit: Fit) -> str:
        """What is wrong with a slice that is to hold what the nodes below `position` touch."""
        terms = [(a, each, each.depth_at(position)) for a, each in self.terms_of(tensor, rank)]
        if len(terms) == 1 and terms[0][0] == 1 and terms[0][1].is_even_tile(stripe, terms[0][2]):
            return ""
        fault = self._slice_fault(terms, stripe, fit)
        return f"along rank {rank}, this slice of '{tensor}' {fault}" if fault else ""

    def _slice_fault(self, terms: Terms, stripe: Stripe, fit: Fit) -> str | None:
        first = {}
        for a, each, depth in terms:
            if a % stripe.step and each.lengths[depth] > 1:
                return "skips elements that its block uses"
            for i in range(depth):
                first[each.loops[i]] = a * each.lengths[i + 1]
        start = 0, first
        if _without(stripe.first, self._single) != start:
            return "does not start at the first element that its block uses"

        bounds = []
        for end in stripe.ends:
            size, own = plus(_without(end, self._single), start, -1)
            levels, reach = [], 0
            for a, each, depth in terms:
                level = each.level_of(own, depth, a) if own else depth
                if level is None:
                    break
                levels.append(level)
                reach += a * (each.lengths[level] - 1)
            if len(levels) < len(terms) or not own.keys() <= first.keys():
                return "does not end where a tile ends"
            if size <= reach:
                return "is smaller than what its block uses"
            bounds.append((levels, size))
        if fit == "roomy":
            return None
        cases = [each.cases(depth)[: 1 if fit == "largest" else None] for _, each, depth in terms]
        if math.prod(map(len, cases)) > _MOST_CASES:
            return "has too many cases; allocate it with only_touched=True"
        for combination in itertools.product(*cases):
            if not _is_exact(terms, combination, bounds, stripe.step):
                return (
                    "holds elements that its block does not use; trim it, or allocate it with "
                    "only_touched=True"
                )
        return None


def _is_exact(
    terms: Terms, cases: tuple[Case, ...], bounds: list[tuple[list[int], int]], step: int
) -> bool:
    reach = 0
    for i, case in enumerate(cases):
        if case.length > 1 and terms[i][0] > reach + step:
            return False
        reach += terms[i][0] * (case.length - 1)
    for levels, size in reversed(bounds):
        for i, case in enumerate(cases):
            if levels[i] < case.level:
                break
            size -= terms[i][0] * case.offsets[levels[i] - case.level]
        else:
            if size <= reach + step:
                return True
    return False

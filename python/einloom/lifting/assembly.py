"""Turns a trace into a design in the native format."""

from __future__ import annotations

import graphlib
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from einloom.levels import Compute, Fanout, Level
from einloom.lifting.dimensions import Dimensions
from einloom.lifting.symbols import Place
from einloom.lifting.tracer import BandCut, Keep, Loop, Tracer
from einloom.lifting.values import Expression, Read


def _is_target(value: Any, target: Read) -> bool:
    return (
        isinstance(value, Read)
        and value.tile is target.tile
        and value.coordinates == target.coordinates
    )


def _split_reduction(target: Read, value: Expression) -> tuple[str, Any]:
    """The Einsum's assignment, and what it takes in."""
    if isinstance(value, Read) or len(value.arguments) != 2:
        return "=", value
    left, right = value.arguments
    assignment = {"+": "+=", "max": "max=", "min": "min="}.get(value.name)
    if assignment and (_is_target(left, target) or _is_target(right, target)):
        return assignment, right if _is_target(left, target) else left
    if value.name == "-" and _is_target(left, target):
        return "+=", Expression("-", right)
    if value.name in "+-" and isinstance(left, Expression):
        assignment, inner = _split_reduction(target, left)
        if assignment == "+=":
            return assignment, Expression(value.name, inner, right)
    return "=", value


def _checked_name(name: str, place: Place) -> str:
    if not re.fullmatch(r"[^\W\d][\w']*", name):
        place.refuse(f"{name!r} cannot stand in an Einsum; use letters, digits and _")
    return name


class Assembly:
    def __init__(
        self, tracer: Tracer, start: Place, renamed: Mapping[str, str], by_name: bool
    ) -> None:
        if tracer.statement is None:
            start.refuse("the function never writes to a tile")
        self._nodes = tracer.nodes
        self._target, value = tracer.statement
        self._assignment, self._value = _split_reduction(self._target, value)
        self._accesses = self._find_accesses(tracer, value)
        loops = {i: node for i, node in enumerate(self._nodes) if isinstance(node, Loop)}
        self._dimensions = Dimensions(loops, list(self._accesses.values()), by_name)
        self._rename(renamed, start)
        self._ranks = {
            name: [self._dimensions.terms_of(name, i) for i in range(len(read.coordinates))]
            for name, read in self._accesses.items()
        }
        self._check_output()
        self.places: list[Place] = []  # For each node of the mapping.

    def _rename(self, renamed: Mapping[str, str], place: Place) -> None:
        dimensions = self._dimensions.all
        if unknown := renamed.keys() - {each.name for each in dimensions}:
            place.refuse(f"the nest has no dimension {min(unknown)!r} to rename")
        for each in dimensions:
            each.name = _checked_name(renamed.get(each.name, each.name), place)
        if len({each.name for each in dimensions}) < len(dimensions):
            place.refuse("two dimensions would have the same name")

    def _find_accesses(self, tracer: Tracer, value: Expression) -> dict[str, Read]:
        used = {id(read) for read in value.reads()}
        for read in tracer.reads:
            if id(read) not in used:
                read.place.refuse("this reads an element that the statement does not use")
            if read.depth != len(self._nodes):
                read.place.refuse("this is read outside the innermost block; allocate it instead")
        accesses: dict[str, Read] = {}
        for read in self._value.reads() if isinstance(self._value, Expression) else ():
            if read.tile.name == self._target.tile.name:
                read.place.refuse("the output can only be added to, or take a maximum or minimum")
            if accesses.setdefault(read.tile.name, read) is not read:
                read.place.refuse(f"'{read.tile.name}' is read twice; an Einsum reads it once")
        accesses[self._target.tile.name] = self._target
        for name, read in accesses.items():
            if bool(read.tile.tensor.is_output) != (read is self._target):
                read.place.refuse(f"'{name}' needs is_output={read is self._target} in this nest")
        return accesses

    def _check_output(self) -> None:
        name, place = self._target.tile.name, self._target.place
        for rank, terms in enumerate(self._ranks[name]):
            if [a for a, _ in terms] not in ([], [1]):
                place.refuse(f"index {rank} of the output '{name}' is not one plain dimension")
        for dimension in self._dimensions.all:
            summed = dimension.loops and all(key[0] != name for key in dimension.coefficients)
            if summed and self._assignment == "=":
                place.refuse(f"'=' overwrites the output for each '{dimension.name}'; use '+='")

    def _text(self, value: Any) -> str:
        if isinstance(value, Read):
            ranks = (
                "+".join(f"{a}*{d.name}" for a, d in x) for x in self._ranks[value.tile.name] if x
            )
            return f"{_checked_name(value.tile.name, value.place)}[{','.join(ranks)}]"
        if not isinstance(value, Expression):
            return f"({Decimal(str(float(value))).normalize():f})"
        texts = [self._text(argument) for argument in value.arguments]
        if value.name in ("+", "-", "*", "/"):
            return f"({value.name.join(texts)})" if len(texts) == 2 else f"(-{texts[0]})"
        return f"{_checked_name(value.name, self._target.place)}({','.join(texts)})"

    def workload(self) -> dict[str, Any]:
        return {
            "einsum": f"{self._text(self._target)} {self._assignment} {self._text(self._value)}",
            "sizes": {each.name: each.lengths[0] for each in self._dimensions.all},
            "bits": {name: read.tile.tensor.bits for name, read in self._accesses.items()},
        }

    def mapping(self) -> dict[str, Any]:
        nest = []
        for position, node in enumerate(self._nodes):
            if isinstance(node, Keep):
                entry = self._keep(position, node)
            else:
                cut = (
                    self._band_cut(node) if isinstance(node, BandCut) else self._cut(position, node)
                )
                if cut is None:
                    continue
                entry = {"parallel" if node.fanout else "for": cut[0], "tile": cut[1]}
                entry["across"] = node.fanout and node.fanout.name
            nest.append(entry)
            self.places.append(node.place)
        return {"nest": nest}

    def _cut(self, position: int, loop: Loop) -> tuple[str, int] | None:
        if loop.band and position != len(self._nodes) - 1:
            later = self._nodes[position + 1]
            if not isinstance(later, Loop) or later.fanout:
                later.place.refuse("only plain loops can be inside a band's points")
        dimension = self._dimensions.of_loop.get(position)
        if dimension is None or loop.band:
            return None
        return dimension.name, dimension.lengths[dimension.depth_at(position + 1)]

    def _band_cut(self, cut: BandCut) -> tuple[str, int]:
        names = [
            self._dimensions.of_loop[position].name
            for position, node in enumerate(self._nodes)
            if isinstance(node, Loop) and node.band is cut.band
        ]
        if not names:
            cut.place.refuse("the nest never runs over this band's points")
        targets = {"outputs": names[0], "filters": names[1]}
        return targets.get(cut.part, f"{cut.band.stride}*{names[0]}+{names[1]}"), cut.tile

    def _keep(self, position: int, keep: Keep) -> dict[str, Any]:
        name = keep.tile.name
        if name not in self._accesses:
            keep.place.refuse(f"'{name}' is allocated but the statement does not use it")
        ranks = self._ranks[name]
        # Elements that the nest never reaches cost a whole tensor no traffic, only room.
        roomy = keep.is_first and "capacity" not in keep.level._spec
        open_ranks = [d for x in ranks for _, d in x if d.lengths[d.depth_at(position)] > 1]
        ragged_box = len(set(open_ranks)) < len(open_ranks) or (
            not keep.is_first and any(d.in_band for d in open_ranks)
        )
        if ragged_box and not roomy and not keep.only_touched:
            keep.place.refuse(f"no slice is exactly this tile of '{name}'; use only_touched=True")
        for rank, stripe in enumerate(keep.tile.stripes):
            whole_input = roomy and [a for a, _ in ranks[rank]] != [1]
            exact = not keep.only_touched and not whole_input
            self._dimensions.check_slice(name, rank, stripe, position, exact, keep.place)
        entry = {"keep": name, "in": keep.level.name, **keep.options}
        return entry if keep.is_first else {**entry, "retain": keep.retain}

    def architecture(self, listed: Sequence[Level] | None) -> dict[str, Any]:
        used: dict[Level, Place] = {}
        for node in self._nodes:
            if own := node.level if isinstance(node, Keep) else node.fanout:
                used.setdefault(own, node.place)
        levels = self._ordered(used) if listed is None else list(listed)
        for level, place in used.items():
            if level not in levels:
                place.refuse(f"'{level.name}' is not among the annotated levels")
        if not isinstance(levels[-1], Compute):
            levels.append(Compute("compute"))
        return {"levels": [self._spec(level) for level in levels]}

    def _spec(self, level: Level) -> dict[str, Any]:
        """A memory's widths may name tensors of other nests."""
        bits = level._spec.get("bits")
        if not isinstance(bits, dict):
            return level._spec
        return {**level._spec, "bits": {k: v for k, v in bits.items() if k in self._accesses}}

    def _ordered(self, used: dict[Level, Place]) -> list[Level]:
        """Outermost first, as the nest implies, and otherwise in the order of their creation."""
        outer: dict[Level, set[Level]] = {level: set() for level in used}
        holders: dict[str, Level] = {}
        memories: set[Level] = set()
        fanouts: set[Fanout] = set()
        for node in self._nodes:
            if isinstance(node, Keep):
                outer[node.level] |= fanouts | {holders.get(node.tile.name, node.level)}
                outer[node.level].discard(node.level)
                holders[node.tile.name] = node.level
                memories.add(node.level)
            elif node.fanout:
                outer[node.fanout] |= memories
                fanouts.add(node.fanout)
        sorter = graphlib.TopologicalSorter(outer)
        try:
            sorter.prepare()
        except graphlib.CycleError as cycle:
            first, second = cycle.args[1][:2]
            used[second].refuse(f"'{first.name}' is both outside and inside '{second.name}'")
        order: list[Level] = []
        ready: list[Level] = []
        while sorter.is_active():
            ready = sorted([*ready, *sorter.get_ready()], key=lambda level: -level._serial)
            order.append(ready.pop())
            sorter.done(order[-1])
        return order

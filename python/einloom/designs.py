"""Workloads with their machines and mappings."""

from __future__ import annotations

import json
import operator
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from einloom import _core
from einloom.arguments import Path, Source, core_arguments, whole
from einloom.directives import Directive
from einloom.errors import InputError
from einloom.results import Result
from einloom.timelines import Span, Timeline

Purpose = Literal["cost", "search", "convert"]


class Mapping(_core.Mapping):
    """A native mapping that has been read once, to be costed many times."""

    def __init__(self, mapping: dict[str, Any]) -> None:
        super().__init__(mapping)
        self._given = pickle.dumps(mapping)

    def __reduce__(self) -> tuple[Any, ...]:
        return Mapping, (pickle.loads(self._given),)


class Design:
    """Layers, each with its machine and its mapping. `load` and `lift` make one.

    Indexing by position or name gives a design of that one layer. As with `--layer`, a name can
    also pick one Einsum of a cascade that has no mapping.
    """

    def __init__(
        self, network: _core.Network, make: Callable[..., Design], *arguments: Any
    ) -> None:
        self._network = network
        self._recipe = make, arguments
        self.names: list[str] = network.names()

    def evaluate(self, *, strict: bool = True) -> Result:
        """The cost, in closed form. With `strict`, a layer's error is a MappingError."""
        return Result(self._network.evaluate(), self._network)._checked(strict)

    def simulate(
        self,
        *,
        strict: bool = True,
        max_operations: int = _core.SIMULATION_LIMIT,
        trace: Path | None = None,
        steps: int | None = None,
    ) -> Result:
        """The cost, by executing the mapping and checking its result.

        `trace` is a file for the timeline, which Perfetto opens. It has each layer's first `steps`.
        """
        if trace is not None:
            _core.check_writable(os.fspath(trace))
        elif steps is not None:
            raise InputError("steps limits a trace; give trace= too")
        count = None if steps is None else whole(steps, "steps")
        _core.check_timeline_steps(self._network, count or 1)
        result = self._network.simulate(whole(int(max_operations), "max_operations"))
        if trace is not None:
            _core.write_trace(self._network, result, os.fspath(trace), count)
        return Result(result, self._network)._checked(strict)

    def timeline(self, steps: int = _core.CHARTED_STEPS) -> Timeline:
        """The events of the only layer's first steps."""
        result = self._only_layer().evaluate()
        Result(result, self._network)._checked(strict=True)
        tracks, spans, is_whole, chart = _core.timeline(
            self._network, result, whole(steps, "steps")
        )
        return Timeline(tracks, [Span(*span) for span in spans], is_whole, chart.strip("\n"))

    def with_mapping(self, mapping: Mapping | dict[str, Any]) -> Design:
        """This design with another native mapping for every layer."""
        read = mapping if isinstance(mapping, Mapping) else Mapping(mapping)
        return Design(self._network.with_mapping(read), Design.with_mapping, self, read)

    def _with_mappings(self, mappings: list[dict[str, Any] | None]) -> Design:
        read = [None if each is None else _core.Mapping(each) for each in mappings]
        network = _core.with_mappings(self._network, read)
        return Design(network, Design._with_mappings, self, mappings)

    def to_dict(self) -> dict[str, Any]:
        """The only layer in the native format. Equal mappings give equal dicts."""
        data: dict[str, Any] = json.loads(self._only_layer().native())
        return data

    def to_nest(self) -> str:
        """The only layer as Python source, whose function `nest` runs and lifts back to it."""
        return self._only_layer().convert("python")

    def to_directives(self) -> str:
        """All layers as a MAESTRO mapping file. An InputError says why, if there is none."""
        return self._network.convert("maestro")

    def _only_layer(self) -> _core.Network:
        if len(self) != 1:
            raise InputError(f"the design has {len(self)} layers; choose one, as in design[0]")
        return self._network

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, layer: int | str) -> Design:
        if not isinstance(layer, str):
            index = range(len(self))[operator.index(layer)]
            return Design(self._network.layer(index), operator.getitem, self, index)
        try:
            return self._narrowed(layer)
        except InputError as error:
            raise KeyError(str(error)) from None

    def _narrowed(self, layer: str | None) -> Design:
        if layer is None:
            return self
        return Design(self._network.only_layer(layer), Design._narrowed, self, layer)

    def __iter__(self) -> Iterator[Design]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        shown = self.names if len(self) <= 4 else [*self.names[:2], "...", self.names[-1]]
        return f"<Design of {len(self)} layer{'s' * (len(self) != 1)}: {', '.join(shown)}>"


def load(
    *sources: Source,
    arch: Path | None = None,
    settings: dict[str, int] | None = None,
    layer: str | None = None,
    for_search: bool = False,
    dataflow: Path | Sequence[Directive] | None = None,
    pes: int | None = None,
    hardware: dict[str, float] | None = None,
) -> Design:
    """Reads files, ONNX models, built-ins, dicts in the native format, or `Layer`s.

    `arch` is a file or a built-in, in place of the design's own architecture. `settings` has values
    for the workload's parameters, and `layer` picks by name. With `for_search` it reads as `map`
    does, and drops dataflows. The other options are for MAESTRO's machine: one dataflow
    for all layers, the number of PEs, and the keys of a hardware file.
    """
    given = core_arguments(
        sources, arch=arch, settings=settings, dataflow=dataflow, pes=pes, hardware=hardware
    )
    return read(given, "search" if for_search else "cost")._narrowed(layer)


def read(given: tuple[Any, ...], purpose: Purpose) -> Design:
    """`given` comes from `core_arguments`. A pickle gets a copy, as its dicts may change later."""
    arguments: tuple[Any, ...] = (*given, purpose)
    return Design(_core.load(*arguments), _reload, pickle.dumps(arguments))


def read_text(name: str, text: str, purpose: Purpose) -> Design:
    """A native design that einloom has written."""
    return read(([(name, text)], None, None, None, {}), purpose)


def _reload(arguments: bytes) -> Design:
    return Design(_core.load(*pickle.loads(arguments)), _reload, arguments)

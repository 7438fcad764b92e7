"""The program's `eval`, `simulate` and `map`."""

from typing import Any

from einloom import _core
from einloom.arguments import Path, gap_fraction, thread_count
from einloom.inputs import Input, design_of
from einloom.results import Result
from einloom.searches import MapResult, Objective


def evaluate(*inputs: Input, strict: bool = True, **options: Any) -> Result:
    """The cost of a Design, of a function that holds a nest, or of whatever `load` takes."""
    return design_of(inputs, "cost", **options).evaluate(strict=strict)


def simulate(
    *inputs: Input,
    strict: bool = True,
    max_operations: int = _core.SIMULATION_LIMIT,
    trace: Path | None = None,
    steps: int | None = None,
    **options: Any,
) -> Result:
    """The same as `evaluate`, by executing the mapping and checking its result.

    `trace` is a file for the timeline, which Perfetto opens. It has each layer's first `steps`.
    """
    design = design_of(inputs, "cost", **options)
    return design.simulate(strict=strict, max_operations=max_operations, trace=trace, steps=steps)


def map(
    *inputs: Input,
    objective: Objective | None = None,
    front: bool = False,
    time_limit: float = _core.TIME_LIMIT,
    gap: float | str = 0,
    threads: int | None = None,
    by_level: bool = False,
    exact_tiles: bool = False,
    for_timeloop: bool = False,
    fresh: bool = False,
    fusion: bool = True,
    strict: bool = True,
    **options: Any,
) -> MapResult:
    """The best mapping of each layer of a Design, of a nest, or of whatever `load` takes.

    The objective is the design's own, or else "edp". A mapping that a layer has already is
    completed or, with `fresh`, left aside. After `time_limit` seconds or a Ctrl-C, the result is
    the best so far. With `gap=0.05` or `gap="5%"` it ends once it is proven that close. With
    `fusion=False` each Einsum of a cascade runs by itself. The other options are the command's.
    """
    count, fraction = thread_count(threads), gap_fraction(gap)
    design = design_of(inputs, "search", **options)
    flags = bool(front), bool(fresh), bool(by_level), bool(exact_tiles), bool(for_timeloop)
    found = _core.map(
        design._network, objective, *flags, float(time_limit), count, fraction, bool(fusion)
    )
    return MapResult(*found, design)._checked(strict)

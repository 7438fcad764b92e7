"""The commands of the program, under the same names."""

from collections.abc import Callable
from typing import Any

from einloom import _core
from einloom.designs import Design, Source, load
from einloom.errors import InputError
from einloom.lifting import lift
from einloom.results import Result

Input = Source | Design | Callable[[], object]


def _design(inputs: tuple[Input, ...], options: dict[str, Any]) -> Design:
    sources = [each for each in inputs if not isinstance(each, Design) and not callable(each)]
    if len(sources) == len(inputs):
        return load(*sources, **options)
    if len(inputs) > 1 or options:
        raise InputError("a Design or a nest is complete; give nothing beside it")
    return lift(inputs[0]) if callable(inputs[0]) else inputs[0]  # type: ignore[return-value]


def evaluate(*inputs: Input, strict: bool = True, **options: Any) -> Result:
    """The cost of a Design, of a function that holds a nest, or of whatever `load` takes."""
    return _design(inputs, options).evaluate(strict=strict)


def simulate(
    *inputs: Input,
    strict: bool = True,
    max_operations: int = _core.SIMULATION_LIMIT,
    **options: Any,
) -> Result:
    """The same as `evaluate`, by executing the mapping and checking its result."""
    return _design(inputs, options).simulate(strict=strict, max_operations=max_operations)

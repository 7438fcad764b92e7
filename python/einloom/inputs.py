"""Whatever a verb takes, as a design."""

from collections.abc import Callable, Sequence
from typing import Any

from einloom.arguments import Source, core_arguments
from einloom.designs import Design, Purpose, read
from einloom.errors import InputError
from einloom.lifting import lift

Input = Source | Design | Callable[[], object]


def design_of(
    inputs: Sequence[Input], purpose: Purpose, layer: str | None = None, **options: Any
) -> Design:
    sources = [each for each in inputs if not isinstance(each, Design) and not callable(each)]
    if len(sources) == len(inputs):
        return read(core_arguments(sources, **options), purpose)._narrowed(layer)
    if len(inputs) > 1 or options:
        raise InputError("a Design or a nest is complete; give nothing beside it")
    design: Any = lift(inputs[0]) if callable(inputs[0]) else inputs[0]
    return Design._narrowed(design, layer)

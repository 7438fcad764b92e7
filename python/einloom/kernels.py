"""From a mapping to a CUDA kernel."""

import json
import os
import warnings
from typing import Any

from einloom import _core
from einloom.arguments import Path, whole
from einloom.designs import Design
from einloom.inputs import Input, design_of


def emit(
    *inputs: Input,
    name: str = "matmul",
    fresh: bool = False,
    output: Path | None = None,
    **options: Any,
) -> str:
    """A CUDA file with the function `launch_<name>`, for a Design or whatever `load` takes.

    The kernel follows the design's mapping or, if that is absent or left aside by `fresh`, the
    fastest that a search finds. The text is returned, and written to `output` if that is given.
    Where the kernel must depart from the mapping, a warning says so.
    """
    design = design_of(inputs, "search", **options)
    source, notes = _core.emit(design._network, name, bool(fresh))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    if output is not None:
        _core.write_file(os.fspath(output), source)
    return source


def fastest_kernels(*inputs: Input, count: int = 5, **options: Any) -> list[Design]:
    """One layer with each of the mappings that the model expects to be fastest, in that order.

    Of those that tie there is one. A mapping that the layer has already is left aside.
    """
    design = design_of(inputs, "search", **options)
    found = _core.fastest_kernels(design._network, whole(count, "count"))
    return [design.with_mapping(json.loads(each)["mapping"]) for each in found]

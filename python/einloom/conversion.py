"""From any supported input to the text of a file."""

import os
import warnings
from typing import Any, Literal

from einloom import _core
from einloom.arguments import Path
from einloom.designs import Design
from einloom.inputs import Input, design_of


def convert(
    *inputs: Input,
    to: Literal["native", "json", "timeloop", "python", "maestro"] | None = None,
    output: Path | None = None,
    **options: Any,
) -> str:
    """A Design, a nest or whatever `load` takes as native YAML, or its mapping in another notation.

    The text is returned, and written to `output` if that is given. Without `to`, the ending of
    `output` names the format. Notes on how the input was read become warnings.
    """
    network = design_of(inputs, "convert", **options)._network
    text = network.convert(to or _core.format_by_ending(os.fspath(output or "")))
    if not isinstance(inputs[0], Design):
        for remark in network.remarks():
            warnings.warn(remark, stacklevel=2)
    if output is not None:
        _core.write_file(os.fspath(output), text)
    return text

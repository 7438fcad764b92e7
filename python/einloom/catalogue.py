"""The built-in workloads, architectures and dataflows."""

import os
from dataclasses import dataclass

from einloom import _core, onnx_reader
from einloom.arguments import Path
from einloom.errors import InputError


@dataclass(frozen=True)
class Builtin:
    """`kind` is "workload", "architecture" or "dataflow"."""

    name: str
    kind: str
    description: str


def builtins() -> list[Builtin]:
    """What `einloom list` shows."""
    return [Builtin(*fields) for fields in _core.builtins()]


def show(name: Path, *, settings: dict[str, int] | None = None) -> str:
    """A built-in's file or an ONNX model's layers, to read or to edit."""
    name = os.fspath(name)
    if onnx_reader.is_model(name):
        return onnx_reader.native_text(name, settings or {})
    if settings:
        raise InputError("show takes settings only for ONNX; a built-in lists its 'parameters'")
    return _core.builtin_text(name)

"""Python's arguments, checked and in the form that the core takes."""

import operator
import os
from collections.abc import Sequence
from typing import Any

from einloom import _core, onnx_reader
from einloom.directives import Directive, Layer, dataflow_text, word
from einloom.errors import InputError

Path = str | os.PathLike[str]
Source = Path | dict[str, Any] | Layer


def whole(value: float, name: str, least: int = 1, most: int = 2**63 - 1) -> int:
    """It may be written like 1e6."""
    given: Any = int(value) if isinstance(value, float) and value.is_integer() else value
    if not least <= operator.index(given) <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {value}")
    return operator.index(given)


def thread_count(threads: int | None) -> int:
    """0 stands for one on each core."""
    return 0 if threads is None else whole(threads, "threads", most=_core.MAX_THREADS)


def gap_fraction(gap: float | str) -> float:
    """Read as `--gap` is, so that 5 is not taken for 5%."""
    return _core.parse_gap(str(gap))


def core_arguments(
    sources: Sequence[Source],
    *,
    arch: Path | None = None,
    settings: dict[str, int] | None = None,
    dataflow: Path | Sequence[Directive] | None = None,
    pes: int | None = None,
    hardware: dict[str, float] | None = None,
    **unknown: object,
) -> tuple[Any, str | None, int | None, str | None, dict[str, int]]:
    """What `load` takes, as the core takes it."""
    if unknown:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if isinstance(arch, dict):
        raise TypeError("arch takes a file or a built-in; give {'architecture': ...} as an input")
    inputs: list[str | tuple[str, str] | dict[str, Any]] = []
    parameters = settings or {}
    for source in sources:
        if isinstance(source, Layer):
            inputs.append((source.name, f"Network python {{ {source} }}"))
        elif isinstance(source, dict):
            inputs.append(source)
        elif onnx_reader.is_model(path := os.fspath(source)):
            inputs.append((f"{path} (native)", onnx_reader.native_text(path, settings or {})))
            parameters = {}
        else:
            inputs.append(path)
    if hardware:
        lines = (f"{word(key, 'a key')}: {word(str(x), key)}\n" for key, x in hardware.items())
        inputs.append(("hardware.m", "".join(lines)))
    numbers = {name: whole(value, name) for name, value in parameters.items()}
    named = None
    if isinstance(dataflow, str | os.PathLike):
        named = os.fspath(dataflow)
    elif dataflow is not None:
        inputs.append(("dataflow", dataflow_text(list(dataflow))))
    count = None if pes is None else whole(pes, "pes")
    machine = None if arch is None else os.fspath(arch)
    return inputs, named, count, machine, numbers

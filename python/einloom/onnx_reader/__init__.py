"""ONNX models as native workloads. The onnx package is imported only when one is read."""

import json
from collections.abc import Mapping
from typing import Any

from einloom.errors import InputError


def is_model(path: str) -> bool:
    return path.lower().endswith((".onnx", ".onnxtxt"))


def read(path: str, settings: Mapping[str, int | str]) -> dict[str, Any]:
    """The native format's `workload`."""
    try:
        from einloom.onnx_reader.workload import read_workload

        return read_workload(path, settings)
    except ImportError as error:
        raise InputError(
            f"{path}: reading it needs the onnx package ({error}); run: pip install onnx"
        ) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def native_text(path: str, settings: Mapping[str, int | str]) -> str:
    """The same as YAML, with a line for each layer."""
    workload = read(path, settings)
    lines = [
        "workload:",
        f"  notes: {json.dumps(workload['notes'], ensure_ascii=False)}",
        *["  connected: true"] * workload["connected"],
        "  layers:",
        *(f"    - {json.dumps(x, ensure_ascii=False)}" for x in workload["layers"]),
    ]
    return "".join(map(_printable, lines))


def _printable(line: str) -> str:
    """A name may have characters that YAML forbids."""
    return "".join(x if x.isprintable() else "?" for x in line) + "\n"

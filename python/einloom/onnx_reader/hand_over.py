"""What the native program runs to read a model."""

import importlib.util
import sys
from typing import Any

from einloom.onnx_reader import native_text


def defer_onnx_imports() -> None:
    """Puts off `onnx/__init__.py` until something needs more than the message classes.

    It spends about a second on NumPy and ml_dtypes, which only a computed shape needs. This alters
    `sys.modules`, so it is only for a process of our own.
    """
    spec = importlib.util.find_spec("onnx")
    if spec is None or spec.loader is None:
        return
    loader, package = spec.loader, importlib.util.module_from_spec(spec)

    def find(name: str) -> Any:
        if name.endswith("Proto"):
            return getattr(importlib.import_module("onnx.onnx_pb"), name)
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = find
    sys.modules["onnx"] = package


def main(path: str, *settings: str) -> str:
    """The native design. A setting is NAME=VALUE."""
    defer_onnx_imports()
    return native_text(path, dict(setting.rpartition("=")[::2] for setting in settings))

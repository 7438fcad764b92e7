"""Everything that einloom raises for a user's mistake."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from einloom.results import Result


class Error(Exception):
    """The base of einloom's exceptions."""


class InputError(Error, ValueError):
    """A file, dict or argument that cannot be used."""


class MappingError(Error, ValueError):
    """A mapping that is invalid or does not fit. `result` has the layers that are fine."""

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result


class NestError(Error, RuntimeError):
    """A mistake in a loop nest that is being run."""


class TileIndexError(NestError, IndexError):
    """An index outside a tile."""


class ClosedTileError(NestError):
    """A tile used after its `with` block."""


class CapacityError(NestError):
    """More than a memory or a fanout has room for."""


class LiftError(Error, ValueError):
    """A nest that has no equal loop tree. `file` and `line` say where."""

    def __init__(self, reason: str, file: str = "", line: int = 0) -> None:
        super().__init__(f"{file}:{line}: cannot lift: {reason}" if line else reason)
        self.file = file
        self.line = line

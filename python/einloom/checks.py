"""Whether a nest computes its Einsum."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from einloom import _core
from einloom.errors import NestError


@dataclass(frozen=True)
class Problem:
    """One kind of mistake on one line: its first occurrence, and how many there are.

    `kind` is "wrong", "repeated", "omitted", "overwritten" or "early".
    """

    kind: str
    file: str
    line: int
    message: str
    count: int

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else ""
        return place + self.message + (f" (and {self.count - 1} more)" if self.count > 1 else "")


class Verdict:
    """True if the nest computes the Einsum."""

    def __init__(self) -> None:
        self._problems: list[Problem] | None = None

    @property
    def problems(self) -> list[Problem]:
        """What is wrong, in the order in which it happened. Omissions come last."""
        if self._problems is None:
            raise NestError("there is no verdict until the check's block has ended")
        return self._problems

    def __bool__(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        if self._problems is None:
            return "<no verdict yet>"
        return "\n".join(map(str, self.problems)) or "The nest computes the Einsum."


@contextmanager
def checking(
    einsum: str | Sequence[str], sizes: Mapping[str, int] | None = None
) -> Iterator[Verdict]:
    """Checks the nest in a `with` block against an Einsum, or a list of them.

    Dimensions take their sizes from the tensors' shapes, unless `sizes` gives them.
    """
    verdict = Verdict()
    _core.begin_check()
    try:
        yield verdict
        einsums = [einsum] if isinstance(einsum, str) else list(einsum)
        verdict._problems = [
            Problem(*row) for row in _core.check_einsums(einsums, dict(sizes or {}))
        ]
    finally:
        _core.end_check()


def check(
    nest: Callable[..., object],
    einsum: str | Sequence[str],
    *arguments: Any,
    sizes: Mapping[str, int] | None = None,
) -> Verdict:
    """Runs `nest(*arguments)`, and says whether it computes the Einsum."""
    with checking(einsum, sizes) as verdict:
        nest(*arguments)
    return verdict

"""What a search found."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, Literal

from einloom import _core
from einloom.arguments import Path
from einloom.designs import Design, read_text
from einloom.results import LayerResult, Result, TradeOff

Objective = Literal["edp", "energy", "cycles"]


@dataclass(frozen=True)
class Search:
    """How a search ended. The total's objective is at most 1 + `gap` times the best, if known."""

    objective: Objective
    optimal: bool
    gap: float | None
    end: Literal["finished", "time_limit", "interrupted"]


class MapResult(Result):
    """The cost of the mappings that `map` found. `design` has them, and `search` the proof.

    Where there are cascades, `unfused` is the best total without fusion.
    """

    def __init__(self, network: _core.Network, result: _core.Result, given: Design) -> None:
        super().__init__(result, network)
        data = self.to_dict()
        if len(data["layers"]) == len(given):
            self.design = given._with_mappings([layer.get("mapping") for layer in data["layers"]])
        else:  # It has fused connected layers, so a pickle needs the new ones.
            self.design = Design(
                network, read_text, "mapped design", network.convert("native"), "search"
            )
        search = dict(data["search"])
        unfused = search.pop("unfused", None)
        self.search = Search(**search)
        self.unfused = TradeOff(**unfused) if unfused else None
        self.front = [TradeOff(**point) for point in data.get("front", [])]

    @property
    def mapping(self) -> dict[str, Any] | None:
        """The only layer's mapping in the native format, or None if it has an error."""
        return self._only_layer("mapping").mapping

    def save(self, path: Path) -> None:
        """Writes the format that the ending names: .yaml, .py, .m or .timeloop.yaml.

        If that cannot express a mapping, an InputError says why, and an existing file stays whole.
        """
        _core.save(self.design._network, os.fspath(path))

    def _record(self, layer: LayerResult) -> dict[str, Any]:
        proof = {key: getattr(layer.search, key, None) for key in ("optimal", "gap")}
        return {**super()._record(layer), **proof}

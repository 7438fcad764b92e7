"""What a design costs."""

from __future__ import annotations

import functools
import json
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from einloom import _core
from einloom.arguments import whole
from einloom.errors import InputError, MappingError
from einloom.explanations import Explanation
from einloom.notebooks import html_notes, html_table

if TYPE_CHECKING:
    from einloom.report.document import Report

_AnyResult = TypeVar("_AnyResult", bound="Result")


@dataclass(frozen=True)
class Counts:
    """One tensor in one memory. Counts are elements, and energy is in pJ."""

    reads: int
    writes: int
    tile: int
    reuse: float
    energy: float


@dataclass(frozen=True)
class LayerSearch:
    """Whether nothing in `mapspace` is better, or else by how much at most: `gap`, if known."""

    optimal: bool
    gap: float | None
    mapspace: str


@dataclass(frozen=True)
class TradeOff:
    """A point of the front of energy against cycles. A total of several layers has no mapping."""

    cycles: int
    energy: float
    mapping: dict[str, Any] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class LayerResult:
    """One layer's cost. An invalid mapping has only its `error` and `operations`.

    `mapping`, `search` and `front` come from `map`, and take no part in comparisons.
    """

    name: str
    operations: int | None = None
    compute_cycles: int | None = None
    cycles: int | None = None
    energy: float | None = None
    utilisation: float | None = None
    limited_by: str | None = None
    error: str | None = None
    levels: dict[str, dict[str, Counts]] = field(default_factory=dict, repr=False)
    resources: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    time: dict[str, Any] = field(default_factory=dict, repr=False)
    einsums: list[dict[str, Any]] = field(default_factory=list, repr=False)
    gpu: dict[str, Any] | None = field(default=None, repr=False)
    mapping: dict[str, Any] | None = field(default=None, repr=False, compare=False)
    search: LayerSearch | None = field(default=None, repr=False, compare=False)
    front: list[TradeOff] = field(default_factory=list, repr=False, compare=False)


class Result:
    """The cost of a design. The figures are totals over the layers that have no error."""

    def __init__(self, result: _core.Result, network: _core.Network) -> None:
        self._origin: tuple[_core.Network, _core.Result] | None = network, result
        self._json = result.json()
        data = json.loads(self._json)
        self._layers: list[dict[str, Any]] = data["layers"]
        self.operations: int = data["total"]["operations"]
        self.compute_cycles: int = data["total"]["compute_cycles"]
        self.cycles: int = data["total"]["cycles"]
        self.energy: float = data["total"]["energy"]
        self.notes: list[str] = data["notes"]

    @functools.cached_property
    def layers(self) -> list[LayerResult]:
        """Each layer's own figures."""
        layers = []
        for layer in self._layers:
            levels = {
                memory: {name: Counts(**counts) for name, counts in tensors.items()}
                for memory, tensors in layer.get("levels", {}).items()
            }
            search = LayerSearch(**layer["search"]) if "search" in layer else None
            front = [TradeOff(**point) for point in layer.get("front", [])]
            parts = {"levels": levels, "search": search, "front": front}
            layers.append(LayerResult(**{**layer, **parts}))
        return layers

    def _errors(self) -> list[str]:
        return [f"layer '{x['name']}': {x['error']}" for x in self._layers if "error" in x]

    def _checked(self: _AnyResult, strict: bool) -> _AnyResult:
        errors = self._errors()
        if strict and errors:
            more = f" (and {len(errors) - 1} more layers)" if len(errors) > 1 else ""
            raise MappingError(errors[0] + more, self)
        return self

    def _only_layer(self, wanted: str) -> LayerResult:
        if len(self.layers) != 1:
            raise AttributeError(f"there are {len(self.layers)} layers; use layers[i].{wanted}")
        return self.layers[0]

    @property
    def levels(self) -> dict[str, dict[str, Counts]]:
        """The counts of the only layer, by memory and tensor."""
        return self._only_layer("levels").levels

    @property
    def estimates(self) -> dict[str, dict[str, float]]:
        """For each memory that was given no energy: `energy_per_byte` in pJ, and `area` in mm^2."""
        return {
            name: level["estimate"]
            for layer in self.layers
            for name, level in layer.resources.items()
            if "estimate" in level
        }

    def explain(self, *focus: str) -> Explanation:
        """The counts derived from their loops: all, or those of the named memories and tensors."""
        origin = self._core_origin()
        return Explanation(_core.explain_text(*origin, focus), _core.explain_json(*origin, focus))

    def report(
        self,
        *,
        title: str = "Result",
        beside: Result | None = None,
        window_at: dict[str, int] | None = None,
        window_steps: int = _core.WINDOW_STEPS,
    ) -> Report:
        """The page of `--report`, to show in a notebook, to save, or to take figures from."""
        from einloom.report.document import Report

        if not isinstance(beside, Result | None):
            raise TypeError(f"beside takes a Result, which evaluate() gives, not {beside!r}")
        point = {name: whole(x, name, least=0) for name, x in (window_at or {}).items()}
        own = _core.report_json(*self._core_origin(), point, whole(window_steps, "window_steps"))
        other = "null" if beside is None else _core.comparison_json(*beside._core_origin())
        return Report(title, json.loads(own), "Beside it", json.loads(other))

    def _core_origin(self) -> tuple[_core.Network, _core.Result]:
        if self._origin is None:
            raise InputError("a pickled result has only its figures; evaluate its design again")
        return self._origin

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        data: dict[str, Any] = json.loads(self._json)
        return data

    def to_csv(self) -> str:
        """What `--csv` prints."""
        return self._csv

    def to_records(self, details: bool = False) -> list[dict[str, Any]]:
        """Rows for pandas.DataFrame: one for each layer or, with `details`, each tensor in it."""
        if not details:
            return [self._record(layer) for layer in self.layers]
        return [
            {"layer": layer.name, "memory": memory, "tensor": tensor, **asdict(counts)}
            for layer in self.layers
            for memory, tensors in layer.levels.items()
            for tensor, counts in tensors.items()
        ]

    def _record(self, layer: LayerResult) -> dict[str, Any]:
        nested = ("levels", "resources", "time", "einsums", "gpu", "mapping", "search", "front")
        return {key: value for key, value in vars(layer).items() if key not in nested}

    @functools.cached_property
    def _table(self) -> str:
        return self._core_origin()[1].table(len(self._layers) == 1).rstrip()

    @functools.cached_property
    def _csv(self) -> str:
        return self._core_origin()[1].csv()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_table": self._table, "_csv": self._csv, "_origin": None}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.layers == other.layers

    def __repr__(self) -> str:
        errors = [f"error: {error}" for error in self._errors()]
        notes = [f"note: {note}" for note in self.notes]
        return "\n".join([self._table, *notes, *errors])

    def _repr_html_(self) -> str:
        details = html_table(self.to_records(details=True)) if len(self.layers) == 1 else ""
        if estimates := [{"estimated from capacity": k, **x} for k, x in self.estimates.items()]:
            details += html_table(estimates)
        return html_table(self.to_records()) + details + html_notes(self.notes)

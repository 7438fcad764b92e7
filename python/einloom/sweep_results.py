"""What a sweep found."""

import functools
import json
from dataclasses import dataclass
from typing import Any

from einloom import _core
from einloom.arguments import Path
from einloom.designs import Design, read_text
from einloom.notebooks import html_notes, html_table

_MOST_ROWS_SHOWN = 50


@dataclass(frozen=True)
class SweepPoint:
    """One design. Energy is in pJ, area in mm^2 and power in mW. An infeasible one has `error`."""

    point: int
    parameters: dict[str, Any]
    feasible: bool
    pareto: bool
    cycles: int | None
    energy: float | None
    edp: float | None
    area: float | None
    power: float | None
    utilisation: float | None
    offchip_bytes: float | None
    onchip_bytes: float | None
    optimal: bool | None
    gap: float | None
    error: str | None


class SweepResult:
    """A sweep's `points`, and those on the Pareto `front` of energy, cycles and area.

    It is `complete` unless the sweep was interrupted.
    """

    def __init__(self, core: _core.Sweep) -> None:
        self._request = core.request()
        self._json, self._csv, self._table = core.json(), core.csv(), core.table()
        data = self.to_dict()
        self.parameters: list[str] = data["parameters"]
        self.points = [SweepPoint(**row) for row in data["points"]]
        self.front = [each for each in self.points if each.pareto]
        self.complete: bool = data["count"]["done"] == data["count"]["all"]
        self.notes: list[str] = data["notes"]

    def _inputs(self) -> _core.Sweep:
        """The same sweep without its rows, for this release to work on."""
        request = {**json.loads(self._request), "release": _core.__version__}
        return _core.Sweep(json.dumps(request))

    @functools.cached_property
    def traffic(self) -> list[dict[str, Any]]:
        """The least `offchip_bytes` for each size of `buffer_bytes`, for each `workload`."""
        samples: list[dict[str, Any]] = json.loads(self._inputs().traffic())
        return samples

    def design(self, point: SweepPoint | int) -> Design:
        """A point's design, for `map` or, if the sweep's mappings are fixed, for `evaluate`."""
        number = point.point if isinstance(point, SweepPoint) else point
        return read_text(f"point {number}", self._inputs().design(number), "cost")

    def figures(self) -> dict[str, Any]:
        """The report's Plotly figures, by name."""
        from plotly.graph_objects import Figure

        from einloom.report.sweep import figures

        return {name: Figure(each) for name, each in figures(self._report_data()).items()}

    def report(self, path: Path) -> None:
        """Writes the page that `--report` does."""
        from einloom.report.sweep import write_report

        write_report(path, self._report_data())

    def _report_data(self) -> dict[str, Any]:
        return {**self.to_dict(), "traffic": self.traffic}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        data: dict[str, Any] = json.loads(self._json)
        return data

    def to_csv(self) -> str:
        """What `--csv` prints."""
        return self._csv

    def to_records(self, front: bool = False) -> list[dict[str, Any]]:
        """Rows for pandas.DataFrame, with a column for each parameter."""
        return [
            {"point": each.point, **each.parameters}
            | {key: value for key, value in vars(each).items() if key != "parameters"}
            for each in (self.front if front else self.points)
        ]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SweepResult) and self.points == other.points

    def __repr__(self) -> str:
        return "\n".join([self._table.rstrip(), *(f"note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        only_front = len(self.points) > _MOST_ROWS_SHOWN
        notes = [f"this is only the front of {len(self.points):,} points"] * only_front + self.notes
        return html_table(self.to_records(only_front)) + html_notes(notes)

"""The figures and the page of a sweep, from its JSON."""

from __future__ import annotations

import json
import math
import os
import sys
from typing import Any

from einloom import _core
from einloom.report.page import Choice, Columns, Facts, Figure, Section, Table, label, page
from einloom.report.style import GREY, colour, energy_text, energy_unit, figure

Row = dict[str, Any]

_MOST_TABLE_ROWS = 1000
_MOST_DRAWN = 12_000
_TITLES = {
    "cycles": "Cycles",
    "area": "Area (mm²)",
    "power": "Power (mW)",
    "edp": "EDP (pJ × cycles)",
}
_BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"]


def _bytes_text(count: float) -> str:
    power = sum(count >= 1024**each for each in range(1, len(_BYTE_UNITS)))
    return f"{count / 1024**power:,.6g} {_BYTE_UNITS[power]}"


def _value_text(name: str, value: Any) -> str:
    if name.endswith(".capacity") and value is not None:
        return _bytes_text(value)
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _hover(row: Row) -> str:
    lines = [f"Point {row['point']}"]
    lines += [label(f"{name} = {_value_text(name, x)}") for name, x in row["parameters"].items()]
    lines += [f"{row['cycles']:,} cycles, {energy_text(row['energy'])}"]
    if row["area"] is not None:
        lines += [f"{row['area']:,.3g} mm², {row['power']:,.4g} mW"]
    return "<br>".join(lines)


def _axis(title: str, values: list[float]) -> dict[str, Any]:
    """Logarithmic where the values span a wide range."""
    axis: dict[str, Any] = {"title": {"text": title}}
    if not values or not 0 < 8 * min(values) < max(values):
        return axis
    powers = range(math.floor(math.log10(min(values))), math.ceil(math.log10(max(values))) + 1)
    digits = (1, 2, 5) if len(powers) <= 4 else (1,)
    ticks = [digit * 10.0**power for power in powers for digit in digits]
    texts = [f"{tick:,.0f}" if 1 <= tick < 1e10 else f"{tick:g}" for tick in ticks]
    return axis | {"type": "log", "tickvals": ticks, "ticktext": texts}


class _Points:
    """The feasible points that are drawn, the front last so that it lies on top."""

    def __init__(self, data: dict[str, Any]) -> None:
        others = [row for row in data["points"] if row["feasible"] and not row["pareto"]]
        # An odd step meets both values of a parameter that alternates.
        self.others = others[:: len(others) // _MOST_DRAWN * 2 + 1]
        self.front: list[Row] = data["front"]
        self.all = [*self.others, *self.front]
        self.unit, self.unit_size = energy_unit(min((x["energy"] for x in self.all), default=0))
        self.has_area = all(row["area"] is not None for row in self.all)

    def values(self, rows: list[Row], key: str) -> list[Any]:
        return [row[key] / self.unit_size if key == "energy" else row[key] for row in rows]

    def axis(self, key: str) -> dict[str, Any]:
        return _axis(_TITLES.get(key, f"Energy ({self.unit})"), self.values(self.all, key))

    def traces(self, x: Any, y: str, **front_marker: Any) -> list[dict[str, Any]]:
        """`x` is a figure's key, or a function of a row."""
        styles = [
            ("Other designs", self.others, {"color": GREY, "size": 6, "opacity": 0.5}),
            ("Pareto front", self.front, {"color": colour(0), "size": 9, **front_marker}),
        ]
        return [
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": [x(row) for row in rows] if callable(x) else self.values(rows, x),
                "y": self.values(rows, y),
                "marker": marker,
                "hovertext": [_hover(row) for row in rows],
                "hoverinfo": "text",
            }
            for name, rows, marker in styles
            if rows
        ]

    def plot(self, x: str, y: str, height: int = 340, **front_marker: Any) -> Figure:
        traces = self.traces(x, y, **front_marker)
        return figure(traces, height, xaxis=self.axis(x), yaxis=self.axis(y), showlegend=True)


def _front_figure(points: _Points) -> Figure:
    if not points.has_area:
        return points.plot("cycles", "energy", 480)
    bar = {"title": {"text": _TITLES["area"]}, "thickness": 14}
    areas = points.values(points.front, "area")
    return points.plot("cycles", "energy", 480, color=areas, colorscale="Viridis", colorbar=bar)


def _parameter_figure(points: _Points, name: str) -> Figure:
    values = list(dict.fromkeys(row["parameters"][name] for row in points.all))
    numeric = all(isinstance(x, int | float) and not isinstance(x, bool) for x in values)

    def place(row: Row) -> Any:
        value = row["parameters"][name]
        return value if numeric else label(_value_text(name, value))

    axis = _axis(label(name), values if numeric else [])
    if not numeric:
        axis["type"] = "category"
    elif len(values) <= 12:
        axis |= {"tickvals": values, "ticktext": [_value_text(name, x) for x in values]}
    return figure(points.traces(place, "edp"), xaxis=axis, yaxis=points.axis("edp"))


def _traffic_figure(points: _Points, samples: list[Row]) -> Figure:
    curves: dict[str, list[Row]] = {}
    for sample in samples:
        curves.setdefault(sample["workload"], []).append(sample)
    traces = points.traces("onchip_bytes", "offchip_bytes") if points.has_area else []
    for index, (workload, curve) in enumerate(curves.items()):
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": label(f"Least traffic {workload}".strip()),
                "x": [each["buffer_bytes"] for each in curve],
                "y": [each["offchip_bytes"] for each in curve],
                "line": {"color": colour(index + 1)},
            }
        )

    def axis(title: str, key: str, step: int) -> dict[str, Any]:
        most = max((x for trace in traces for x in trace[key]), default=1)
        ticks = [2**power for power in range(0, int(most).bit_length() + 1, step)]
        texts = [_bytes_text(tick) for tick in ticks]
        return {"title": {"text": title}, "type": "log", "tickvals": ticks, "ticktext": texts}

    across, up = axis("On-chip memory", "x", 2), axis("Off-chip traffic", "y", 1)
    return figure(traces, 420, xaxis=across, yaxis=up, showlegend=True)


def figures(data: dict[str, Any]) -> dict[str, Figure]:
    """By name: `front`, `traffic`, each parameter's and, if areas are known, two of those."""
    points = _Points(data)
    drawn = {"front": _front_figure(points), "traffic": _traffic_figure(points, data["traffic"])}
    if points.has_area:
        drawn |= {f"{key} by area": points.plot("area", key) for key in ("cycles", "energy")}
    return drawn | {f"by {name}": _parameter_figure(points, name) for name in data["parameters"]}


def _table(names: list[str], rows: list[Row], keys: dict[str, str]) -> list[Any]:
    def cell(row: Row, key: str) -> Any:
        if row[key] is None or key in ("cycles", "error"):
            return row[key]
        return energy_text(row[key]) if key == "energy" else f"{row[key]:,.4g}"

    cells = [
        [
            str(row["point"]),
            *(_value_text(name, row["parameters"][name]) for name in names),
            *(cell(row, key) for key in keys),
        ]
        for row in rows[:_MOST_TABLE_ROWS]
    ]
    align = ">" * (len(names) + 1) + "".join("<" if key == "error" else ">" for key in keys)
    table = Table(["Point", *names, *keys.values()], cells, align)
    return [table] if len(cells) == len(rows) else [f"These are the first {len(cells):,}.", table]


def write_report(path: str | os.PathLike[str], data: dict[str, Any]) -> None:
    names, count, drawn = data["parameters"], data["count"], figures(data)
    front = sorted(data["front"], key=lambda row: row["edp"])
    facts = [
        ("Designs", f"{count['done']:,}"),
        ("Feasible", f"{count['feasible']:,}"),
        ("On the front", f"{len(front):,}"),
    ]
    if front:
        facts.append(("Fewest cycles", f"{min(row['cycles'] for row in front):,}"))
        facts.append(("Least energy", energy_text(min(row["energy"] for row in front))))
    notes = [f"Note: {note}" for note in data["notes"]]
    if len(_Points(data).all) < count["feasible"]:
        notes.append("The figures have the whole front, and a sample of the other designs.")
    sections = [Section("Summary", [Facts(facts), *notes])]
    if front:
        by_area = [[drawn[key]] for key in ("cycles by area", "energy by area") if key in drawn]
        meaning = (
            "No other feasible design is as good in energy, cycles and area, and better in one."
        )
        sections.append(Section("The Pareto front", [meaning, drawn["front"], Columns(by_area)]))
    if front and names:
        options = [(name, [drawn[f"by {name}"]]) for name in names]
        sections.append(Section("What each parameter does", [Choice("Parameter", options)]))
    meaning = (
        "A line is the least that the workload moves, given one buffer of that size for all its "
        "tensors. A dot is a design, at the sum of its memories on the chip."
    )
    sections.append(Section("Off-chip traffic against buffer size", [meaning, drawn["traffic"]]))
    if front:
        keys = {"cycles": "Cycles", "energy": "Energy", **_TITLES}
        sections.append(Section("The front, by EDP", _table(names, front, keys)))
    if failed := [row for row in data["points"] if not row["feasible"]]:
        sections.append(Section("Infeasible designs", _table(names, failed, {"error": "Reason"})))
    title = " ".join(name for name in data["inputs"] if not name.startswith("<"))
    _core.write_file(os.fspath(path), page(f"Sweep of {title}" if title else "Sweep", sections))


def main(path: str) -> None:
    """What the program runs. Standard input has the sweep's JSON."""
    write_report(path, json.load(sys.stdin.buffer))

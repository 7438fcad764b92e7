"""Two mappings side by side."""

import itertools
from dataclasses import dataclass

from einloom.report.costs import ROOMY, level_axis, use_text
from einloom.report.page import Code, Columns, Facts, Part, Table, label
from einloom.report.style import Data, colour, energy_text, energy_unit, figure

_MOST_IN_ALL_PAIRS = 5
_WIDEST_LINEAR = 100


@dataclass(frozen=True)
class Pair:
    title: str
    names: tuple[str, str]
    layers: tuple[Data, Data]


def pairs(title: str, own: list[Data], beside_title: str, beside: list[Data] | None) -> list[Pair]:
    """Each layer with its like in the other result or, without one, in the same."""
    if beside is None:
        return _alternatives(own)
    if len(own) == 1 or len(beside) == 1:
        matches = list(itertools.product(own, beside))
    else:
        named = {layer["name"]: layer for layer in beside}
        matches = [(x, named[x["name"]]) for x in own if x["name"] in named]
        matches = matches or list(zip(own, beside, strict=False))
    found: dict[tuple[str, str], Pair] = {}
    for a, b in matches:
        if "report" in a and "report" in b:
            name = " and ".join(dict.fromkeys([a["name"], b["name"]]))
            found.setdefault((a["view"], b["view"]), Pair(name, (title, beside_title), (a, b)))
    return list(found.values())


def _alternatives(layers: list[Data]) -> list[Pair]:
    by_workload: dict[str, dict[str, Data]] = {}
    for layer in layers:
        if "report" in layer:
            by_workload.setdefault(layer["report"]["workload"], {}).setdefault(layer["view"], layer)
    return [
        Pair(f"{a['name']} and {b['name']}", (a["name"], b["name"]), (a, b))
        for group in by_workload.values()
        for a, b in itertools.islice(
            itertools.combinations(group.values(), 2),
            None if len(group) <= _MOST_IN_ALL_PAIRS else len(group) - 1,
        )
    ]


def parts(pair: Pair) -> list[Part]:
    nests: list[list[Part]] = [
        [Facts([(side, name)]), Code(layer["report"]["nest"])]
        for side, name, layer in zip("AB", pair.names, pair.layers, strict=True)
    ]
    return [Columns(nests), Columns([[_table(pair)], [traffic_figure(pair)]])]


def _table(pair: Pair) -> Table:
    a, b = pair.layers

    def ratio(key: str) -> str | None:
        return f"{b[key] / a[key]:.2f}" if a[key] else None

    rows = [
        ["Operations", a["operations"], b["operations"], ratio("operations")],
        ["Cycles", a["cycles"], b["cycles"], ratio("cycles")],
        ["Energy", energy_text(a["energy"]), energy_text(b["energy"]), ratio("energy")],
        ["Utilisation", *(f"{x['utilisation']:.1%}" for x in (a, b)), ratio("utilisation")],
        ["Limited by", a["limited_by"], b["limited_by"], None],
    ]
    for name, level in {**a["resources"], **b["resources"]}.items():
        if level["kind"] in ROOMY:
            uses = [x["resources"].get(name) for x in (a, b)]
            rows.append([name, *(x and use_text(x) for x in uses), None])
    return Table(["", "A", "B", "B / A"], rows, "<>>>")


def traffic_figure(pair: Pair) -> Data:
    """Accesses by memory and tensor, beside their energy."""
    kept = [
        {
            f"{memory} {name}": x
            for memory, held in layer["levels"].items()
            for name, x in held.items()
        }
        for layer in pair.layers
    ]
    rows = list({**kept[0], **kept[1]})
    unit, size = energy_unit(max(x["energy"] for each in kept for x in each.values()))
    accesses = [[x["reads"] + x["writes"] for x in each.values()] for each in kept]
    wide = max(map(max, accesses)) > _WIDEST_LINEAR * min(map(min, accesses))
    scale = {"type": "log", "dtick": 1} if wide else {}
    traces: list[Data] = []
    for index, (name, each) in enumerate(zip(pair.names, kept, strict=True)):
        bars = {
            "type": "bar",
            "orientation": "h",
            "name": f"{'AB'[index]}: {label(name)}",
            "legendgroup": str(index),
            "marker": {"color": colour(index)},
            "y": [rows.index(row) for row in each],
            "hovertemplate": "%{x:,}",
        }
        traces.append({**bars, "x": accesses[index]})
        energies = [x["energy"] / size for x in each.values()]
        traces.append({**bars, "x": energies, "xaxis": "x2", "showlegend": False})
    return figure(
        traces,
        120 + 32 * len(rows),
        yaxis=level_axis(rows),
        xaxis={"domain": [0, 0.47], "title": {"text": "Accesses" + " (log)" * wide}, **scale},
        xaxis2={"domain": [0.53, 1], "title": {"text": f"Energy ({unit})"}},
    )

"""A network's layers at a glance."""

import math

from einloom.report import costs
from einloom.report.page import Facts, Link, Part, Section, Table, label
from einloom.report.style import GREY, Data, colour, energy_text, energy_unit, figure

_MOST_NAMES = 60


def figures(layers: list[Data], result: Data) -> dict[str, Data]:
    costed = [layer for layer in layers if "report" in layer and "error" not in layer]
    if not costed:
        return {}
    made = {"layers": _layers_figure(costed), "roofline": costs.roofline_figure(costed)}
    if "front" in result:
        made["front"] = costs.front_figure(result["front"], result["total"])
    return made


def sections(layers: list[Data], result: Data, compared: bool) -> list[Section]:
    total = result["total"]
    facts = [
        ("Layers", f"{len(result['layers']):,}"),
        ("Operations", f"{total['operations']:,}"),
        ("Cycles", f"{total['cycles']:,}"),
        ("Energy", energy_text(total["energy"])),
    ]
    if search := result.get("search"):
        facts.append((f"Search for {search['objective']}", _proof(search)))
    if plain := (search or {}).get("unfused"):
        facts.append(
            ("Without fusion", f"{plain['cycles']:,} cycles, {energy_text(plain['energy'])}")
        )
    head: list[Part] = [Facts(facts)]
    if total["layers_left_out"]:
        head.append(f"These totals leave out {total['layers_left_out']} with errors.")
    made = figures(layers, result)
    if made:
        head += [made["layers"], "Click on a layer to open it."]
    if compared:
        head.append(Link("Two mappings side by side", "comparison"))
    columns = ["Layer", "Operations", "Cycles", "Utilisation", "Energy", "Limited by"]
    table = Table(columns, [_row(layer) for layer in layers], "<>>>><")
    titles = {"roofline": "Roofline", "front": "Energy against cycles"}
    more = [Section(title, [made[name]]) for name, title in titles.items() if name in made]
    return [Section("Network", head), Section("Layers", [table]), *more]


def _proof(search: Data) -> str:
    if search["optimal"]:
        return "proven"
    if search["gap"] is None:
        return "gap unknown"
    # Rounded up, as a gap is a bound.
    return f"gap {math.ceil(search['gap'] * 1e4) / 100:.2f}%"


def _row(layer: Data) -> list[object]:
    name = Link(layer["name"], layer["view"]) if "view" in layer else layer["name"]
    if "cycles" not in layer:
        return [name, layer.get("operations"), None, None, None, "(error)"]
    limit = layer["limited_by"] + (" (does not fit)" if "error" in layer else "")
    utilisation, energy = f"{layer['utilisation']:.1%}", energy_text(layer["energy"])
    return [name, layer["operations"], layer["cycles"], utilisation, energy, limit]


def _limits(level: str, layer: Data) -> bool:
    return layer["limited_by"] in (level, f"{level} latency")


def _layers_figure(layers: list[Data]) -> Data:
    """Cycles by what limits them, above energy by level. A level has one colour in both."""
    names = [label(layer["name"]) for layer in layers]
    unit, size = energy_unit(max(layer["energy"] for layer in layers))
    levels = {
        name: level["kind"]
        for layer in layers
        for name, level in layer["resources"].items()
        if level["energy"] or _limits(name, layer)
    }
    units = [name for name, kind in levels.items() if kind == "compute"]
    traces = []
    for index, level in enumerate(levels):
        bars = {
            "type": "bar",
            "name": label(level),
            "legendgroup": str(index),
            "marker": {"color": GREY if level in units[:1] else colour(index)},
            "hovertext": names,
            "meta": {"opens": [layer["view"] for layer in layers]},
        }
        cycles = [x["cycles"] if _limits(level, x) else None for x in layers]
        energy = [x["resources"].get(level, {}).get("energy", 0) / size for x in layers]
        hover = "%{hovertext}: %{y:,} cycles, limited by<extra>%{fullData.name}</extra>"
        traces.append({**bars, "y": cycles, "hovertemplate": hover, "showlegend": False})
        hover = f"%{{hovertext}}: %{{y:.3f}} {unit} in<extra>%{{fullData.name}}</extra>"
        traces.append({**bars, "y": energy, "hovertemplate": hover, "yaxis": "y2"})
    ticks = range(0, len(layers), -(-len(layers) // _MOST_NAMES))
    return figure(
        traces,
        560,
        barmode="stack",
        xaxis={
            "anchor": "y2",
            "tickvals": list(ticks),
            "ticktext": [names[tick] for tick in ticks],
            "tickfont": {"size": 14 if len(layers) < 20 else 11},
        },
        yaxis={"domain": [0.54, 1], "title": {"text": "Cycles, by their limit"}},
        yaxis2={"domain": [0, 0.46], "title": {"text": f"Energy by level ({unit})"}},
    )

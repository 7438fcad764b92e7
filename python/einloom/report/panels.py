"""The two panels of a tensor's picture: its data space, and the array of instances."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from einloom.report.page import label
from einloom.report.style import GREY, INK, Data


class Arrival(NamedTuple):
    key: str
    of_input: str
    of_output: str
    colour: str


# In the order of sim::Arrival.
ARRIVALS = [
    Arrival("kept", "kept", "kept", "#a9cbe8"),
    Arrival("new", "new", "new", "#f6b94d"),
    Arrival("multicast, or summed", "multicast", "summed", "#e291bf"),
    Arrival("forwarded", "forwarded", "forwarded", "#6fcfa9"),
]
_MOST_STRIPS = 12
_LARGEST_CELL = 64
_TALLEST = 230
_NARROWEST_PANEL = 16
_LETTER = 0.64  # Of the font's size.


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    arrival: int
    text: str
    hover: str
    holder: int
    """An instance or, if the trace has `meta.holders`, a position in that."""


def _boxes_trace(boxes: Sequence[Box], outline: float, font: int) -> Data:
    columns = zip(*boxes, strict=True) if boxes else [()] * len(Box._fields)
    x, y, width, height, arrival, text, hover, holder = columns
    colours = [ARRIVALS[each].colour for each in arrival]
    return {
        "type": "bar",
        **{"x": x, "base": y, "width": width, "y": height, "offset": 0, "customdata": holder},
        "marker": {"color": colours, "line": {"color": "white", "width": outline}},
        **{"text": text, "textposition": "inside", "insidetextanchor": "middle", "textangle": 0},
        **{"textfont": {"color": INK, "size": font}, "constraintext": "none"},
        **{"hovertext": hover, "hoverinfo": "text", "showlegend": False},
    }


def _each_step(tensor: Data, draw: Callable[[Data], Data]) -> list[Data]:
    traces: list[Data] = []
    for step in tensor["steps"]:
        traces.append(traces[-1] if step is None else draw(step))
    return traces


def _axis(title: str, length: int, ticks: dict[float, str], down: bool = False) -> Data:
    return {
        "title": {"text": title, "font": {"size": 13}, "standoff": 6},
        "range": [length, 0] if down else [0, length],
        "tickvals": list(ticks),
        "ticktext": list(ticks.values()),
        "tickangle": 0,
        "ticklabelstandoff": 3,
        "ticklabeloverflow": "allow",
    }


def _numbers(instances: Sequence[int]) -> str:
    more = f" and {len(instances) - 12} more" if len(instances) > 12 else ""
    return ", ".join(map(str, instances[:12])) + more


class Side:
    """Ranks along one axis. The last varies fastest, and the others repeat it in panels."""

    def __init__(self, ranks: list[Data]) -> None:
        self.names = [label(rank["name"]) for rank in ranks]
        self._values: list[list[int]] = [rank["values"] for rank in ranks]
        self.length = math.prod(map(len, self._values))
        self.panel = len(self._values[-1]) if ranks else 1

    def at(self, position: int) -> list[int]:
        values = []
        for rank in reversed(self._values):
            position, index = divmod(position, len(rank))
            values.append(rank[index])
        return values[::-1]

    def axis(self, pixels: float, down: bool) -> Data:
        """The innermost rank's values, and beyond them a name for each panel, as room allows."""
        if not self.names:
            return _axis("", 1, {}, down)
        cell = pixels / self.length

        def stride(cells: int, text: str) -> int:
            return cells * math.ceil((14 if down else 7 * len(text) + 8) / (cell * cells))

        def name(start: int) -> str:
            outer = zip(self.names[:-1], self.at(start), strict=False)
            return ", ".join(f"{rank}={value}" for rank, value in outer)

        ticks: dict[float, str] = {}
        every = stride(1, str(self._values[-1][-1]))
        if len(self.names) == 1 or 2 * every <= self.panel:
            for start in range(0, self.length, self.panel):
                for at in range(start, start + self.panel - every // 2, every):
                    ticks[at + 0.5] = str(self.at(at)[-1])
        gap = "\N{NO-BREAK SPACE}" * (2 * len(str(self._values[-1][-1])) + 2) * bool(ticks)
        if len(self.names) > 1:
            for start in range(0, self.length, stride(self.panel, name(self.length - 1))):
                text = name(start) + gap if down else "<br>" * bool(gap) + name(start)
                ticks[start + self.panel / 2 + 0.01] = text
        title = self.names[-1] + ("" if gap else f", within each {', '.join(self.names[:-1])}")
        axis = _axis(title, self.length, dict(sorted(ticks.items())), down)
        return {**axis, "minor": _cell_borders(cell)}


def _cell_borders(cell: float) -> Data:
    return {"dtick": 1, "tick0": 0, "showgrid": True, "gridcolor": "white"} if cell >= 7 else {}


class Space:
    """A tensor's elements on a plane. If they form a line, each instance has a strip along it."""

    def __init__(self, tensor: Data, instances: int, room: float) -> None:
        self._tensor = tensor
        self._across, self._down = (
            Side([tensor["ranks"][rank] for rank in tensor[side]]) for side in ("across", "down")
        )
        self._numbered = instances > 1
        self._strips = not tensor["down"] and 1 < instances <= _MOST_STRIPS
        self._rows = instances if self._strips else self._down.length
        self.width = min(room, _LARGEST_CELL * self._across.length)
        cell = min(32, max(16, self.width / self._across.length))
        self.height = min(_TALLEST, max(cell * self._rows, 32))
        self._cell = self.width / self._across.length, self.height / self._rows
        self._font = 13 if self._cell[0] >= 40 and self._cell[1] >= 16 else 10
        self._element = functools.cache(self._element_at)
        self._holders = [self._describe(holders) for holders in tensor["holders"]]

    def axes(self) -> tuple[Data, Data]:
        strips = _axis("instance", self._rows, {x + 0.5: str(x) for x in range(self._rows)}, True)
        strips["minor"] = _cell_borders(self._cell[1])
        down = strips if self._strips else self._down.axis(self.height, True)
        return self._across.axis(self.width, False), down

    def lines(self) -> Data:
        """The borders of the panels."""
        x: list[int | None] = []
        y: list[int | None] = []
        across, down = self._across, self._down
        if self.width * across.panel / across.length >= _NARROWEST_PANEL:
            for at in range(across.panel, across.length, across.panel):
                x, y = [*x, at, at, None], [*y, 0, self._rows, None]
        if self.height * down.panel / down.length >= _NARROWEST_PANEL:
            for at in range(down.panel, down.length, down.panel):
                x, y = [*x, 0, across.length, None], [*y, at, at, None]
        style = {"line": {"color": GREY, "width": 1}, "hoverinfo": "skip", "showlegend": False}
        return {"mode": "lines", "x": x, "y": y, **style}

    def traces(self) -> list[Data]:
        outline = 1 if min(self._cell) >= 3 else 0.3
        return _each_step(
            self._tensor, lambda step: _boxes_trace(self._boxes(step), outline, self._font)
        )

    def meta(self) -> Data:
        holders = [[instance for instance, _ in each] for each in self._tensor["holders"]]
        return {} if self._strips else {"holders": holders}

    def _describe(self, holders: list[list[int]]) -> tuple[int, list[str], str]:
        """The arrival that a box shows, its texts from the longest down, and its hover text."""
        ways = []
        for index, arrival in enumerate(ARRIVALS):
            if instances := [instance for instance, how in holders if how == index]:
                way = arrival.of_output if self._tensor["output"] else arrival.of_input
                ways.append(f"{way} in {_numbers(instances)}" if self._numbered else way)
        texts = [",".join(str(instance) for instance, _ in holders)] * self._numbered
        texts += [f"×{len(holders)}"] * (len(holders) > 1)
        return max(how for _, how in holders), texts, "; ".join(ways)

    def _element_at(self, x: int, y: int) -> str:
        tensor = self._tensor
        values = [rank["values"][0] for rank in tensor["ranks"]]
        place = zip(
            tensor["across"] + tensor["down"], self._across.at(x) + self._down.at(y), strict=True
        )
        for rank, value in place:
            values[rank] = value
        return f"{label(tensor['tensor'])}{values}: "

    def _boxes(self, step: Data) -> list[Box]:
        boxes: list[Box] = []
        for x, y, width, height, holders in step["blocks"]:
            arrival, texts, hover = self._holders[holders]
            if not self._tensor["joined"]:
                hover = self._element(x, y) + hover
            if self._strips:
                strips = self._tensor["holders"][holders]
                boxes += [Box(x, strip, width, 1, how, "", hover, strip) for strip, how in strips]
                continue
            tall = height * self._cell[1] >= self._font
            room = tall * (width * self._cell[0] - 2) / (_LETTER * self._font)
            text = next((each for each in texts if len(each) <= room), "")
            boxes.append(Box(x, y, width, height, arrival, text, hover, holders))
        return boxes


class Array:
    """The instances on a grid: by fanouts if there are several, and otherwise by loops."""

    def __init__(self, spreads: list[Data], room: float) -> None:
        self.count = math.prod(spread["shown"] for spread in spreads)
        key = "fanout" if len({spread["fanout"] for spread in spreads}) > 1 else "loop"
        first = [i for i, spread in enumerate(spreads) if spread[key] == spreads[0][key]]
        sides = [first, [i for i in range(len(spreads)) if i not in first]]
        sides.sort(key=lambda side: -math.prod(spreads[i]["shown"] for i in side))

        def position(digits: tuple[int, ...], side: list[int]) -> int:
            at = 0
            for i in side:
                at = at * spreads[i]["shown"] + digits[i]
            return at

        instances = itertools.product(*(range(spread["shown"]) for spread in spreads))
        self._places = [(position(x, sides[0]), position(x, sides[1])) for x in instances]
        if not sides[1] and self.count > 8:
            across = math.ceil(math.sqrt(2 * self.count))
            self._places = [(at % across, at // across) for at in range(self.count)]
        self._titles = [_side_title([spreads[i] for i in side]) for side in sides]
        self._columns, self._rows = (max(side) + 1 for side in zip(*self._places, strict=True))
        self.height = min(_TALLEST, 96 * self._rows) if self.count > 1 else 0
        self._cell = room / self._columns, self.height / self._rows

    def axes(self) -> tuple[Data, Data]:
        across, down = self._titles
        return _axis(across, self._columns, {}), _axis(down, self._rows, {}, True)

    def traces(self, tensor: Data) -> list[Data]:
        names = [label(rank["name"]) for rank in tensor["ranks"]]
        varying = sorted(tensor["across"] + tensor["down"])
        width, height = self._cell
        roomy = width >= 75 and height >= 16 * (len(varying) + 1) + 6
        digits = len(str(self.count - 1))
        font = min(12, int(height - 2), int((width - 2) / (_LETTER * digits)))

        @functools.cache
        def spans_of(*ends: int) -> list[str]:
            pairs = ((names[rank], ends[2 * rank], ends[2 * rank + 1]) for rank in varying)
            return [f"{name}={a}" if a == b else f"{name}={a}–{b}" for name, a, b in pairs]

        def box(instance: int, tile: list[int]) -> Box:
            arrival, held, entering, *ends = tile
            spans = spans_of(*ends)
            text = str(instance) if font >= 8 else ""
            text = "<br>".join([f"<b>{text}</b>", *spans]) if roomy else text
            hover = f"{instance} holds {held:,}, of which {entering:,} enter<br>{', '.join(spans)}"
            return Box(*self._places[instance], 1, 1, arrival, text, hover, instance)

        def draw(step: Data) -> Data:
            boxes = [box(instance, tile) for instance, tile in enumerate(step["tiles"]) if tile]
            return _boxes_trace(boxes, 3 if roomy else 1, max(font, 8))

        return _each_step(tensor, draw)


def _side_title(spreads: list[Data]) -> str:
    if not spreads:
        return ""
    loops = ", ".join(spread["loop"] for spread in spreads)
    return label(f"{loops} across {', '.join(dict.fromkeys(x['fanout'] for x in spreads))}")

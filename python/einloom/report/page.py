"""Titled sections of figures and tables as one HTML page that needs no network.

Every string given here is shown as text. A user's name inside a figure must go through `label`.
"""

from __future__ import annotations

import base64
import html
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

Figure = dict[str, Any]
"""A Plotly figure's `data` and `layout`. A dict is far quicker to make than Plotly's own class.

If a trace has `meta={"opens": [...]}`, a click on a point opens the view of that id.
"""

_PACKED_FROM = 50_000
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
    "img-src data: blob:"
)
# Plotly reads tags in labels, %{...} in templates and, in a notebook, $...$ as mathematics.
_ENTITIES = {ord(each): f"&#{ord(each)};" for each in "&<>%$"}


@dataclass(frozen=True)
class Link:
    """A paragraph, or a table's cell, that opens a view."""

    text: str
    view: str


@dataclass(frozen=True)
class Table:
    """Cells are strings, numbers, Links or None. `align` has '<' or '>' for each column."""

    head: Sequence[str]
    rows: Sequence[Sequence[Any]]
    align: str


@dataclass(frozen=True)
class Code:
    """Lines whose spacing matters."""

    text: str


@dataclass(frozen=True)
class Facts:
    """Headline figures: pairs of a name and a value."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Columns:
    """Lists of parts, side by side."""

    columns: Sequence[Sequence[Part]]


@dataclass(frozen=True)
class Choice:
    """Named lists of parts, of which a menu shows one."""

    title: str
    options: Sequence[tuple[str, Sequence[Part]]]


Part = str | Link | Table | Code | Facts | Columns | Choice | Figure


@dataclass(frozen=True)
class Section:
    """Parts under a heading. A string is a paragraph."""

    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class View:
    """Sections that fill the window, at the address `#id`."""

    id: str
    title: str
    sections: Sequence[Section]


def label(text: str) -> str:
    """A user's text, for any place in a figure."""
    return text.translate(_ENTITIES)


def page(title: str, sections: Sequence[Section], views: Sequence[View] = ()) -> str:
    """The HTML. It opens at `sections`, and a menu, links and clicks lead to the other views."""
    from plotly.offline import get_plotlyjs

    files = resources.files(__package__)
    every = [View("overview", "Overview", sections), *views]
    options = "".join(f'<option value="{_text(x.id)}">{_text(x.title)}</option>' for x in every)
    menu = f'<select id="views" aria-label="View">{options}</select>' if views else ""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{_text(title)}</title>"
        f"<style>{files.joinpath('page.css').read_text('utf-8')}</style></head>\n<body>"
        f'<header><h1><a href="#overview">{_text(title)}</a></h1>{menu}</header>\n'
        + "\n".join(map(_view, every))
        + f"\n<script>{get_plotlyjs()}</script>"
        f"\n<script>{files.joinpath('page.js').read_text('utf-8')}</script></body></html>\n"
    )


def _text(text: str) -> str:
    return html.escape(text.encode(errors="replace").decode())


def _view(view: View) -> str:
    sections = (
        f"<section><h2>{_text(each.title)}</h2>{_parts(each.parts)}</section>"
        for each in view.sections
    )
    return f'<main data-view="{_text(view.id)}" hidden>{"".join(sections)}</main>'


def _parts(parts: Sequence[Part]) -> str:
    return "".join(map(_part, parts))


def _part(part: Part) -> str:
    match part:
        case str() | Link():
            return f"<p>{_cell(part)}</p>"
        case Code(text):
            return f"<pre>{_text(text)}</pre>"
        case Table():
            return _table(part)
        case Facts(pairs):
            facts = (f"<div><dt>{_text(k)}</dt><dd>{_text(x)}</dd></div>" for k, x in pairs)
            return f"<dl>{''.join(facts)}</dl>"
        case Columns(columns):
            inside = "".join(f"<div>{_parts(column)}</div>" for column in columns)
            return f'<div class="columns">{inside}</div>'
        case Choice():
            return _choice(part)
    # The figure is drawn when it is first seen.
    text = json.dumps(part, separators=(",", ":"))
    if len(text) > _PACKED_FROM:
        text = base64.b64encode(zlib.compress(text.encode(), 3)).decode()
        return f'<div class="figure"><script type="application/zlib">{text}</script></div>'
    text = text.replace("<", "\\u003c")
    return f'<div class="figure"><script type="application/json">{text}</script></div>'


def _choice(choice: Choice) -> str:
    names = "".join(f"<option>{_text(name)}</option>" for name, _ in choice.options)
    bodies = "".join(f"<div hidden>{_parts(parts)}</div>" for _, parts in choice.options)
    menu = f"<label>{_text(choice.title)} <select>{names}</select></label>"
    return f'<div class="choice">{menu}{bodies}</div>'


def _cell(value: Any) -> str:
    if isinstance(value, Link):
        return f'<a href="#{_text(value.view)}">{_text(value.text)}</a>'
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.6g}"
    return "" if value is None else _text(str(value))


def _table(table: Table) -> str:
    def row(tag: str, cells: Sequence[Any]) -> str:
        starts = (f'<{tag} class="right">' if side == ">" else f"<{tag}>" for side in table.align)
        pairs = zip(starts, cells, strict=True)
        return f"<tr>{''.join(f'{start}{_cell(cell)}</{tag}>' for start, cell in pairs)}</tr>"

    body = "".join(row("td", cells) for cells in table.rows)
    return f'<div class="table"><table>{row("th", table.head)}{body}</table></div>'

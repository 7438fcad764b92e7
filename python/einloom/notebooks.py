"""Results as HTML, for a notebook."""

import html
from collections.abc import Iterable
from typing import Any


def html_table(records: list[dict[str, Any]]) -> str:
    """Records as a table for a notebook, without the columns that are empty."""

    def cell(value: Any) -> str:
        if isinstance(value, bool):
            return str(value)
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
        return "" if value is None else html.escape(value)

    keys = list(dict.fromkeys(key for row in records for key in row if row[key] is not None))
    head = "".join(f"<th>{html.escape(key)}</th>" for key in keys)
    rows = ["".join(f"<td>{cell(row.get(key))}</td>" for key in keys) for row in records]
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in [head, *rows]) + "</table>"


def html_notes(notes: Iterable[str]) -> str:
    return "".join(f"<p>Note: {html.escape(note)}</p>" for note in notes)

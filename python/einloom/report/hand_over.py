"""What the native program runs to draw a page."""

import json
import sys

from einloom.report.document import Report


def main(title: str, beside_title: str) -> str:
    """The page. Standard input has a result's JSON and that of another or null, as a pair."""
    result, beside = json.load(sys.stdin.buffer)
    return Report(title, result, beside_title, beside).html()

"""Runs the examples in the README and the manual."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def shows(listing, printed):
    """A line of three dots stands for any lines."""
    lines = listing.splitlines()
    return re.fullmatch(
        "".join(r"(.*\n)*" if x == "..." else re.escape(x) + "\n" for x in lines), printed
    )


def commands():
    for page in PAGES:
        for block in blocks(page, "console"):
            for example in block.split("$ einloom ")[1:]:
                command, _, output = example.partition("\n")
                yield pytest.param(command, output, id=f"{page.name}: {command}")


@pytest.mark.parametrize(("command", "output"), list(commands()))
def test_commands_print_what_the_page_shows(program, command, output):
    (program.folder / "examples").symlink_to(ROOT / "examples")
    done = program.run(*shlex.split(command))
    assert shows(output, done.stdout), done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_prints_what_the_page_shows(page, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    namespace = {}
    for code, output in zip(blocks(page, "python"), blocks(page, "text"), strict=True):
        exec(compile(code, "example.py", "exec"), namespace)
        printed = capsys.readouterr().out
        assert shows(output, printed), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_listings_are_from_the_examples_and_links_lead_somewhere(page):
    examples = [path.read_text() for path in (ROOT / "examples").rglob("*") if path.is_file()]
    for language in ("yaml", "maestro", "cpp"):
        for listing in blocks(page, language):
            assert any(listing in example for example in examples), listing
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", prose):
        assert (page.parent / target).exists(), target

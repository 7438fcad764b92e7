"""Runs the examples in the README and the manual."""

import re
import shlex

import pytest

from conftest import ROOT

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
def test_listings_are_from_the_examples(page):
    examples = [path.read_text() for path in (ROOT / "examples").rglob("*") if path.is_file()]
    for language in ("yaml", "maestro", "cpp"):
        for listing in blocks(page, language):
            assert any(listing in example for example in examples), listing


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    without_code = re.sub(r"`[^`]*`", "", prose(page))
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", without_code):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
    folders = "benchmarks|builtins|examples|python|scripts|tests"
    for path in re.findall(rf"(?<![\w/])(?:{folders})/[\w/.-]*\.\w+", page.read_text()):
        assert "NAME" in path or (ROOT / path).exists(), path


def test_the_readme_lists_every_page():
    for page in PAGES[1:]:
        assert f"(docs/{page.name})" in PAGES[0].read_text()

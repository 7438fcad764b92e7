"""The direction of dependencies, as docs/architecture.md gives it."""

import ast
import graphlib
import re

from conftest import ROOT

SOURCES = ROOT / "src"
PACKAGE = ROOT / "python" / "einloom"


def rows():
    """For each folder of src/, its row in the page's table."""
    page = (ROOT / "docs" / "architecture.md").read_text()
    cells = re.findall(r"^\| (`.*?`) \|", page.partition("\n## Layers")[2].split("\n## ")[0], re.M)
    return {name: row for row, cell in enumerate(cells) for name in re.findall("`(.*?)`", cell)}


def includes():
    """The project's headers that each file includes."""
    found = {}
    for path in SOURCES.rglob("*.[ch]pp"):
        named = re.findall(r'^\s*#\s*include\s*(["<])(.*?)[">]', path.read_text(), re.M)
        own = [name for quote, name in named if quote == '"' or (SOURCES / name).is_file()]
        found[path.relative_to(SOURCES).as_posix()] = own
    return found


def folder_of(name):
    return name.rpartition("/")[0]


def test_includes_point_only_to_earlier_layers():
    row, graph = rows(), includes()
    assert set(row) == set(map(folder_of, graph))
    for name, headers in graph.items():
        for header in headers:
            assert header in graph, f"{name} must include {header} by its path from src/"
            own, other = folder_of(name), folder_of(header)
            assert own == other or row[other] < row[own], f"{name} includes {header}"
    graphlib.TopologicalSorter(graph).prepare()


def imported_names(node):
    """Also those inside functions, but not those that only a type checker sees."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert node.level == 0, f"line {node.lineno} has a relative import"
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imported_names(child)


def imports():
    """The package's modules that each one imports."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in PACKAGE.rglob("*.py*")
        if path.suffix in (".py", ".pyi")
    }
    graph = {}
    for module, path in paths.items():
        names = imported_names(ast.parse(path.read_text()))
        graph[module] = {x if x in paths else x.rpartition(".")[0] for x in names} & paths.keys()
    return graph


def test_python_modules_import_in_one_direction():
    graph, parts = imports(), {}
    graphlib.TopologicalSorter(graph).prepare()
    for module, others in graph.items():
        own, *theirs = (name.partition(".")[2].partition(".")[0] for name in (module, *others))
        parts.setdefault(own, set()).update(set(theirs) - {own})
    graphlib.TopologicalSorter(parts).prepare()
    # These two see only the native format and the results' JSON.
    assert parts["onnx_reader"] | parts["report"] <= {"_core", "errors"}

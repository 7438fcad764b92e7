"""Holds the accuracy that docs/validation.md reports."""

import sys

import pytest

import einloom
from conftest import ROOT

sys.path.insert(0, str(ROOT / "benchmarks"))

import validate  # noqa: E402
from validation import eyeriss, gemmini, matmuls, streams  # noqa: E402
from validation.comparing import mean_error  # noqa: E402

pytestmark = pytest.mark.unsanitized


@pytest.fixture
def firesim(shared):
    return shared / "data/gemmini/firesim.csv"


def check_page(tables):
    page = validate.PAGE.read_text()
    for name, table in tables.items():
        assert f"<!-- {name} -->\n\n{table}" in page, "run benchmarks/validate.py --write"


def test_the_page_is_current():
    check_page(validate.tables(None))


def test_eyeriss():
    for name, chip in eyeriss.CHIP.items():
        ours = eyeriss.predict(name)
        assert ours[:3] == chip[:3]
        assert ours.dram_mb == pytest.approx(chip.dram_mb, rel=0.1)
    errors = eyeriss.errors()
    assert max(map(mean_error, (errors["Error"], errors["Fitted to the other four"]))) <= 0.04


def test_gemmini(firesim):
    rows = gemmini.read_rows(firesim, known=True)
    errors = gemmini.cross_validated(rows)
    assert len(errors) == len(rows) > 100
    assert mean_error(errors) <= 0.13
    assert gemmini.errors(rows, gemmini.fit(rows)) == gemmini.errors(rows, {})
    check_page(gemmini.tables(firesim))


def test_the_builtin_gemmini_has_the_constants_that_the_page_reports():
    design = einloom.load(ROOT / "examples/batched.yaml", arch="gemmini")
    dram, scratchpad, *_ = design.to_dict()["architecture"]["levels"]
    assert dram["bandwidth"] == gemmini.BUILT_IN["DRAM.bandwidth"]
    assert scratchpad["bandwidth"] == gemmini.BUILT_IN["scratchpad.bandwidth"]


def test_gemmini_layers_of_other_shapes_are_reported_apart(firesim, tmp_path, monkeypatch):
    monkeypatch.setattr(gemmini, "KNOWN_SHAPES", [])
    path = tmp_path / "rows.csv"
    path.write_text("".join(firesim.read_text().splitlines(keepends=True)[:4]))
    table = gemmini.tables(path)["Gemmini"]
    assert "| New | 3 |" in table and "Known" not in table


@pytest.mark.parametrize("card", streams.CARDS)
def test_bandwidth_against_occupancy(card):
    assert max(map(abs, streams.errors(streams.CARDS[card], {}))) <= 0.2


def test_overlap_can_cost_more_than_it_hides():
    overlapped, plain = matmuls.with_and_without_overlap(matmuls.DEEP_TILES)
    assert overlapped.gpu["resident"] < plain.gpu["resident"]
    assert overlapped.cycles > plain.cycles

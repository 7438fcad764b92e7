"""A report's figures and options."""

import collections
import itertools
import json

import pytest

import einloom
from conftest import ROOT
from einloom import _core
from einloom.report.panels import ARRIVALS
from einloom.report.picture import picture_figure

FORWARDING = (ROOT / "examples/forwarding.yaml").read_text()
KEPT = ARRIVALS[0].colour


def entries_shown(figure):
    """For each tensor, the elements that enter the instances, over all frames."""
    sums = collections.Counter()
    for frame in figure.frames:
        for row, trace in enumerate(frame.data[::2]):
            holders = figure.data[2 * row].meta["holders"]
            boxes = zip(trace.width, trace.y, trace.marker.color, trace.customdata, strict=True)
            sums[row] += sum(w * h * len(holders[who]) for w, h, fill, who in boxes if fill != KEPT)
    return list(sums.values())


def test_joined_rectangles_cover_what_the_simulator_moves():
    nest = [
        {"keep": ["A", "B", "Z"], "in": "GLB"},
        {"for": "m", "tile": 16},
        {"for": "k", "tile": 30},
        {"parallel": "m", "tile": 6, "across": "PEs"},
        {"parallel": "n", "tile": 25, "across": "PEs"},
        {"keep": ["A", "B", "Z"], "in": "RF"},
    ]
    levels = [{"memory": "GLB"}, {"fanout": "PEs", "size": 6}, {"memory": "RF"}, {"compute": "MAC"}]
    workload = {"einsum": "Z[m,n] += A[m,k] * B[k,n]", "sizes": {"m": 41, "n": 43, "k": 47}}
    design = {"workload": workload, "architecture": {"levels": levels}, "mapping": {"nest": nest}}
    result = einloom.simulate(design)
    figure = result.report().figures()["data space: RF"]
    assert len(figure.frames[0].data[0].x) == 3
    counts = result.levels["RF"]
    assert entries_shown(figure) == [counts["A"].writes, counts["B"].writes, 41 * 43]


def entering(tensor):
    """Over all steps, from the rectangles. A step that repeats the one before has none."""
    return sum(
        width * height * sum(arrival != 0 for _, arrival in tensor["holders"][holders])
        for step in filter(None, tensor["steps"])
        for _, _, width, height, holders in step["blocks"]
    )


@pytest.mark.unsanitized
def test_pictures_of_whole_runs_have_the_simulators_entries(root):
    checked = 0
    for line in (root / "tests/cases/counts.jsonl").read_text().splitlines():
        result = einloom.simulate(json.loads(line)["design"])
        (layer,) = json.loads(_core.report_json(*result._core_origin(), {}, 64))["layers"]
        for picture in layer["report"]["pictures"]:
            assert len(picture_figure(picture)["frames"]) == min(picture["all_steps"], 64)
            cropped = any(each["shown"] < each["count"] for each in picture["spreads"])
            if cropped or picture["all_steps"] > 64:
                continue
            for tensor in picture["tensors"]:
                counts = (
                    layer["levels"].get(tensor["place"], {}).get(tensor["tensor"], {"reuse": 1})
                )
                assert entering(tensor) == round(result.operations / counts["reuse"]), line
                checked += 1
    assert checked > 1000


def test_the_time_and_the_timeline_end_with_the_simulated_run(root):
    result = einloom.simulate(root / "examples/eyeriss-like.m", hardware={"noc_bw_cstr": 2}, pes=6)
    figures = result.report(window_steps=108).figures()
    assert sum(bar.x[0] for bar in figures["time"].data) == result.cycles > result.compute_cycles
    spans = {
        bars.name: list(zip(bars.base, bars.x, strict=True)) for bars in figures["timeline"].data
    }
    assert sum(length for _, length in spans["work"]) == result.compute_cycles
    assert max(map(sum, itertools.chain(*spans.values()))) == pytest.approx(result.cycles, abs=1)


def test_a_window_opens_deep_inside_a_real_layer():
    result = einloom.map(einloom.load("resnet50", arch="eyeriss", for_search=True)["conv3_2b"])
    point = {"k": 100, "c": 77, "p": 20, "q": 13, "r": 2, "s": 1}
    figures = result.report(window_at=point, window_steps=2).figures()
    picture = next(iter(figures.values()))
    assert len(picture.frames) == 2
    wanted = [
        {"c": 77, "p+r": 22, "q+s": 14},
        {"k": 100, "c": 77, "r": 2, "s": 1},
        {"k": 100, "p": 20, "q": 13},
    ]

    def holds(hover, element):
        spans = dict(span.split("=") for span in hover.partition("<br>")[2].split(", "))
        ends = {name: [int(x) for x in span.split("–")] for name, span in spans.items()}
        return all(ends[x][0] <= at <= ends[x][-1] for x, at in element.items() if x in ends)

    holders = [
        {who for who, text in zip(x.customdata, x.hovertext, strict=True) if holds(text, element)}
        for x, element in zip(picture.frames[0].data[1::2], wanted, strict=True)
    ]
    assert len(set.intersection(*holders)) == 1


def test_huge_designs_are_cropped_or_left_out():
    nest = [
        {"keep": ["A", "B", "Z"], "in": "DRAM"},
        *({"for": name, "tile": 4096} for name in "mnk"),
        {"keep": ["A", "B", "Z"], "in": "GLB"},
        *({"parallel": name, "tile": 1, "across": "PEs"} for name in "mn"),
    ]
    levels = [{"memory": "DRAM"}, {"memory": "GLB"}, {"fanout": "PEs", "size": 4096**2}]
    workload = {"einsum": "Z[m,n] += A[m,k] * B[k,n]", "sizes": dict.fromkeys("mnk", 2**20)}
    machine = {"levels": [*levels, {"compute": "MAC"}]}
    design = {"workload": workload, "architecture": machine, "mapping": {"nest": nest}}
    page = einloom.evaluate(design).report(window_at={"m": 2**20 - 1}, window_steps=2).html()
    assert "Only 256 of 16,777,216 instances are shown" in page
    assert "A tile of A in GLB, with 16,777,216 elements, is too large to draw." in page


def test_the_figures_have_the_results_numbers(root):
    result = einloom.evaluate(root / "examples/convolution.yaml")
    figures = result.report().figures()
    assert sum(sum(bars.x) for bars in figures["energy"].data) * 1e6 == pytest.approx(result.energy)
    resources = result.layers[0].resources
    shares = [sum(x) for x in zip(*(bars.x for bars in figures["buffers"].data), strict=True)]
    assert shares[-1] == pytest.approx(100 * resources["RF"]["bytes"] / 512)
    peak, _, dram, *_ = figures["roofline"].data
    assert peak.y == (168, 168)
    # It is limited by DRAM, so its point lies on that roof.
    assert dram.y[0] == result.operations / result.cycles == pytest.approx(4 * dram.x[0])


def test_a_network_has_an_overview_and_comparisons(root):
    report = einloom.evaluate(root / "examples/conv1d.m", pes=3).report()
    names = ["weight_stationary", "output_stationary", "outputs_spread", "three_outputs"]
    pairs = [f"side by side: {a} and {b}" for a, b in itertools.combinations(names, 2)]
    assert list(report.figures()) == ["layers", "roofline", *pairs]
    assert "data space: L1" in report.figures("three_outputs")
    assert report._repr_html_().startswith("<iframe")


@pytest.mark.unsanitized
def test_a_search_is_set_beside_a_given_mapping(program, root):
    design = root / "examples/convolution.yaml"
    options = ["--fresh", "--front", "--report", "a.html", "--beside", design]
    done = program.run("map", design, *options)
    assert done.stdout == program.run("map", design, *options[:2]).stdout
    page = (program.folder / "a.html").read_text()
    assert "Two mappings side by side" in page
    assert "Energy against cycles" in page
    given, best = einloom.evaluate(design), einloom.map(design, fresh=True)
    a, _, b, _ = best.report(beside=given).figures()["side by side: O"].data
    for bars, result in [(a, best), (b, given)]:
        assert sum(bars.x) == sum(x["reads"] + x["writes"] for x in result.to_records(details=True))


@pytest.mark.parametrize("mistake", [("size: 3", "size: 2"), ("RF}", "RF, capacity: 2}")])
def test_a_layers_error_is_on_the_page(program, mistake):
    design = program.write("a.yaml", FORWARDING.replace(*mistake, 1))
    error = program.layer(design, "--report", "a.html", status=1)["error"]
    assert error.replace("'", "&#x27;") in (program.folder / "a.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "a.yaml"], "would replace the input"),
        (["--report", "nowhere/a.html"], "nowhere/a.html"),
        (["--window-steps", "3"], "need --report"),
        (["--report", "a.html", "--window-steps", "257"], "256"),
        (["--report", "a.html", "--window-at", "p=7"], "from 0 to 6"),
        (["--report", "a.html", "--window-at", "q=1"], "'q'"),
        (["--report", "a.html", "--window-at", "p=1,"], "such as k=8,p=14"),
        (["--report", "a.html", "--beside", "missing.yaml"], "missing.yaml"),
    ],
)
def test_bad_options_are_refused_and_leave_files_whole(program, options, message):
    program.write("a.html", "earlier")
    done = program.run("eval", program.write("a.yaml", FORWARDING), *options, status=2)
    assert message in done.stderr
    assert (program.folder / "a.html").read_text() == "earlier"
    assert (program.folder / "a.yaml").read_text() == FORWARDING

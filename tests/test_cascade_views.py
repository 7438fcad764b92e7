"""Cascades in explanations, reports, batches and other formats."""

import collections

import pytest

import einloom
from cascades import cascades


@pytest.fixture
def fused(root):
    return root / "examples/fused.yaml"


@pytest.mark.unsanitized
def test_each_einsums_flows_add_up_and_its_bounds_hold():
    for native in cascades(200):
        result = einloom.evaluate(native)
        reads, writes = collections.Counter(), collections.Counter()
        for einsum in result.explain().layers[0]["einsums"]:
            for flow in einsum["flows"]:
                reads[flow["from"], flow["tensor"]] += flow["reads"]
                writes[flow["to"], flow["tensor"]] += flow["writes"]
            for memory in einsum["least"].values():
                assert memory["least"] <= memory["bytes"], native
                assert all(x["least"] <= x["accesses"] for x in memory["tensors"].values()), native
            for transfer in einsum["transfers"]:
                causes = [cause["entries"] for cause in transfer["causes"]]
                assert not causes or sum(causes) == transfer["entries"], native
        for memory, tensors in result.levels.items():
            for name, counts in tensors.items():
                assert (reads[memory, name], writes[memory, name]) == (counts.reads, counts.writes)


def test_an_explanation_has_the_tree_and_the_einsums_in_focus(program, fused):
    text = program.run("eval", fused, "--explain", "--focus", "T").stdout
    assert "    GLB keeps T (1,024), U (1,024)\n    first:\n      GLB keeps A (256)\n" in text
    assert [f"The Einsum of {name}" in text for name in "TUZ"] == [True, True, False]


def test_one_einsum_on_the_second_unit_is_explained(fused):
    design = einloom.load(fused).to_dict()
    design["workload"] = {"einsum": "Z[m] = exp(A[m])", "sizes": {"m": 64}}
    design["mapping"] = {"nest": [{"keep": ["A", "Z"], "in": "GLB"}]}
    result = einloom.evaluate(design)
    assert "A from GLB to vector" in str(result.explain())
    assert "limited by vector" in str(result.explain())
    assert "energy" in result.report().figures()


def test_a_report_has_the_tree_and_a_view_of_each_einsum(fused):
    result = einloom.evaluate(fused)
    report = result.report(beside=result, window_at={"m": 8, "j": 3})
    assert "The cascade Z" in report.html()
    assert report.html().count("<main ") == 5
    assert (
        sum(x or 0 for bar in report.figures()["layers"].data[::2] for x in bar.y) == result.cycles
    )
    assert "data space: GLB" in report.figures("Z.T")


def test_random_cascades_have_reports():
    for native in cascades(15):
        assert "The cascade fused" in einloom.evaluate(native).report(window_steps=4).html()


def test_a_batch_of_tiles_reaches_into_the_branches(fused):
    design = einloom.load(fused)
    batch = einloom.evaluate_tiles(design, [[8, 32, 1, 1], [8, 16, 1, 1], [8, 64, 1, 1]])
    assert batch.cycles[0] == design.evaluate().cycles < batch.cycles[1]
    assert "fanout 'PEs'" in batch.errors[2]
    assert einloom.evaluate_many(design, [design.to_dict()["mapping"]]).cycles[0] == batch.cycles[0]


@pytest.mark.parametrize("form", ["timeloop", "maestro"])
def test_other_formats_say_that_they_have_no_cascades(program, fused, form):
    assert "has no cascades" in program.run("convert", fused, "--to", form, status=2).stderr


def test_an_einsum_of_a_cascade_without_a_mapping_can_be_picked(program, fused):
    design = einloom.load(fused).to_dict()
    del design["mapping"]
    text = program.run("convert", program.write("d.json", design), "--layer", "T").stdout
    assert "name: Z.T\n  einsum: T[m,n] += A[m,k] * B[k,n]\n" in text

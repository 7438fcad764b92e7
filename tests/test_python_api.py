import os
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas
import pytest

import einloom
from einloom import Cluster, Layer, SpatialMap, Sz, TemporalMap


@pytest.fixture
def path(root):
    return root / "examples/convolution.yaml"


def test_the_verbs_match_the_program(program, path):
    result = einloom.evaluate(path)
    assert result.to_dict() == program.result(path)
    assert repr(result) == program.run("eval", path).stdout.rstrip()
    assert result == einloom.simulate(einloom.load(path).to_dict())
    assert result.levels["GLB"]["W"].reads == 1536


def test_directives_as_calls(root):
    dataflow = [
        TemporalMap(2, 2, "K"),
        TemporalMap(Sz("C") // 3, 8 - Sz("C"), "C"),
        SpatialMap(Sz("R"), 1, "Y"),
        TemporalMap(Sz("S"), 1, "X"),
        Cluster(Sz("R")),
        SpatialMap(1, 1, "Y"),
        SpatialMap(1, 1, "R"),
    ]
    layer = Layer("conv2d", "CONV", {"K": 4, "C": 6, "R": 3, "S": 3, "Y": 8, "X": 8})
    built = einloom.evaluate(layer, dataflow=dataflow, hardware={"num_pes": 6})
    assert built == einloom.evaluate(root / "examples/eyeriss-like.m", pes=6)
    with pytest.raises(einloom.InputError, match="may hold only"):
        einloom.load(Layer("a { } //", "GEMM", {}))


def test_tables(path):
    network = einloom.load("resnet50", dataflow="row-stationary")
    assert repr(network) == "<Design of 54 layers: conv1, conv2_1a, ..., fc>"
    result = network.evaluate()
    assert pandas.DataFrame(result.to_records()).cycles.sum() == result.cycles
    assert len(result.to_records(details=True)) == 54 * 9
    assert network["fc"].evaluate().layers == network[-1].evaluate().layers == result.layers[-1:]
    design = einloom.load(path).to_dict()
    design["workload"]["name"] = "<script>"
    page = einloom.evaluate(design)._repr_html_()
    assert "<td>&lt;script&gt;</td><td>84,480</td>" in page


def test_errors_are_exceptions(path):
    design = einloom.load(path).to_dict()
    design["architecture"]["levels"][4]["capacity"] = 96
    with pytest.raises(einloom.MappingError, match="'RF' needs 97 B") as error:
        einloom.evaluate(design)
    assert error.value.result == einloom.evaluate(design, strict=False)
    design["mapping"]["nest"][1]["tile"] = 0
    with pytest.raises(ValueError, match=r"^mapping.nest\[1\].tile: 'tile' must be at least 1"):
        einloom.load(design)
    design["mapping"] = design
    with pytest.raises(einloom.InputError, match="nested over"):
        einloom.load(design)
    with pytest.raises(einloom.InputError, match="No such file"):
        einloom.load("absent.yaml")


@pytest.mark.parametrize("threads", [1, 3])
def test_batches_equal_single_evaluations(path, threads):
    design = einloom.load(path)
    tiles = np.random.default_rng(0).integers(1, 16, (1200, 4))
    mappings = []
    for row in tiles:
        mapping, sizes = design.to_dict()["mapping"], iter(row)
        for node in mapping["nest"]:
            if "tile" in node:
                node["tile"] = next(sizes)
        mappings.append(mapping)
    unmapped = einloom.load({k: v for k, v in design.to_dict().items() if k != "mapping"})
    batches = [
        einloom.evaluate_many(unmapped, mappings, threads=threads),
        einloom.evaluate_many(design, map(einloom.Mapping, mappings), threads=threads),
        einloom.evaluate_tiles(design, tiles, threads=threads),
    ]
    layers = [design.with_mapping(each).evaluate(strict=False).layers[0] for each in mappings]
    for batch in batches:
        assert 0 < len(batch.errors) < len(batch)
        assert batch.energy.argmin() not in batch.errors
        for row, layer in zip(batch.to_records(), layers, strict=True):
            assert bool(row["error"]) == bool(layer.error)
            assert layer.error or (row["cycles"], row["energy"]) == (layer.cycles, layer.energy)
    with pytest.raises(einloom.InputError, match=r"mappings\[1200\]: .*unknown key 'nets'"):
        einloom.evaluate_many(design, [*mappings, {"nets": []}], threads=threads)


def test_designs_and_results_can_be_pickled(path):
    mapping = einloom.Mapping({"nest": [{"keep": ["I", "W", "O"], "in": "DRAM"}]})
    design = einloom.load(path)[0].with_mapping(mapping)
    result = design.evaluate()
    assert pickle.loads(pickle.dumps(design)).evaluate() == result
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_ctrl_c_ends_a_simulation():
    design = einloom.load("resnet50", dataflow="row-stationary")
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        design.simulate(max_operations=10**10)


@pytest.mark.unsanitized
def test_the_stubs_match_the_module_and_everything_public_has_a_docstring(tmp_path):
    stubtest = [sys.executable, "-m", "mypy.stubtest", "einloom._core", "--concise"]
    found = subprocess.run(stubtest, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "not present" not in found, found
    assert all(getattr(einloom, name).__doc__ for name in einloom.__all__)

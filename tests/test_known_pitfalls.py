"""What users of other cost models have tripped over. Expected values follow from the rules."""

import copy
import itertools
import json
import math
import os
import random
import signal
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import einloom
from conftest import PROGRAM
from nests import designs
from nodes import keep, loop, spread
from searches import endless, small

ALL = ["A", "B", "Z"]
DRAM = {"memory": "DRAM", "energy": 100}
MAC = {"compute": "MAC", "energy": 1}
random_designs = designs(retain=st.booleans())
fewer = settings(max_examples=100)


def product(sizes, levels, nest=None):
    """Z[m,n] += A[m,k] * B[k,n], with `sizes` in that order."""
    sizes = dict(zip("mnk", sizes, strict=True))
    design = {
        "workload": {"einsum": "Z[m,n] += A[m,k] * B[k,n]", "sizes": sizes},
        "architecture": {"levels": copy.deepcopy(levels)},
    }
    return design if nest is None else {**design, "mapping": {"nest": nest}}


def layer_of(design):
    """The model's result, once the simulator has given the same counts."""
    (layer,) = einloom.evaluate(design).layers
    assert layer.levels == einloom.simulate(design).levels
    return layer


def dot_products(stages, **dram):
    """8 steps, each of which loads 16 bytes of A and works for 16 cycles. B and Z are on chip."""
    levels = [{**DRAM, **dram}, {"memory": "GLB"}, MAC]
    nest = [keep("DRAM", "A"), keep("GLB", ["B", "Z"]), loop("m"), keep("GLB", "A", stages=stages)]
    return product((8, 1, 16), levels, nest)


def stalls(layer):
    return {(x["resource"], x["cause"]): x["cycles"] for x in layer.time["stalls"]}


# Numbers that cannot be true


@fewer
@given(random_designs)
def test_no_result_beats_the_compute_units_or_a_port(design):
    (layer,) = einloom.evaluate(design).layers
    units = math.prod(x.get("instances", 1) for x in layer.resources.values())
    assert layer.operations == math.prod(design["workload"]["sizes"].values())
    assert layer.operations <= layer.compute_cycles * units
    assert 0 < layer.utilisation <= 1
    # DRAM moves half a byte a cycle, and A has 4 bits.
    moved = layer.levels["DRAM"].items()
    assert layer.cycles >= sum(
        (x.reads + x.writes) * (1 if name == "A" else 2) for name, x in moved
    )


@fewer
@given(random_designs)
def test_every_product_is_added_once_wherever_sums_meet(design):
    result = einloom.evaluate(design)
    (figures,) = result.explain("Z").layers
    across = sum(sum(each["saved_across"].values()) for each in figures["transfers"])
    # The other additions are those of the compute unit, each onto a sum that it has read.
    onto = sum(each["refills"] for each in figures["transfers"] if each["inner"] == "MAC")
    assert across + onto == result.operations - result.levels["DRAM"]["Z"].tile


@fewer
@given(random_designs, st.integers(0, 50))
def test_the_parts_of_the_time_are_not_negative_and_add_up(design, latency):
    design["architecture"]["levels"][0]["latency"] = latency
    for verb in (einloom.evaluate, einloom.simulate):
        (layer,) = verb(design).layers
        parts = [layer.time[key] for key in ("ramp_up", "compute", "drain")]
        assert min(parts) >= 0 and all(x > 0 for x in stalls(layer).values())
        assert sum(parts) + sum(stalls(layer).values()) == layer.cycles


def test_tensors_may_live_on_chip_and_counts_never_wrap():
    levels = [DRAM, {"memory": "GLB", "capacity": 48, "energy": 2}, MAC]
    layer = layer_of(product((4, 4, 4), levels, [keep("GLB")]))
    # 128 operands are read, 64 sums written and 48 read back.
    assert (list(layer.levels), layer.energy) == (["GLB"], 2 * (128 + 64 + 48) + 64)
    levels[0] = {**DRAM, "bypass": ALL}
    assert einloom.map(product((4, 4, 4), levels)).energy == layer.energy
    with pytest.raises(einloom.MappingError, match="overflows"):
        einloom.evaluate(product([2**21] * 3, [DRAM, MAC], [keep("DRAM")]))


@pytest.mark.parametrize(("order", "reads"), [("kp", 2 * 12), ("pk", 12)])
def test_a_sliding_window_reads_its_halo_once_a_pass(order, reads):
    nest = [keep("DRAM"), *map(loop, order), keep("GLB", ["I"])]
    design = product((1, 1, 1), [DRAM, {"memory": "GLB"}, MAC], nest)
    design["workload"] = {"einsum": "O[k,p] += I[p+r] * W[k,r]", "sizes": {"k": 2, "p": 10, "r": 3}}
    assert layer_of(design).levels["DRAM"]["I"].reads == reads


def test_a_short_last_tile_adds_no_operations():
    levels = [DRAM, {"fanout": "PEs", "size": 4}, MAC]
    layer = layer_of(product((10, 1, 3), levels, [keep("DRAM"), loop("m", 4), spread("m")]))
    assert (layer.operations, layer.resources["MAC"]["energy"]) == (30, 30)
    assert (layer.cycles, layer.levels["DRAM"]["A"].reads) == (3 * 3, 30)


# What a number means


def test_traffic_is_named_by_source_and_destination(program):
    nest = [keep("DRAM"), loop("k", 2), loop("m"), keep("GLB", ["Z"])]
    design = product((3, 1, 4), [DRAM, {"memory": "GLB"}, MAC], nest)
    flows = einloom.evaluate(design).explain("Z").layers[0]["flows"]
    # Each of 3 sums visits GLB twice. Only its first update of 4 reads nothing.
    assert {(x["from"], x["to"], x["kind"]): x["reads"] for x in flows} == {
        ("GLB", "DRAM", "write-back"): 6,
        ("DRAM", "GLB", "refill"): 3,
        ("MAC", "GLB", "write-back"): 12,
        ("GLB", "MAC", "refill"): 9,
    }
    text = program.run("eval", program.write("d.yaml", design), "--explain").stdout
    assert "15  = 6 to DRAM + 9 to MAC" in text


@pytest.mark.parametrize("verb", ["eval", "simulate", "map"])
def test_the_help_says_what_each_column_means(program, verb):
    legend = program.run(verb, "--help").stdout.partition("What the figures mean")[2]
    for column in ("Reads", "Writes", "Tile", "Reuse", "Uses", "Busy cycles", "Utilisation"):
        assert column in legend


def test_a_cycle_is_one_step_and_latency_adds_just_the_drain():
    grid = [DRAM, {"fanout": "rows", "size": 4}, {"fanout": "columns", "size": 4}]
    nest = [keep("DRAM"), spread("m", across="rows"), spread("n", across="columns")]
    assert layer_of(product((4, 4, 4), [*grid, MAC], nest)).cycles == 4
    # A systolic array's last cell starts 3 + 3 cycles after its first.
    skewed = product((4, 4, 4), [*grid, {**MAC, "latency": 6}], nest)
    assert einloom.evaluate(skewed).cycles == einloom.simulate(skewed).cycles == 10


def test_an_assumed_energy_is_marked_and_can_be_replaced():
    def costed(**keys):
        levels = [{"memory": "GLB", "capacity": "128 KiB", **keys}, MAC]
        return einloom.evaluate(product((1, 1, 1), levels, [keep("GLB")]))

    assert costed().estimates["GLB"]["energy_per_byte"] == 5
    assert costed().energy == 3 * 5 + 1 and "(estimate)" in str(costed())
    assert costed(energy=2).energy == 3 * 2 + 1 and not costed(energy=2).estimates


# Hardware


def test_limits_bind_and_the_broken_one_is_named():
    def costed(columns=7, capacity=35 + 5 + 7):
        levels = [
            {"memory": "GLB", "capacity": capacity},
            {"fanout": "rows", "size": 5},
            {"fanout": "columns", "size": columns},
            MAC,
        ]
        nest = [keep("GLB"), spread("m", across="rows"), spread("n", across="columns")]
        return einloom.evaluate(product((5, 7, 1), levels, nest))

    assert costed().cycles == 1
    with pytest.raises(einloom.MappingError, match="'columns' has 6 instances, .* need 7"):
        costed(columns=6)
    with pytest.raises(einloom.MappingError, match="'GLB' needs 47 B .* but has 46 B"):
        costed(capacity=46)


def test_each_of_many_levels_and_links_has_its_own_effect():
    memories = [{"memory": f"L{depth}", "energy": 1} for depth in range(5)]
    nest = [keep(x["memory"]) for x in memories]
    nest.insert(4, spread("m"))

    def costed(position, **keys):
        levels = [*memories[:4], {"fanout": "PEs", "size": 4}, memories[4], MAC]
        levels[position] = {**levels[position], **keys}
        return layer_of(product((4, 1, 2), levels, nest))

    # 8 + 2 + 4 bytes enter and leave a memory between two others.
    for position, moved in [(0, 14), (1, 28), (2, 28), (3, 28), (4, 14)]:
        layer = costed(position, bandwidth=0.5)
        assert (layer.cycles, layer.limited_by) == (2 * moved, list(layer.resources)[position])
    assert costed(4).levels["L3"]["B"].reads == 2
    assert costed(4, multicast=False).levels["L3"]["B"].reads == 8


@pytest.mark.parametrize(
    ("design", "note"),
    [
        (dot_products(None, latency=9), "the latency of 'DRAM' changes nothing"),
        (product((2, 2, 2), [DRAM, MAC], [keep("DRAM", stages=2)]), "only take space"),
        (product((2, 2, 2), [DRAM, MAC], [keep("DRAM", barrier=True)]), "changes nothing"),
        (product((2, 2, 2), [{**DRAM, "bypass": "A"}, MAC], [keep("DRAM")]), "only a search"),
    ],
)
def test_a_key_without_effect_gets_a_note(design, note):
    assert note in einloom.evaluate(design).notes[0]


def test_tensors_in_one_memory_have_their_own_widths():
    levels = [{**DRAM, "energy": 8}, {"memory": "GLB", "bits": {"Z": 32}}, MAC]
    design = product((2, 2, 4), levels, [keep("DRAM"), keep("GLB")])
    design["workload"]["bits"] = {"A": 2, "B": 4, "Z": 8}
    resources = layer_of(design).resources
    assert resources["DRAM"]["energy"] == 8 * 2 + 8 * 4 + 4 * 8
    assert resources["GLB"]["bytes"] == 2 + 4 + 16


def test_each_tensor_stands_where_the_mapping_puts_it():
    nest = [keep("DRAM"), loop("m"), keep("GLB", "A"), loop("n"), keep("GLB", ["B", "Z"])]
    levels = layer_of(product((3, 5, 2), [DRAM, {"memory": "GLB"}, MAC], nest)).levels
    assert {name: (x.tile, x.writes) for name, x in levels["GLB"].items()} == {
        "A": (2, 6),
        "B": (2, 30),
        "Z": (1, 30),
    }


# Time


@pytest.mark.parametrize(
    ("stages", "cycles"),
    [(1, 8 * (4 + 40 + 16)), (2, 4 * (4 + 40 + 16) + 16), (4, 4 + 40 + 8 * 16)],
)
def test_latency_costs_cycles_until_enough_buffers_hide_it(stages, cycles):
    design = dot_products(stages, bandwidth=4, latency=40)
    assert einloom.evaluate(design).cycles == einloom.simulate(design).cycles == cycles


@pytest.mark.parametrize("verb", [einloom.evaluate, einloom.simulate])
def test_a_wait_is_blamed_on_latency_or_bandwidth_as_each_causes_it(verb):
    (layer,) = verb(dot_products(1, bandwidth=16, latency=40)).layers
    assert stalls(layer) == {("DRAM", "bandwidth"): 7 * 1, ("DRAM", "latency"): 7 * 40}
    assert (layer.limited_by, layer.time["ramp_up"]) == ("DRAM latency", 41)
    (layer,) = verb(dot_products(2, bandwidth=0.5)).layers
    assert (layer.limited_by, stalls(layer)) == ("DRAM", {("DRAM", "bandwidth"): 7 * 16})
    assert not stalls(verb(dot_products(2, bandwidth=16)).layers[0])


@fewer
@given(random_designs)
def test_more_bandwidth_never_costs_cycles(design):
    # With stages, a tile that comes early can take a port just before a more urgent one.
    slack = 1.02 if any(node.get("stages") for node in design["mapping"]["nest"]) else 1
    cycles = []
    for bandwidth in (0.25, 0.5, 1, 4, None):
        design["architecture"]["levels"][0]["bandwidth"] = bandwidth
        cycles.append(einloom.evaluate(design).cycles)
    assert all(faster <= slack * slower for slower, faster in itertools.pairwise(cycles))


@pytest.mark.parametrize(("objective", "stages"), [("energy", None), ("cycles", [1, 2])])
@pytest.mark.unsanitized
def test_a_larger_memory_never_makes_the_best_mapping_worse(objective, stages):
    def best(capacity):
        buffer = {"memory": "GLB", "capacity": capacity, "energy": 1, "keep": ALL, "stages": stages}
        levels = [{**DRAM, "bandwidth": 1, "latency": 10}, buffer, MAC]
        return einloom.map(product((6, 5, 4), levels), objective=objective)

    results = [best(capacity) for capacity in (3, 8, 16, 32, 74)]
    figures = [getattr(result, objective) for result in results]
    assert figures == sorted(figures, reverse=True) and figures[0] > 2 * figures[-1]
    assert sum(x.reads + x.writes for x in results[-1].levels["DRAM"].values()) == 24 + 20 + 30


def test_the_compute_units_rate_steers_the_search():
    def best(rate):
        # Holding A saves the port 12 of its 44 reads, but takes more energy.
        buffer = {"memory": "GLB", "energy": 500, "bypass": ["B", "Z"]}
        levels = [{**DRAM, "read_bandwidth": 1}, buffer, {**MAC, "rate": rate}]
        return einloom.map(product((1, 4, 4), levels), objective="cycles")

    # The port reads 16 of B, 12 sums and 4 or 16 of A.
    assert (best(1).cycles, list(best(1).levels)) == (32, ["DRAM", "GLB"])
    assert (best(0.25).cycles, list(best(0.25).levels)) == (64, ["DRAM"])


def test_a_gpu_stays_under_its_peak_and_a_larger_one_is_faster():
    workload = {"workload": product([2048] * 3, [])["workload"]}
    seconds = {}
    for name, peak in {"a4000": 48 * 128 * 1.56e9, "h100": 132 * 128 * 1.98e9}.items():
        seconds[name] = (
            einloom.map(workload, arch=name, objective="cycles").layers[0].gpu["seconds"]
        )
        assert seconds[name] >= 2048**3 / peak
    assert seconds["h100"] < seconds["a4000"]


# The search


def test_a_search_confined_to_one_mapping_returns_it_and_a_free_one_no_worse():
    def machine(dram=None, buffer=None):
        glb = {"memory": "GLB", "capacity": 11, "energy": 1, "keep": ALL}
        return [{**DRAM, **(dram or {})}, {**glb, **(buffer or {})}, MAC]

    costs = {}
    for order in itertools.permutations("mnk"):
        nest = [keep("DRAM"), *(loop(name, 2 if name == "m" else 1) for name in order), keep("GLB")]
        costs[order] = einloom.evaluate(product((4, 3, 5), machine(), nest)).energy
        confined = machine({"order": list(order)}, {"tiles": {"m": 2, "n": 1, "k": 1}})
        found = einloom.map(product((4, 3, 5), confined), objective="energy")
        assert tuple(node["for"] for node in found.mapping["nest"][1:4]) == order
        assert found.energy == costs[order]
    assert len(set(costs.values())) > 1
    assert einloom.map(product((4, 3, 5), machine())).energy <= min(costs.values())


def test_the_same_input_gives_the_same_mapping_on_any_number_of_threads(program):
    # m and n are alike, and so are the fanouts, so the best mapping has many equals.
    fanouts = [{"fanout": name, "size": 4} for name in ("rows", "columns")]
    levels = [DRAM, {"memory": "GLB", "capacity": 300}, *fanouts, {"memory": "RF", "capacity": 8}]
    name = program.write("d.yaml", product((48, 48, 48), [*levels, MAC]))
    assert len({program.run("map", name, "--threads", n).stdout for n in (1, 2, 2, 3, 8)}) == 1


def test_the_printed_mapping_can_be_pasted_back(program):
    name = program.write("d.yaml", small())
    table = program.run("map", name).stdout
    pasted = program.write("m.yaml", table[table.index("mapping:") : table.index("EDP:")])
    found, again = program.layer(name, verb="map"), program.layer(name, pasted)
    assert (again["levels"], again["cycles"]) == (found["levels"], found["cycles"])


def test_uneven_tiles_of_wide_dimensions_need_little_memory(program):
    levels = [DRAM, {"memory": "GLB", "capacity": "2 MiB"}, {"fanout": "PEs", "size": 100}]
    levels += [{"memory": "RF", "capacity": 512}, MAC]
    name = program.write("d.yaml", product((7168, 7919, 28672), levels))
    search = subprocess.Popen([PROGRAM, "map", name], cwd=program.folder, stdout=subprocess.PIPE)
    assert b"proven the best" in search.stdout.read()
    assert os.wait4(search.pid, 0)[2].ru_maxrss < 2**20  # KiB


def test_a_long_search_ends_at_its_limit_or_ctrl_c_with_the_best_so_far():
    timed = einloom.map(endless(), time_limit=1)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.alarm(1)
        interrupted = einloom.map(endless())
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert (timed.search.end, interrupted.search.end) == ("time_limit", "interrupted")
    for result in (timed, interrupted):
        assert not result.search.optimal and result.design.evaluate() == result


def test_giving_up_is_told_from_there_being_no_mapping():
    impossible = small({"loops": {"k": 11}})
    with pytest.raises(einloom.MappingError, match="no mapping exists; .* 'loops' of 'GLB'"):
        einloom.map(impossible)
    (layer,) = einloom.map(impossible, time_limit=1e-9, strict=False).layers
    assert "ran out of time" in layer.error and "no mapping exists" not in layer.error


def test_a_layer_can_hand_its_result_to_the_next_on_chip():
    design = product((1, 1, 1), [DRAM, {"memory": "GLB", "capacity": 64, "energy": 1}, MAC])
    layers = [
        {
            "name": "first",
            "einsum": "T[m,n] += A[m,k] * B[k,n]",
            "sizes": {"m": 32, "n": 4, "k": 2},
        },
        {
            "name": "second",
            "einsum": "Z[m,j] += T[m,n] * C[n,j]",
            "sizes": {"m": 32, "n": 4, "j": 2},
        },
    ]
    design["workload"] = {"connected": True, "layers": layers}

    def off_chip(**options):
        rows = einloom.map(design, **options).to_records(details=True)
        return sum(x["reads"] + x["writes"] for x in rows if x["memory"] == "DRAM")

    assert off_chip() == 64 + 8 + 8 + 64
    assert off_chip(fusion=False) == off_chip() + 2 * 128


# Input and installation


def test_a_file_cut_short_anywhere_gets_a_message(program, root):
    choose = random.Random(0)
    for example in ("eyeriss-like.m", "convolution.yaml", "timeloop/nodes.yaml"):
        text = (root / "examples" / example).read_bytes()
        for end in choose.sample(range(len(text) // 2), 15):
            name = program.write(os.path.basename(example), text[:end])
            assert program.run("eval", name, status=2).stderr.startswith("error: ")


def test_a_model_without_a_dataflow_says_what_to_add(program):
    text = "Network n { Layer a { Type: CONV Dimensions { K 2, C 2, R 1, S 1, Y 2, X 2 } } }"
    done = program.run("eval", program.write("model.m", text), status=2)
    assert "model.m:1:" in done.stderr and "--dataflow" in done.stderr


def test_a_misspelt_key_gets_its_place_and_the_right_spelling(program, root):
    text = (root / "examples/convolution.yaml").read_text()
    line = text[: text.index("energy: 200")].count("\n") + 1
    name = program.write("d.yaml", text.replace("energy: 200", "read-energy: 200"))
    message = program.run("eval", name, status=2).stderr
    assert f"d.yaml:{line}:" in message and "did you mean 'read_energy'" in message
    # Timeloop itself has changed from one spelling to the other.
    machine, problem = (root / "examples/timeloop" / x for x in ("machine.yaml", "halo.yaml"))
    older = machine.read_text().replace("data_spaces", "data-spaces").replace("read_w", "read-w")
    assert program.layer(program.write("m.yaml", older), problem) == program.layer(machine, problem)
    message = program.run("map", name, "--time_limit=1", status=2).stderr
    assert "did you mean '--time-limit'" in message


def test_unreadable_input_is_told_from_a_mapping_that_does_not_fit(program):
    full = product((4, 4, 4), [{"memory": "GLB", "capacity": 47}, MAC], [keep("GLB")])
    broken = {**full, "workload": {"einsum": "Z[m] +="}}
    # No other program is needed, so none can be missing.
    program.run("eval", program.write("d.yaml", full), status=1, env={"PATH": ""})
    program.run("eval", program.write("d.yaml", broken), status=2, env={"PATH": ""})
    with pytest.raises(einloom.MappingError):
        einloom.evaluate(full)
    with pytest.raises(einloom.InputError):
        einloom.evaluate(broken)


def test_the_python_module_searches_without_any_other_package():
    script = (
        "import sys; before = set(sys.modules); import einloom; einloom.map(eval(sys.argv[1]))\n"
        "print(*{x.split('.')[0] for x in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    command = [sys.executable, "-c", script, json.dumps(small())]
    assert subprocess.check_output(command, text=True).split() == ["einloom"]

"""Time, against formulas worked out from the rules."""

import itertools
import json
import random
import runpy

import pytest

import einloom

TILE = 12
TILES = 60
# A tile's port time, its latency, and its work.
MACHINES = [(3, 0, 12), (3, 5, 12), (3, 45, 12), (24, 0, 12), (24, 7, 6), (6, 90, 24), (12, 1, 12)]
ROLES = ["input", "output"]


def pipeline(staged, port, latency, work, tiles=TILES, **options):
    """Only one tensor moves whole tiles, and only its direction has a bandwidth."""
    bandwidth = "read_bandwidth" if staged == "input" else "write_bandwidth"
    return {
        "workload": {"einsum": "O[t,c] = I[t,c]", "sizes": {"t": tiles, "c": TILE}},
        "architecture": {
            "levels": [
                {"memory": "DRAM", bandwidth: TILE / port, "latency": latency},
                {"fanout": "link", "size": 1},
                {"memory": "buffer"},
                {"compute": "MAC", "rate": TILE / work},
            ]
        },
        "mapping": {
            "nest": [
                {"keep": ["I", "O"], "in": "DRAM"},
                {"for": "t", "tile": 1},
                {"keep": staged, "in": "buffer", **options},
            ]
        },
    }


def timed(design):
    """The model's result, once the simulator has given the same and its parts add up."""
    (layer,), (simulated,) = einloom.evaluate(design).layers, einloom.simulate(design).layers
    assert layer.cycles == simulated.cycles
    for time in (layer.time, simulated.time):
        parts = [time["ramp_up"], time["compute"], time["drain"]]
        parts += [stall["cycles"] for stall in time["stalls"]]
        assert min(parts) >= 0 and sum(parts) == layer.cycles
    return layer


def period(*machine, **options):
    short, long = (timed(pipeline(*machine, n, **options)).cycles for n in (TILES, 2 * TILES))
    return (long - short) / TILES


@pytest.mark.parametrize("staged", ROLES)
@pytest.mark.parametrize(("port", "latency", "work"), MACHINES)
def test_the_pipeline_formulas(staged, port, latency, work):
    machine = staged, port, latency, work
    assert timed(pipeline(*machine)).cycles == TILES * max(port, work)
    assert timed(pipeline(*machine, stages=1)).cycles == TILES * (port + latency + work)
    for stages in (2, 3, 4):
        assert period(*machine, stages=stages) == max(work, port, (port + latency + work) / stages)
    assert period(*machine, stages=2, barrier=True) == max(work, port + latency)


def test_stalls_go_to_their_cause():
    layer = timed(pipeline("input", 3, 45, 12, stages=1))
    assert layer.limited_by == "DRAM latency"
    assert layer.time == {
        "ramp_up": 48,
        "compute": TILES * 12,
        "stalls": [
            {"resource": "DRAM", "cause": "bandwidth", "cycles": (TILES - 1) * 3},
            {"resource": "DRAM", "cause": "latency", "cycles": (TILES - 1) * 45},
        ],
        "drain": 0,
    }
    layer = timed(pipeline("output", 3, 5, 12, stages=2))
    assert layer.limited_by == "MAC"
    assert layer.time == {"ramp_up": 0, "compute": TILES * 12, "stalls": [], "drain": 8}


@pytest.mark.parametrize(
    ("staged", "options", "cycles"),
    [
        ("input", {}, TILES * 24 + 7),
        ("input", {"stages": 1}, TILES * (3 + 24) + 7),
        ("output", {"stages": 1}, TILES * (24 + 7 + 3)),
        ("output", {"stages": 2}, TILES * 24 + 7 + 3),
    ],
)
def test_the_compute_units_latency_delays_only_results(staged, options, cycles):
    design = pipeline(staged, 3, 0, 24, **options)
    design["architecture"]["levels"][-1]["latency"] = 7
    layer = timed(design)
    assert (layer.cycles, layer.compute_cycles) == (cycles, TILES * TILE)


@pytest.mark.parametrize("staged", ROLES)
def test_a_fanout_adds_its_latency_and_may_be_the_slowest_port(staged):
    design = pipeline(staged, 3, 5, 12, stages=1)
    direction = "read_bandwidth" if staged == "input" else "write_bandwidth"
    design["architecture"]["levels"][1] |= {"latency": 4, direction: 2}
    assert timed(design).cycles == TILES * (6 + 5 + 4 + 12)


def test_a_short_last_tile_takes_its_own_time():
    design = pipeline("input", 3, 5, 12, tiles=7, stages=1)
    design["mapping"]["nest"][1]["tile"] = 3
    assert timed(design).cycles == 7 * (3 + 12) + 3 * 5


def test_real_layers_are_simulated_by_tile(program, root):
    network = root / "examples/validation/eyeriss-alexnet.yaml"
    simulated = program.result(network, verb="simulate")
    assert "the events of whole tiles" in simulated["notes"][0]
    # conv2 has 1,536 passes, of 4,320 cycles of work after 800 weights at four a cycle.
    assert simulated["layers"][1]["cycles"] == 1536 * (4320 + 200 + 580)
    assert simulated["total"] == program.result(network)["total"]


def check_trace(path):
    """Returns the spans of each track, in nanoseconds as Perfetto rounds them."""
    events = json.loads(path.read_text())["traceEvents"]
    names = {x["tid"]: x["args"]["name"] for x in events if x["name"] == "thread_name"}
    tracks = {tid: [] for tid in names}
    for event in events:
        if event["ph"] == "X":
            begin = round(event["ts"] * 1000)
            tracks[event["tid"]].append((begin, begin + round(event["dur"] * 1000), event["cat"]))
    for spans in tracks.values():
        spans.sort()
        assert all(0 <= begin <= end for begin, end, _ in spans)
        assert all(first[1] <= second[0] for first, second in itertools.pairwise(spans))
    return {names[tid]: spans for tid, spans in tracks.items()}


def test_the_trace_has_every_transfer_and_all_work(program):
    design = pipeline("input", 3, 45, 12, stages=3)
    cycles = program.layer(program.write("d.json", design), "--trace=t.json", verb="simulate")[
        "cycles"
    ]
    tracks = check_trace(program.folder / "t.json")
    work = [(begin, end) for begin, end, kind in tracks["MAC"] if kind == "work"]
    assert [end - begin for begin, end in work] == [12_000] * TILES
    assert work[-1][1] == cycles * 1000
    assert [end - begin for begin, end, _ in tracks["DRAM reads"]] == [3000] * TILES
    einloom.simulate(design, trace=program.folder / "python.json")
    assert check_trace(program.folder / "python.json") == tracks


@pytest.mark.parametrize(
    "arguments",
    [
        "examples/gpu/3-multithreaded.yaml --arch a4000",
        "examples/gpu/6-async.yaml --arch h100",
        "examples/validation/eyeriss-alexnet.yaml --steps 50",
        "examples/conv1d.m hardware.m",
    ],
)
def test_spans_do_not_overlap(program, root, arguments):
    (program.folder / "examples").symlink_to(root / "examples")
    program.write("hardware.m", "num_pes: 3 noc_bw_cstr: 3 offchip_bw_cstr: 7 NoC_NumHops: 2")
    program.run("simulate", *arguments.split(), "--trace=t.json")
    assert any(check_trace(program.folder / "t.json").values())


def test_the_terminals_timeline(program):
    """Three tiles take 72 cycles, so each cycle has a column."""
    design = pipeline("input", 3, 9, 12, tiles=3, stages=1)
    printed = program.run("simulate", program.write("d.json", design), "--timeline").stdout
    rows = {x.split("|")[0].strip(): x.split("|")[1] for x in printed.splitlines() if "|" in x}
    assert rows["DRAM reads"] == (">" * 3 + " " * 21) * 3
    assert rows["MAC"] == ("." * 12 + "#" * 12) * 3
    assert repr(einloom.load(design).timeline()) in printed


def test_a_timeline_as_data(tmp_path):
    design = einloom.load(pipeline("input", 3, 9, 12, stages=1))
    timeline = design.timeline(steps=2)
    work = [(x.track, x.begin, x.end) for x in timeline.spans if x.kind == "work"]
    assert work == [("MAC", 12, 24), ("MAC", 36, 48)]
    assert not timeline.whole and design.timeline(steps=TILES + 1).whole
    assert "first 2 steps" in design.simulate(trace=tmp_path / "t.json", steps=2).notes[0]
    for wrong in ({"steps": 2}, {"trace": tmp_path / "no/t.json"}, {"trace": "t", "steps": 0}):
        with pytest.raises(einloom.InputError):
            design.simulate(**wrong)


def gpu_example(root, name="6-async"):
    return einloom.load(root / f"examples/gpu/{name}.yaml", arch="a4000")


def test_a_kernels_formula_follows_its_events(root):
    choose = random.Random(5).choice
    techniques = [{}, {"hoist": True}, {"stages": 2, "producers": 2}, {"stages": 3, "async": True}]
    errors = []
    while len(errors) < 200:
        native = gpu_example(root, "1-baseline").to_dict()
        native["workload"]["sizes"] = {name: choose([512, 1000, 2048, 3072]) for name in "mnk"}
        native["mapping"]["resident"] = choose([None, 1, 2])
        _, m, n, k, shared, *_ = native["mapping"]["nest"]
        m["tile"], n["tile"], k["tile"] = choose([32, 64, 128]), choose([64, 128]), choose([8, 32])
        shared |= choose(techniques) | {"vector": choose([4, 16])}
        if not (model := einloom.evaluate(native, strict=False)).layers[0].error:
            errors.append(abs(model.cycles / einloom.simulate(native).cycles - 1))
    # The formula is low for short blocks whose stores all fall at the same time.
    assert sum(errors) / len(errors) <= 0.02 and max(errors) <= 0.2


@pytest.mark.parametrize("name", ["2-hoisted", "5-specialised", "6-async"])
def test_a_python_nest_keeps_a_gpus_techniques(root, tmp_path, name):
    design = gpu_example(root, name)
    (tmp_path / "nest.py").write_text(design.to_nest())
    lifted = einloom.lift(runpy.run_path(str(tmp_path / "nest.py"))["nest"])
    assert lifted.evaluate() == design.evaluate()
    for key in ("architecture", "mapping"):
        assert lifted.to_dict()[key] == design.to_dict()[key]


def test_a_python_nest_keeps_rates_latencies_and_barriers(tmp_path):
    native = pipeline("output", 3, 45, 24, stages=2, barrier=True)
    native["architecture"]["levels"][-1]["latency"] = 7
    design = einloom.load(native)
    (tmp_path / "nest.py").write_text(design.to_nest())
    lifted = einloom.lift(runpy.run_path(str(tmp_path / "nest.py"))["nest"])
    assert lifted.evaluate() == design.evaluate()


@pytest.mark.parametrize("notation", ["timeloop", "maestro"])
def test_other_notations_say_what_they_cannot_hold(root, notation):
    with pytest.raises(einloom.InputError, match="only the native format and a Python nest"):
        einloom.convert(gpu_example(root), to=notation)
    native = einloom.load(root / "examples/conv1d.m", pes=3)[0].to_dict()
    native["workload"] = {"einsum": "O[k] += I[c] * W[k,c]", "sizes": {"k": 4, "c": 4}}
    keeps = [{"keep": ["I", "W", "O"], "in": memory} for memory in ("DRAM", "L2", "L1")]
    native["mapping"] = {"nest": [keeps[0], {"for": "k", "tile": 1}, *keeps[1:]]}
    for keep in keeps[1:]:
        keep["stages"] = 2 if notation == "maestro" else None
    assert "cycles may differ" not in einloom.convert(native, to=notation)
    keeps[1]["stages"] = 3
    assert "cycles may differ" in einloom.convert(native, to=notation)


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("sms: 48", "sms: 0", 2, "'sms'"),
        ("sms: 48", "sm: 48", 2, "did you mean 'sms'"),
        ("  clock: 1.56", "", 2, "needs a 'clock'"),
        ("launch: 280", "launch: -1", 2, "'launch'"),
        (
            "    - fanout: warps",
            "    - {memory: L1}\n    - fanout: warps",
            2,
            "a GPU has these levels",
        ),
        ("in: shared}", "in: shared, vector: 12}", 1, "a power of two"),
        ("in: shared}", "in: shared, hoist: true, async: true}", 1, "choose one"),
        ("in: shared}", "in: shared, producers: 2}", 1, "add 'stages: 2'"),
        ("in: shared}", "in: shared, stages: 2, producers: 30}", 1, "38 warps"),
        ("[C], in: registers", "[C], in: registers, hoist: true", 1, "are for operands"),
        ("[A, B], in: registers", "[A, B], in: registers, async: true", 1, "is not in it"),
        ("in: DRAM}", "in: DRAM, vector: 16}", 1, "first keep"),
        ("resident: 1", "resident: 0", 2, "'resident'"),
        ("resident: 1", "resident: 5", 1, "registers leave room for"),
        ("{for: k, tile: 8}", "{for: k, tile: 128}", 1, "does not fit"),
    ],
)
def test_bad_gpu_input(program, root, old, new, status, message):
    text = (root / "examples/gpu/1-baseline.yaml").read_text() + einloom.show("a4000")
    assert old in text
    done = program.run("eval", program.write("d.yaml", text.replace(old, new)), status=status)
    assert message in done.stderr and "d.yaml:" in done.stderr


def test_techniques_need_a_gpu():
    design = pipeline("input", 3, 0, 12, hoist=True)
    with pytest.raises(einloom.MappingError, match="need an architecture with a 'gpu'"):
        einloom.evaluate(design)


@pytest.mark.parametrize(
    ("capacity", "latency", "depth"), [("48 B", 0, 1), ("4 KiB", 200, 4)], ids=["one", "four"]
)
@pytest.mark.unsanitized
def test_the_search_trades_space_against_overlap(program, capacity, latency, depth):
    """A second buffer halves a small memory's reuse, and a long latency needs several."""
    buffer = {"capacity": capacity, "energy": 1, "stages": [1, 2, 4], "keep": ["A", "B"]}
    design = {
        "workload": {"einsum": "Z[m,n] += A[m,k] * B[k,n]", "sizes": {"m": 16, "n": 16, "k": 16}},
        "architecture": {
            "levels": [
                {"memory": "DRAM", "energy": 100, "bandwidth": 4, "latency": latency},
                {"memory": "buffer", **buffer},
                {"compute": "MAC"},
            ]
        },
    }
    objective = "cycles" if latency else "edp"
    layer = program.layer(program.write("d.json", design), "--objective", objective, verb="map")
    largest = max(layer["levels"]["buffer"].items(), key=lambda item: item[1]["tile"])[0]
    keeps = [node for node in layer["mapping"]["nest"] if node.get("in") == "buffer"]
    assert [node["stages"] for node in keeps if largest in node["keep"]] == [depth]

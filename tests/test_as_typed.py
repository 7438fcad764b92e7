"""Native files, options and results files as people type, paste and save them."""

import json

import pytest

import einloom


@pytest.fixture
def example(root):
    return (root / "examples/convolution.yaml").read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be"])
def test_encodings(program, example, encoding):
    text = example.replace("  bits", "  name: größe 𝒳\n  bits")
    mark = "\ufeff" * encoding.startswith("utf-16")
    name = program.write("d.yaml", (mark + text).encode(encoding))
    assert program.result(name) == program.result(program.write("plain.yaml", text))
    program.run("sweep", name, "--fixed", "--vary", "clock=1", "--results", "r")
    assert "größe" in program.run("sweep", "r", "--design", 0).stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" ", "\u00a0"),
        (": ", ":\t"),
        ("108 KiB", "108\u202fKiB"),
        ("108 KiB", "' 108 KiB '"),
        ("architecture:", "\ufeffarchitecture:"),
        ("k: 32", "k: 032"),
        ("k: 32", "k: 4 \u00d7 8"),
        ("k: 32", "k: 3\u200b2"),
        ("energy: 200", "energy: 2000e\u22121"),
        ("2*p+r] *", "2\u00b7p+r] \u00d7"),
        ("r] * W", "r] * \u22121e-5 * W"),
        ("rows", "no"),
        ("cols", "on"),
        ("bits: 8", "bits: null\n  name: ~"),
        ("{memory: DRAM,", "{<<: {capacity: 1}, capacity: null, memory: DRAM,"),
    ],
    ids=ascii,
)
def test_other_spellings_give_the_same_figures(program, example, old, new):
    assert old in example
    changed = program.result(program.write("changed.yaml", example.replace(old, new)))
    assert changed["total"] == program.result(program.write("plain.yaml", example))["total"]
    assert changed["layers"][0]["name"] == "O"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("k: 32", "k: 1,024", "4:16: the comma before '024' ends a value"),
        ("108 KiB", "1,024 KiB", "the comma before '024 KiB'"),
        ("energy: 6", "energy: 6,5", "a fraction as 0.5"),
        ("bits: 8", "bits: 1,024", "not one number: '1,024'"),
        ("108 KiB", "110 592", "not one number"),
        ("108 KiB", "108K", "unknown unit 'K'"),
        ("energy: 6", "energy: \u22126", "must not be negative"),
        ("2*p+r", "2*p\u2212r", "an index only adds"),
        ("bits: 8", "name: \u201cfirst\u201d", "5:9: YAML takes only straight quotes"),
        ("in: RF", "in: \u2018RF\u2019", "straight quotes"),
        ("bits: 8", 'name: "a\\0b"', "NUL"),
        ("# A strided", "```yaml\n#", "remove Markdown's"),
        ("# A strided", "// A\n// strided\n#", "begin the comment on line 1 with '#'"),
    ],
    ids=ascii,
)
def test_what_is_ambiguous_or_not_yaml_is_named(program, example, old, new, message):
    assert old in example
    done = program.run("eval", program.write("d.yaml", example.replace(old, new)), status=2)
    assert message in done.stderr


def test_an_ellipsis_from_a_word_processor(program, example):
    plain = example.replace("{for: k, tile: 12}", "...")
    typed = program.write("d.yaml", plain.replace("...", "\u2026"))
    assert (
        program.run("convert", typed).stdout
        == program.run("convert", program.write("plain.yaml", plain)).stdout
    )


def test_a_python_file_is_sent_to_python(program):
    done = program.run("eval", program.write("nest.py", "import einloom\n"), status=2)
    assert "einloom.lift" in done.stderr


@pytest.mark.parametrize("name", ["null", "no", "010", "1e3", "\u201cquoted\u201d", "3\u00d73"])
def test_a_name_is_written_so_that_it_reads_back(program, example, name):
    named = example.replace("bits: 8", f"name: '{name}'")
    program.run("convert", program.write("d.yaml", named), "-o", "again.yaml")
    assert program.layer("again.yaml")["name"] == name


def test_only_an_einsum_that_sums_is_written_with_a_plus():
    texts = ["Y[m] += X[m,k]", "Z[m] = f(Y[m])", "M[] max= Z[m]"]
    written = einloom.convert({"workload": {"einsum": texts, "sizes": {"m": 2, "k": 3}}})
    assert all(text in written for text in texts)


def test_a_layers_own_widths_come_before_those_of_all_layers():
    layer = {"name": "a", "einsum": ["Y[m] = X[m]", "Z[m] = Y[m]"], "sizes": {"m": 2}}

    def widths(common, own):
        text = einloom.convert({"workload": {"bits": common, "layers": [{**layer, "bits": own}]}})
        return text.split("bits: ")[1].strip()

    assert widths({"X": 2, "Z": 4}, {"Z": 16}) == "{X: 2, Z: 16}"
    assert widths({"output": 4}, {"Y": 16}) == "{Y: 16, Z: 4}"
    with pytest.raises(einloom.InputError, match="unknown tensor 'Q'"):
        widths({"Q": 4}, {"Z": 16})


@pytest.mark.parametrize("count", ["1000", "1_000", "1e3", " 1.0E+3"])
def test_counts_in_options(program, example, count):
    name = program.write(
        "d.yaml",
        example.replace(
            "k: 32, c: 16, p: 55, r: 3}", "k: n, c: 1, p: 1, r: 1}\n  parameters: {n: 1}"
        ),
    )
    options = ["--set", f"n={count}", "--max-operations", count]
    assert program.layer(name, *options, verb="simulate")["operations"] == 1000


@pytest.mark.parametrize(
    ("vary", "values"),
    [
        ("GLB.capacity=128KiB,128 kB,1e6,1_000_000", [131072, 128000, 10**6, 10**6]),
        ("GLB.capacity = 128\u00a0kB .. 1e6 : \u00d74", [128000, 512000]),
        ("GLB.capacity=1_000_000..2e6:512KiB", [10**6, 1524288]),
        ("GLB.energy=.5..1.5:.5", [0.5, 1, 1.5]),
        ("sizes.c=1e0..1_0:x10", [1, 10]),
    ],
    ids=ascii,
)
def test_values_to_vary(program, example, vary, values):
    name = program.write("d.yaml", example)
    points = program.result(name, "--fixed", "--vary", vary, verb="sweep")["points"]
    assert [value for point in points for value in point["parameters"].values()] == values


@pytest.mark.parametrize(
    ("values", "message"), [("1,024", "the comma before '024'"), ("0.1...5", "two dots")]
)
def test_ambiguous_values_to_vary(program, example, values, message):
    name = program.write("d.yaml", example)
    assert message in program.run("sweep", name, "--vary", f"clock={values}", status=2).stderr


def test_counts_in_python():
    assert einloom.convert("alexnet", settings={"batch": 1e3}) == einloom.convert(
        "alexnet", settings={"batch": 1000}
    )


def test_sizes_of_maestros_machine_to_vary(program, root):
    vary = "l2_size_cstr=128KiB,128 kB,1e6,1_000_000"
    points = program.result(root / "examples/conv1d.m", "--vary", vary, verb="sweep")["points"]
    assert [x["parameters"]["l2_size_cstr"] for x in points] == [131072, 128000, 10**6, 10**6]


def test_a_front_across_workloads_has_a_note(program, example):
    def noted(vary):
        notes = program.result(name, "--fixed", "--vary", vary, verb="sweep")["notes"]
        return any("changes the work" in note for note in notes)

    name = program.write("d.yaml", example)
    assert [noted(vary) for vary in ("sizes.c=1,2", "sizes.c=1", "clock=1,2")] == [
        True,
        False,
        False,
    ]


@pytest.fixture
def results(root):
    return (root / "tests/cases/sweep-v1.jsonl").read_text()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", "\r\n \r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace('"point":1,', '"point":1.0,'),
        lambda text: "".join(
            json.dumps(json.loads(line), sort_keys=True) + "\n" for line in text.splitlines()
        ),
    ],
    ids=["no last newline", "blank lines", "byte-order mark", "a float", "rewritten"],
)
def test_results_that_another_program_saved(program, results, change):
    shown = program.run("sweep", program.write("r", change(results)), "--csv").stdout
    assert shown == program.run("sweep", program.write("plain", results), "--csv").stdout


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ('"cycles":', '"cycles":1e300,"was":', 2),
        ('"cycles":', '"cycles":-1,"was":', 2),
        ('"point":0', '"point":0.5', 2),
        ('"version":1', '"version":1e30', 1),
        ('"strides":[', '"strides":[7,', 1),
        ('"pes":null', '"pes":"many"', 1),
        ('"request":{', '"request":{"deep":' + "[" * 100_000 + "]" * 100_000 + ",", 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_damaged_results_name_their_line(program, results, old, new, line):
    assert old in results
    done = program.run("sweep", program.write("r", results.replace(old, new)), status=2)
    assert done.stderr.startswith(f"error: r:{line}:1: ")

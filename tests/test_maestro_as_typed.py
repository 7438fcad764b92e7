"""MAESTRO's files as people save, type and generate them give the numbers of clean ones."""

import re

import pytest

MAPPING = """\
Constant Tile 2;
Network net {
  Layer conv {
    Type: CONV
    Stride { X: 2, Y: 2 }
    Dimensions { K: 10, C: 4, R: 3, S: 3, Y: 9, X: 11 }
    Dataflow {
      SpatialMap(Tile,Tile) K;
      TemporalMap(Sz(R),1) Y;
      TemporalMap(1,1) X';
      Cluster(4,P);
      SpatialMap(1,1) C;
    }
  }
}
"""
HARDWARE = """\
num_pes: 12
l1_size_cstr: 100
l2_size_cstr: 3000
noc_bw_cstr: 4
offchip_bw_cstr: 2
"""
OPERATIONS = 10 * 4 * 3 * 3 * 4 * 5


def commented(text, comment):
    return "".join(f"{comment}\n{line}" for line in text.splitlines(keepends=True))


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: commented(text, "// a").replace("\n", "\r"),
    "a byte-order mark": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.encode("utf-16"),
    "no final newline": str.rstrip,
    "one line": lambda text: text.replace("\n", " "),
    "# comments": lambda text: commented(text, "  # Layer { K: 1 }"),
    "% comments": lambda text: commented(text, "  % Layer { K: 1 }"),
    "comments that touch": lambda text: text.replace("\n", "//a\n"),
    "non-ASCII comments": lambda text: commented(text, "// 卷积层, größe ½ 🙂"),
    "comments in another encoding": lambda text: commented(text, "// 卷积层").encode("gbk"),
    "comments with Timeloop's words": lambda text: commented(text, "// local: [target] problem:"),
    "no commas or colons": lambda text: re.sub("[,:;]", " ", text),
    "no spaces after marks": lambda text: re.sub("([,:]) ", r"\1", text),
    "wide spaces": lambda text: text.replace(": ", ":\u00a0").replace(" {", "\u3000{"),
    "exponents": lambda text: text.replace(": 10", ": 1E+1").replace("1E+10", "1e+02"),
}
MAPPINGS = {
    "braces touch words": re.sub(r"\s*([{}])\s*", r"\1", MAPPING),
    "braces on their own lines": MAPPING.replace("{", "// a\n{"),
    "colons before braces": MAPPING.replace(" {", ": {"),
    "a logical cluster": MAPPING.replace("4,P", "4,L"),
    "no names": MAPPING.replace(" net", "").replace(" conv", ""),
    "a brace too many": MAPPING + "}\n",
    "outputs for inputs": MAPPING.replace("Y: 9, X: 11", "Y': 7, X’: 9"),
}
OLDER = "NumPEs: 12\nL1Size: 100\nL2Size: 3000\nNoC_BW: 4\nOffChip_BW: 2\n"


def costs(program, mapping=MAPPING, hardware=HARDWARE):
    """The layers of `eval` without their names, and the report of `einloom maestro`."""
    files = program.write("n.m", mapping), program.write("h.m", hardware)
    layers = program.result(*files)["layers"]
    assert all(layer["operations"] == OPERATIONS for layer in layers)
    report = program.run("maestro", "--Mapping_file=n.m", "--HW_file=h.m").stdout
    return [{**layer, "name": None} for layer in layers], report


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_ways_to_save_both_files(program, save):
    assert costs(program, save(MAPPING), save(HARDWARE)) == costs(program)


@pytest.mark.parametrize("mapping", MAPPINGS.values(), ids=MAPPINGS)
def test_ways_to_write_a_mapping(program, mapping):
    assert costs(program, mapping) == costs(program)


@pytest.mark.parametrize("hardware", [OLDER, "---\n" + HARDWARE, HARDWARE.replace(":", " =")])
def test_ways_to_write_hardware(program, hardware):
    assert costs(program, hardware=hardware) == costs(program)


@pytest.mark.parametrize(
    "name", ["0", "1.2", "layer1.0.conv", "/b/Conv-3", "conv#2", "fc (last)", "Layer", "卷积"]
)
def test_names_are_kept_whole(program, name):
    text = re.sub("net|conv", name, MAPPING)
    assert costs(program, text) == costs(program)
    assert (program.folder / "n.csv").read_text().splitlines()[1].startswith(f"{name},{name},12,")


def test_several_networks_in_one_file(program):
    second = "\ufeff" + MAPPING.replace("net", "other")
    layers, _ = costs(program, MAPPING + second)
    rows = (program.folder / "n.csv").read_text().splitlines()[1:]
    assert [row.split(",")[0] for row in rows] == ["net", "other"]
    assert layers == 2 * costs(program)[0]


def test_the_older_flag_for_the_mapping(program):
    _, report = costs(program)
    assert program.run("maestro", "--DFSL_file=n.m", "--HW_file=h.m").stdout == report


UNREADABLE = [
    (MAPPING.replace("K: 10", "K: 1,024"), "n.m:6:23: expected a dimension, but found '024'; a n"),
    (MAPPING.replace("conv", "café").encode("latin-1"), "n.m:3:9: expected a word, but found oth"),
    (MAPPING.replace("conv", "\x1b[1m"), "save the file as UTF-8"),
    (MAPPING.replace("Constant Tile 2;", ""), "define it earlier in this file"),
    (MAPPING + "Layer more {", "outside the network, which the '}' on line 15 closes"),
    (MAPPING.replace("conv {", "conv"), "n.m:4:5: expected '{', but found 'Type'"),
    ("Accelerator a { local_memory: 1 }", "put the accelerator in a hardware file"),
    ("Temporal_Mpa (1,1) K", "n.m:1:1: unknown keyword 'Temporal_Mpa'"),
    ("", "n.m:1:1: the file is empty"),
]


@pytest.mark.parametrize(("text", "message"), UNREADABLE, ids=[x[-25:] for _, x in UNREADABLE])
def test_what_is_ambiguous_is_refused_with_its_cause(program, text, message):
    assert message in program.run("eval", program.write("n.m", text), status=2).stderr


def test_a_hardware_value_with_a_thousands_separator_is_refused(program):
    files = program.write("n.m", MAPPING), program.write("h.m", "l2_size_cstr: 30 000")
    error = program.run("eval", *files, status=2).stderr
    assert "h.m:1:18: expected a hardware key, but found '000'; a number has no commas" in error


def test_a_name_that_two_networks_use_picks_both_layers(program):
    files = program.write("n.m", MAPPING * 2), program.write("h.m", HARDWARE)
    first, second = program.result(*files)["layers"]
    assert program.result(*files, "--layer", first["name"])["layers"] == [first, second]
    sweep = ["sweep", *files, "--vary", "num_pes=12", "--csv"]
    assert program.run(*sweep, "--layer", first["name"]).stdout == program.run(*sweep).stdout


def test_a_comment_that_does_not_end_is_named(program):
    done = program.run("eval", program.write("n.m", MAPPING + "/* a"), status=2)
    assert "close it with '*/'" in done.stderr

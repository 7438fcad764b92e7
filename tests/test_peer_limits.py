"""The limits on MAESTRO's and Timeloop's files, under a cap on memory and processor time."""

import pytest

from test_limits import capped
from timeloop_designs import DESIGN, MAPPING, NODE_MAPPING, NODES, PROBLEM, TREE, changed

LAYER = "Layer { Type GEMM Dimensions { M 2 N 2 K 2 } %s}\n"


def network(dataflow="SpatialMap(1,1) K", layers=1, name="n"):
    first = LAYER % f"Dataflow {{ {dataflow} }}"
    return f"Network {name} {{ {first}{LAYER % '' * (layers - 1)}}}"


def sized(size):
    return network(f"TemporalMap({size},2) K")


def constants(count):
    return "".join(f"Constant c{i} 1\n" for i in range(count)) + network()


def deep(expression, *variables):
    listed = "".join(f"  {each}\n" for each in variables)
    return f"variables:\n{listed}" + changed(DESIGN, "depth: 64", f"depth: '{expression}'")


def chain(count, signs=""):
    return deep("v1", *(f"v{i}: '{signs}v{i + 1}'" for i in range(1, count)), f"v{count}: 64")


def look_ups(count):
    """Each of `count` squared variables names the last one `count` times."""
    sums = [f"v{i}: {'+'.join('z' * count)}" for i in range(count**2)]
    for i in range(count):
        sums.append(f"w{i}: " + "+".join(f"v{i * count + j}" for j in range(count)))
    return deep("+".join(f"w{i}" for i in range(count)), *sums, "z: 1")


def aliased(doublings):
    doubled = (f"v{i + 1}: &v{i + 1} [*v{i}, *v{i}]" for i in range(doublings))
    return deep(64, f"v0: &v0 {'x' * 1000}", *doubled)


def nodes(count):
    padded = changed(NODES, "  nodes:\n", "  nodes:\n" + "    - !Nothing\n" * (count - 6))
    return PROBLEM + padded + NODE_MAPPING


# How to make an input of some size, the largest that is read, and the message for one more.
MAESTRO = [
    (lambda n: network(layers=n), 100_000, "100000 layers"),
    (lambda n: network("TemporalMap(2,2) K " * n), 120, "120 directives"),
    (lambda n: network(name="n" * n).replace(" {", "{", 1), 1024, "1024 bytes"),
    (lambda n: sized("(" * n + "2" + ")" * n), 32, "nested 32 deep"),
    (lambda n: sized("2" + "*1" * n), 64, "128 numbers and operators"),
    (constants, 10_000, "10000 constants"),
]
TIMELOOP = [
    (lambda n: (PROBLEM + "---\n") * n + TREE + MAPPING, 4096, "4096 problems"),
    (lambda n: deep(64, *(f"v{i}: 1" for i in range(n))), 4096, "4096 keys"),
    (lambda n: deep("+" * (n - 1) + "64"), 200, "200 names, numbers and marks"),
    (chain, 255, "nested over 256 deep"),
    (lambda n: chain(n, "-" * 198), 2, "nested over 256 deep"),
    (look_ups, 34, "too many names to look up"),
    (aliased, 9, "'variables' is over the limit of 1 MiB"),
    (nodes, 256, "256 nodes"),
    (lambda n: "{{include_text('empty.yaml')}}\n" * n + DESIGN, 32, "over 32 files"),
    (lambda n: "{{include_text('large.yaml')}}\n" * n + DESIGN, 16, "limit of 16 MiB"),
]


def check(program, arguments, name, make, most, message):
    program.write(name, make(most))
    program.run(*arguments, preexec_fn=capped)
    program.write(name, make(most + 1))
    error = program.run(*arguments, status=2, preexec_fn=capped).stderr
    assert error.startswith(f"error: {name}:") and message in error, error


@pytest.mark.parametrize("case", MAESTRO, ids=[x[-1] for x in MAESTRO])
@pytest.mark.unsanitized
def test_maestros_limits(program, case):
    check(program, ["maestro", "--Mapping_file=a.m", "--print_res=false"], "a.m", *case)


@pytest.mark.parametrize("case", TIMELOOP, ids=[x[-1] for x in TIMELOOP])
@pytest.mark.unsanitized
def test_timeloops_limits(program, case):
    program.write("empty.yaml", "")
    program.write("large.yaml", "#" * 2**20)
    check(program, ["eval", "a.yaml"], "a.yaml", *case)


def test_clusters_are_levels(program):
    assert program.layer(program.write("a.m", network("Cluster(1) " * 59)))["operations"] == 8
    assert (
        "63" in program.layer(program.write("a.m", network("Cluster(1) " * 60)), status=1)["error"]
    )


def test_counting_what_a_vast_dataflow_repeats_is_given_up(program):
    text = network(" ".join(f"TemporalMap({900 - 7 * i},3) K" for i in range(120)))
    name = program.write("a.m", text.replace("K 2", "K 999999"))
    assert (
        "too many tiles to count" in program.run("eval", name, status=1, preexec_fn=capped).stderr
    )


def test_notes_do_not_multiply_with_problems(program):
    unused = "constraints: [{target: RF, type: temporal, factors: [%s]}]\n" % ("M=9, " * 20_000)
    name = program.write("a.yaml", (PROBLEM + "---\n") * 20 + TREE + MAPPING + unused)
    notes = program.run("eval", name, preexec_fn=capped).stderr.splitlines()
    assert len(notes) == 10_001 and "there are more notes" in notes[-1]

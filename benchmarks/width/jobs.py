"""The rows of the table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from width import inputs
from width.inputs import Native, Shape, layers, machine, problem, staged_machine, stretched

COMMAND, CPP, PYTHON = "Command", "C++", "Python"
SEARCH_LIMIT = 10  # Seconds.


@dataclass(frozen=True)
class Job:
    verb: str
    title: str  # With {} for the size, if that is shown.
    size: int | None  # The usual one, unless the job cannot grow.
    make: Callable[[int], Native | str] = lambda _: ""
    options: dict[str, Any] = field(default_factory=dict)  # By their names in Python.
    ending: str = ".json"
    interfaces: tuple[str, ...] = (COMMAND, CPP, PYTHON)
    sized_options: Callable[[int], dict[str, Any]] = lambda _: {}

    @property
    def name(self) -> str:
        return f"`{self.verb}`: " + self.title.format(f"{self.size or 0:,}")


def mapped(shape: Shape, architecture: Native) -> Callable[[int], Native]:
    return lambda count: layers(count, shape, architecture)


def search(title: str, shape: Shape, grows: str, arch: str | None = None, **rest: Native) -> Job:
    """Of one layer, which grows along one dimension."""
    options = {"time_limit": SEARCH_LIMIT} | ({"arch": arch} if arch else {})
    return Job("map", title, 1, lambda n: problem(stretched(shape, grows, n), **rest), options)


def executed(architecture: Native) -> Callable[[int], Native]:
    return lambda operations: inputs.executable(operations // 10_000, architecture)


NETWORK = mapped(inputs.either, machine())
NOT_CPP = (COMMAND, PYTHON)  # The C++ library hands these over to Python.

COSTING = [
    Job("start", "`einloom --version`, `import einloom`", None, interfaces=NOT_CPP),
    Job("eval", "one layer", 1, lambda n: layers(1, stretched(inputs.matmul, "m", n), machine())),
    Job("eval", "{} distinct layers", 1000, NETWORK),
    Job("eval", "{} layers with stages", 1000, mapped(inputs.either, staged_machine())),
    Job("eval", "{} dilated 3-D convolutions", 100, mapped(inputs.volume, machine())),
    Job("eval", "100 layers on {} memories", 6, lambda n: layers(100, inputs.either, machine(n))),
    Job(
        "eval", "100 layers of {} operands", 6, lambda n: layers(100, inputs.operands(n), machine())
    ),
    Job("eval", "{} layers of directives", 1000, inputs.directives, ending=".m"),
    Job("maestro", "{} layers", 1000, inputs.directives, ending=".m", interfaces=(COMMAND,)),
    Job("eval", "a design of Timeloop's", 1, lambda n: inputs.timeloop(n, mapped=True)),
    Job("simulate", "{} operations", 200_000, executed(machine())),
    Job("simulate", "{} operations with stages", 200_000, executed(staged_machine())),
    Job("trace", "{} steps", 1400, lambda n: inputs.executable(n // 70, staged_machine())),
    Job("explain", "{} layers", 100, NETWORK),
    Job("report", "{} layers", 2, NETWORK, interfaces=NOT_CPP),
    Job("convert", "{} layers", 1000, NETWORK),
    Job(
        "convert",
        "ONNX, {} nodes",
        200,
        lambda n: inputs.onnx_model(n // 2),
        {},
        ".onnxtxt",
        NOT_CPP,
    ),
]

SEARCHING = [
    search("a matmul of prime sizes on `tpu`", inputs.matmul, "m", "tpu"),
    search("a convolution on `eyeriss`", inputs.prime_convolution, "k", "eyeriss"),
    search("a dilated 3-D convolution on `simba`", inputs.volume, "k", "simba"),
    search("six tensors on `gemmini`", inputs.operands(5), "a", "gemmini"),
    search("five memories", inputs.prime_convolution, "k", architecture=machine(5, bounded=True)),
    search(
        "two free axes of 256",
        inputs.prime_convolution,
        "k",
        architecture=machine(side=256, bounded=True),
    ),
    search(
        "a latency of 2,000",
        inputs.prime_convolution,
        "k",
        architecture=staged_machine(2000, bounded=True),
    ),
    search(
        "a nest that refetches",
        inputs.prime_convolution,
        "q",
        architecture=machine(bounded=True),
        mapping=inputs.refetching_nest(),
    ),
    Job("map", "a problem of Timeloop's", 1, lambda n: inputs.timeloop(n, mapped=False)),
    Job(
        "map",
        "{} distinct layers on `nvdla`",
        100,
        lambda n: layers(n, inputs.either),
        {"arch": "nvdla"},
    ),
    Job("map", "fusing {} matmuls on `tpu`", 8, inputs.chain, {"arch": "tpu"}),
    Job("map", "fusing attention on `tpu`", 1500, inputs.attention, {"arch": "tpu"}),
    Job(
        "map",
        "ONNX, fusing {} nodes on `nvdla`",
        10,
        lambda n: inputs.onnx_model(n // 2),
        {"arch": "nvdla"},
        ".onnxtxt",
        NOT_CPP,
    ),
    Job(
        "sweep",
        "{} designs of `gemmini`, 5 layers",
        10,
        lambda _: layers(5, inputs.either),
        {"arch": "gemmini"},
        sized_options=lambda n: {
            "vary": {"scratchpad.capacity": f"{64_000 + 640_000 // n}..704000:{640_000 // n}"}
        },
    ),
    Job(
        "sweep",
        "{} numbers of PEs, 10 layers of directives",
        1000,
        lambda _: inputs.directives(10),
        ending=".m",
        sized_options=lambda n: {"vary": {"pes": f"17..{16 + n}", "noc_bw_cstr": "64"}},
    ),
    Job(
        "emit",
        "the best kernel on `h100`",
        1,
        lambda n: problem(stretched(inputs.matmul, "m", n)),
        {"arch": "h100"},
    ),
]

NESTS = [
    Job(verb, title, size, interfaces=(PYTHON,), sized_options=lambda n: {"size": n})
    for verb, title, size in [
        ("record", "a Python nest of {} operations", 100_000),
        ("check", "a Python nest of {} operations", 100_000),
        ("lift", "a Python nest of {} rows", 4096),
        ("evaluate_tiles", "{} mappings", 10_000),
    ]
]

JOBS = COSTING + SEARCHING + NESTS

"""Times every feature through every interface, and prints a Markdown table. It needs GNU time."""

import argparse
import json
import math
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whole_commands import EINLOOM, ROOT
from width.jobs import COMMAND, CPP, JOBS, PYTHON, Job

BUDGET = 0.3  # Seconds, after which no further run starts.
INTERFACES = (COMMAND, CPP, PYTHON)
COMMANDS = {
    "start": ["--version"],
    "trace": ["simulate", "{}", "--json", "--trace", "trace.json"],
    "explain": ["eval", "{}", "--explain"],
    "report": ["eval", "{}", "--report", "report.html"],
    "maestro": ["maestro", "--Mapping_file={}", "--num_pes=256", "--noc_bw_cstr=64"],
    "convert": ["convert", "{}"],
    "emit": ["emit", "{}"],
}


@dataclass
class Figures:
    clock: float
    cpu: float
    megabytes: float
    output: str


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder

    def run(self, *command: str | Path) -> tuple[float, float, str]:
        """Its seconds by the clock and on the cores, and its output."""
        environment = os.environ | {"PYTHONPATH": str(ROOT / "benchmarks")}
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True)
        clock = time.perf_counter() - start
        if done.returncode != 0:
            raise RuntimeError(done.stderr.decode().strip().splitlines()[-1])
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
        return clock, cpu, done.stdout.decode()

    def once(self, *command: str | Path) -> Figures:
        # A child of Python would start from Python's own peak.
        clock, cpu, output = self.run("time", "--format=%M", "--output=peak", *command)
        return Figures(clock, cpu, int((self.folder / "peak").read_text()) * 1024 / 1e6, output)

    def whole(self, *command: str | Path) -> Figures:
        best = self.once(*command)
        spent = best.clock
        while spent < BUDGET:
            clock, cpu, _ = self.run(*command)
            best.clock, best.cpu = min(best.clock, clock), min(best.cpu, cpu)
            spent += clock
        return best

    def measure(self, job: Job, interface: str, size: int) -> Figures:
        made = job.make(size)
        file = "-".join(re.findall(r"\w+", job.name)) + f"-{size}{job.ending}"
        (self.folder / file).write_text(made if isinstance(made, str) else json.dumps(made))
        options = job.options | job.sized_options(size)
        if interface == COMMAND:
            words = COMMANDS.get(job.verb, [job.verb, "{}", "--json"])
            return self.whole(
                self.options.einloom, *(x.format(file) for x in words), *flags(options)
            )
        if job.verb == "start":
            return self.whole(sys.executable, "-c", "import einloom")
        python = [sys.executable, "-m", "width.python_verbs"]
        runner = [self.options.verbs] if interface == CPP else python
        figures = self.once(*runner, job.verb, file, json.dumps(options))
        figures.clock, figures.cpu = map(float, figures.output.split())
        return figures

    def seconds(self, figures: Figures) -> float:
        return figures.cpu if self.options.cpu else figures.clock

    def row(self, job: Job) -> list[str]:
        usual: dict[str, Figures] = {}
        cut_short = False
        for interface in job.interfaces:
            if interface in self.options.through and not cut_short:
                usual[interface] = self.measure(job, interface, job.size or 1)
                cut_short = '"end": "time_limit"' in usual[interface].output
        if not usual:
            return []
        first = next(iter(usual.values()))
        cells = [duration(self.seconds(usual[x])) if x in usual else "" for x in INTERFACES]
        cells.append(f"{first.megabytes:.0f} MB")
        growth = ["", ""]
        if job.size and not cut_short and not self.options.no_growth:
            # Start-up would hide some of the growth of a whole command.
            interface = next(x for x in (CPP, PYTHON, COMMAND) if x in usual)
            small, large = usual[interface], self.measure(job, interface, 10 * job.size)
            ratios = self.seconds(large) / self.seconds(small), large.megabytes / small.megabytes
            over = "over " if large.clock >= job.options.get("time_limit", math.inf) else ""
            growth = [f"{over}{ratios[0]:.1f}x", f"{ratios[1]:.1f}x"]
        return [*cells, *growth, gap(first.output) if job.verb == "map" else ""]


def flags(options: dict[str, Any]) -> list[str]:
    plain = [f"--{key.replace('_', '-')}={x}" for key, x in options.items() if key != "vary"]
    return plain + [f"--vary={name}={x}" for name, x in options.get("vary", {}).items()]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def gap(output: str) -> str:
    if not output.startswith("{"):
        return ""
    search = json.loads(output)["search"]
    if search["optimal"]:
        return "0"
    return "unknown" if search["gap"] is None else f"{search['gap']:.1%}"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the jobs that it matches")
    parser.add_argument("--cpu", action="store_true", help="time on the cores, not by the clock")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--no-growth", action="store_true", help="only the usual size")
    parser.add_argument("--keep", type=Path, help="a folder in which the inputs stay")
    parser.add_argument("--einloom", type=os.path.abspath, default=EINLOOM)
    parser.add_argument(
        "--verbs", type=os.path.abspath, default=ROOT / "build/benchmarks/einloom_verbs"
    )
    options = parser.parse_args()
    jobs = [job for job in JOBS if re.search(options.pattern, job.name.replace("`", ""))]
    if not jobs:
        parser.error("no job matches")
    heads = ["Job", *INTERFACES, "Memory", "Tenfold: time", "memory", "Gap"]
    print_row(*heads)
    print_row(*["---"] * len(heads))
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, options.keep or Path(scratch))
        bench.folder.mkdir(parents=True, exist_ok=True)
        for job in jobs:
            try:
                if cells := bench.row(job):
                    print_row(job.name, *cells)
            except RuntimeError as error:
                print_row(job.name, f"failed: {error}")
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()

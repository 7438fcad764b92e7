"""Times recording, lifting and batches, each beside what it is measured against."""

import argparse
import json
import subprocess
import tempfile
import time
import timeit
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import einloom
from einloom import MemoryLevel, Tensor

ROOT = Path(__file__).resolve().parent.parent
PRODUCT = "Z[m,n] += A[m,k] * B[k,n]"
SIDE = 64
MAPPINGS = 100_000


def best_seconds(*jobs: Callable[[], object], repeats: int = 9) -> list[float]:
    """The jobs take turns, so that a busy spell slows all of them alike."""
    rounds = [[timeit.timeit(job, number=1) for job in jobs] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def multiply(a: Any, b: Any, z: Any, rows: int = SIDE, side: int = SIDE) -> None:
    for m in range(rows):
        for n in range(side):
            for k in range(side):
                z[m, n] += a[m, k] * b[k, n]


def record(data: Any = None, rows: int = SIDE, side: int = SIDE) -> None:
    memory, shape = MemoryLevel("DRAM"), (rows, side)
    with (
        memory.allocate(Tensor("A", shape, data=data)) as a,
        memory.allocate(Tensor("B", (side, side), data=data)) as b,
        memory.allocate(Tensor("Z", shape, is_output=True)) as z,
    ):
        multiply(a, b, z, rows, side)


def time_recording() -> None:
    plain = {(i, j): 1.5 for i in range(SIDE) for j in range(SIDE)}
    times = best_seconds(
        lambda: multiply(plain, plain, defaultdict(float)),
        record,
        lambda: record(np.full((SIDE, SIDE), 1.5)),
        lambda: einloom.check(record, PRODUCT),
    )
    for name, seconds in zip(
        ("plain dicts", "recorded", "with data", "checked"), times, strict=True
    ):
        each = seconds / SIDE**3 * 1e6
        print(f"multiply-accumulate, {name:12} {each:6.3f} us {seconds / times[0]:5.2f}x")


def matmul(size: int = 4096, outer: int = 256, inner: int = 16) -> None:
    dram, glb, rf = MemoryLevel("DRAM"), MemoryLevel("GLB"), MemoryLevel("RF")
    with (
        dram.allocate(Tensor("A", (size, size))) as a,
        dram.allocate(Tensor("B", (size, size))) as b,
        dram.allocate(Tensor("Z", (size, size), is_output=True)) as z,
    ):
        for m2 in range(0, size, outer):
            for n2 in range(0, size, outer):
                for k2 in range(0, size, inner):
                    with (
                        glb.allocate(a[m2 : m2 + outer, k2 : k2 + inner]) as a1,
                        glb.allocate(b[k2 : k2 + inner, n2 : n2 + outer]) as b1,
                        glb.allocate(z[m2 : m2 + outer, n2 : n2 + outer]) as z1,
                    ):
                        for m in range(outer):
                            for n in range(outer):
                                with rf.allocate(z1[m, n]) as z0:
                                    for k in range(inner):
                                        z0[0, 0] += a1[m, k] * b1[k, n]


def time_lifting() -> None:
    start = time.perf_counter()
    einloom.evaluate(matmul)
    first = time.perf_counter() - start
    again = np.median(timeit.repeat(lambda: einloom.evaluate(matmul), number=1, repeat=1001))
    print(f"4096^3 lifted and costed: {again * 1e3:.3f} ms; the first time {first * 1e3:.3f} ms")


def time_batches(benchmarks: Path) -> None:
    design = einloom.load(ROOT / "examples/convolution.yaml")
    native = design.to_dict()
    tiles = np.ones((MAPPINGS, 4), np.int64)
    tiles[:, :2] = np.random.default_rng(0).integers(2, (13, 15), (MAPPINGS, 2))
    mappings = []
    for row in tiles.tolist():
        sizes = iter(row)
        nest = [
            {**x, "tile": next(sizes)} if "tile" in x else dict(x)
            for x in native["mapping"]["nest"]
        ]
        mappings.append({"nest": nest})
    read = [einloom.Mapping(mapping) for mapping in mappings]

    # The same mappings for C++: as layers of one design, of which it times only the scoring.
    layers = [{**native["workload"], "mapping": mapping} for mapping in mappings[:5000]]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump({"workload": {"layers": layers}, "architecture": native["architecture"]}, file)
        file.flush()
        flags = [
            "--benchmark_filter=scored",
            "--benchmark_format=json",
            "--benchmark_repetitions=5",
        ]
        runs = json.loads(subprocess.check_output([benchmarks, *flags, file.name]))["benchmarks"]
    native_time = min(run["real_time"] for run in runs if run["run_type"] == "iteration") / 1e3
    print(f"a mapping in C++, one thread: {native_time:.2f} us")
    jobs: dict[str, Callable[[int | None], object]] = {
        "tile rows": lambda threads: einloom.evaluate_tiles(design, tiles, threads=threads),
        "Mappings": lambda threads: einloom.evaluate_many(design, read, threads=threads),
        "dicts": lambda threads: einloom.evaluate_many(design, mappings, threads=threads),
    }
    for name, job in jobs.items():
        times = best_seconds(partial(job, 1), partial(job, None), repeats=5)
        one, every = (seconds / MAPPINGS * 1e6 for seconds in times)
        print(f"{name:9}: one thread {one:.2f} us, {one / native_time:.2f}x; all {every:.2f} us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--benchmarks", type=Path, default=ROOT / "build/benchmarks/einloom_benchmarks"
    )
    options = parser.parse_args()
    time_lifting()
    time_recording()
    time_batches(options.benchmarks)


if __name__ == "__main__":
    main()

"""Runs a job through the Python package, as verbs.cpp does through the C++ library."""

import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import einloom
from python_front_end import PRODUCT, matmul, record

BUDGET = 0.3  # Seconds on the cores, after which no further run starts.
FIRST_BUDGET = 1.5


def evaluate_tiles(_: str, size: int) -> object:
    design = einloom.load(Path(__file__).parents[2] / "examples/convolution.yaml")
    tiles = np.ones((size, 4), np.int64)
    tiles[:, :2] = np.random.default_rng(0).integers(2, (13, 15), (size, 2))
    return einloom.evaluate_tiles(design, tiles)


VERBS: dict[str, Callable[..., object]] = {
    "eval": lambda file: einloom.evaluate(file).to_dict(),
    "simulate": lambda file: einloom.simulate(file).to_dict(),
    "trace": lambda file: einloom.simulate(file, trace="trace.json").to_dict(),
    "explain": lambda file: str(einloom.evaluate(file).explain()),
    "report": lambda file: einloom.evaluate(file).report().save("report.html"),
    "convert": einloom.convert,
    "map": lambda file, **options: einloom.map(file, **options).to_dict(),
    "sweep": lambda file, **options: einloom.sweep(file, **options).to_records(),
    "emit": einloom.emit,
    "record": lambda _, size: record(rows=size // 50**2, side=50),
    "check": lambda _, size: einloom.check(lambda: record(rows=size // 50**2, side=50), PRODUCT),
    "lift": lambda _, size: einloom.lift(matmul, size).evaluate(),
    "evaluate_tiles": evaluate_tiles,
}


def main(verb: str, file: str, options: dict[str, Any]) -> None:
    warnings.simplefilter("ignore")
    runs: list[tuple[float, float]] = []
    # The first run may import a package.
    while sum(cpu for _, cpu in runs) < (BUDGET if len(runs) > 1 else FIRST_BUDGET):
        clock, cpu = time.perf_counter(), time.process_time()
        VERBS[verb](file, **options)
        runs.append((time.perf_counter() - clock, time.process_time() - cpu))
    print(*map(min, zip(*runs, strict=True)))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], json.loads(sys.argv[3]))

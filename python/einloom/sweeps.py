"""Many designs, and their Pareto front."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from einloom import _core, clusters
from einloom.arguments import Path, core_arguments, gap_fraction, thread_count
from einloom.designs import Design
from einloom.errors import InputError
from einloom.inputs import Input
from einloom.lifting import lift
from einloom.searches import Objective
from einloom.sweep_results import SweepResult

if TYPE_CHECKING:
    from distributed import Client


def sweep(
    *inputs: Input,
    vary: Mapping[Any, Iterable[Any]] | None = None,
    max_area: float | None = None,
    max_power: float | None = None,
    fixed: bool = False,
    fresh: bool = False,
    objective: Objective | None = None,
    by_level: bool = False,
    exact_tiles: bool = False,
    fusion: bool = True,
    time_limit: float = _core.TIME_LIMIT,
    gap: float | str = 0,
    layer: str | None = None,
    results: Path | None = None,
    threads: int | None = None,
    client: Client | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> SweepResult:
    """Maps each design, or costs its dataflow or, with `fixed`, its own mapping.

    The inputs are those of `map`, or else a results file alone, which is opened. `vary` takes each
    name to a list, a `range`, or a text such as "64KiB..1MiB:x2"; a tuple of names takes a list of
    tuples, and moves in step. Rows go to the file `results` as they are done, and the same call
    resumes from there. With a Dask `client`, or a `scheduler`'s address, the work is done on that
    cluster. `progress` is called with the points done and the points in all. After a Ctrl-C the
    result has the rows so far. The other options are the command's.
    """
    if sum(each is not None for each in (threads, client, scheduler)) > 1:
        raise InputError("give only one of threads, client and scheduler")
    first = os.fspath(inputs[0]) if inputs and isinstance(inputs[0], str | os.PathLike) else ""
    stored = _core.Sweep.is_results_file(first)
    request = {
        **_inputs_of(inputs, options),
        "vary": [_axis(names, values) for names, values in (vary or {}).items()],
        "layer": layer,
        "max-area": _limit(max_area, "max_area"),
        "max-power": _limit(max_power, "max_power"),
        "fixed": bool(fixed),
        "fresh": bool(fresh),
        "objective": objective,
        "by-level": bool(by_level),
        "exact-tiles": bool(exact_tiles),
        "fusion": bool(fusion),
        "time-limit": _limit(time_limit, "time_limit"),
        "gap": gap_fraction(gap),
    }
    if stored:
        return _open(first, request, results, threads, client, scheduler, progress)
    count = thread_count(threads)
    core = _core.Sweep(json.dumps(request))

    def watch() -> None:
        if progress is not None:
            progress(core.done, core.size)

    with contextlib.closing(core), contextlib.suppress(KeyboardInterrupt):
        if results is not None:
            core.keep_in(os.fspath(results))
        if (cluster := scheduler if client is None else client) is not None:
            clusters.run(core, cluster, watch)
        else:
            core.run(count, watch)
        watch()
    return SweepResult(core)


def _open(path: str, request: dict[str, Any], *options: object) -> SweepResult:
    defaults = {"inputs": request["inputs"][:1], "time-limit": _core.TIME_LIMIT, "fusion": True}
    changed = (x != defaults[key] if key in defaults else x for key, x in request.items())
    if any(changed) or any(options):
        raise InputError(f"{path} holds a sweep's results, which can only be opened; give it alone")
    return SweepResult(_core.Sweep.open(path))


def _limit(value: float | None, name: str) -> float | None:
    if value is not None and not value >= 0:
        raise InputError(f"{name} must not be negative, but is {value}")
    return None if value is None else min(float(value), 1e100)


def _inputs_of(inputs: Iterable[Any], options: dict[str, Any]) -> dict[str, Any]:
    """The part of a request that says what to read. It holds the text of all but files."""
    given: list[Any] = []
    for each in inputs:
        design = lift(each) if callable(each) else each
        if isinstance(design, Design):
            given.append(("design", design._network.convert("native")))
        elif isinstance(design, str | os.PathLike):
            given.append(os.fspath(design))
        else:
            given += core_arguments([design])[0]
    more, dataflow, pes, arch, settings = core_arguments([], **options)
    names: list[str] = []
    files = {}
    for each in [*given, *more]:
        if isinstance(each, dict):
            each = "dict", json.dumps(_plain(each), indent=1, ensure_ascii=False, default=str)
        names.append(each if isinstance(each, str) else f"<{len(names)}>")
        if not isinstance(each, str):
            files[names[-1]] = [{"name": each[0], "text": each[1]}]
    reading = {"arch": arch, "dataflow": dataflow, "pes": pes, "set": settings}
    return {"inputs": names, "files": files, **reading}


def _plain(value: Any) -> Any:
    """As `load` reads a dict: None leaves a key out, and `...` is a gap."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return "..." if value is ... else value


def _axis(names: str | tuple[str, ...], values: Iterable[Any]) -> list[dict[str, Any]]:
    if not isinstance(values, Iterable):
        raise InputError(f"the values of {names!r} must be a list, a range or a text")
    if isinstance(names, str):
        return [{"name": names, "values": _items(values)}]
    rows = list(values)
    if not all(isinstance(row, tuple | list) and len(row) == len(names) for row in rows):
        raise InputError(f"each value of {names!r} must be a tuple of {len(names)}")
    return [
        {"name": name, "values": [_text(row[column]) for row in rows]}
        for column, name in enumerate(names)
    ]


def _items(values: Iterable[Any]) -> list[str]:
    if isinstance(values, str):
        return [item.strip() for item in values.split(",")]
    if isinstance(values, range) and values and 0 <= values[0] < values[-1]:
        return [f"{values[0]}..{values[-1]}:{values.step}"]
    return [_text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "+".join(map(_text, value)) or "none"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)

"""Sweeps on Dask. Its package is imported only when a sweep uses it."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from einloom import _core
from einloom.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 10
_WATCH_SECONDS = 0.2
_COUNT_WORKERS_SECONDS = 2
_PROGRESS_SECONDS = 10
# A task costs the scheduler about a millisecond, so it holds several of a thread's batches.
_BATCHES_IN_A_TASK = 4
_TASKS_AHEAD_A_THREAD = 8


def run(sweep: _core.Sweep, cluster: Client | str, watch: Callable[[], object]) -> None:
    """Adds the missing rows, in order. Dask redoes the tasks of a worker that is lost."""
    if sweep.done == sweep.size:
        return None
    if not isinstance(cluster, str):
        return _run(sweep, cluster, watch)
    with _connect(cluster) as client:
        return _run(sweep, client, watch)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            f"a cluster needs Dask ({error}); run: pip install 'dask[distributed]'"
        ) from None
    # Without an address, Dask would start a cluster of its own.
    if not address:
        raise InputError("the scheduler's address is empty; give one such as tcp://HOST:8786")
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _work(request: str, first: int, end: int) -> str:
    return _core.Sweep(request).lines_of(first, end)


def _run(sweep: _core.Sweep, client: Any, watch: Callable[[], object]) -> None:
    from distributed import TimeoutError as NotYet

    # A task's result, unlike scattered data, outlives the worker that held it.
    request = client.submit(str, sweep.request(), pure=False)
    pending: deque[Any] = deque()
    handed_out, threads, counted_at = sweep.done, 1, -float("inf")
    try:
        while sweep.done < sweep.size:
            if time.monotonic() > counted_at + _COUNT_WORKERS_SECONDS:
                with _cluster_errors():
                    threads = max(sum(client.nthreads().values()), 1)
                counted_at = time.monotonic()
            most = threads * _TASKS_AHEAD_A_THREAD
            while handed_out < sweep.size and len(pending) < most:
                fair_share = (sweep.size - handed_out) // threads + 1
                end = min(
                    handed_out + min(sweep.batch * _BATCHES_IN_A_TASK, fair_share), sweep.size
                )
                with _cluster_errors():
                    task = client.submit(
                        _work, request, handed_out, end, pure=False, priority=-handed_out
                    )
                pending.append(task)
                handed_out = end
            lines = None
            with _cluster_errors(), contextlib.suppress(NotYet):
                # This only waits. A timeout during the fetch would spoil the client's next one.
                pending[0].exception(timeout=_WATCH_SECONDS)
                lines = pending[0].result()
            if lines is not None:
                sweep.add_lines(lines)
                pending.popleft()
            watch()
    finally:
        for task in (request, *pending):
            task.release()


@contextlib.contextmanager
def _cluster_errors() -> Any:
    try:
        yield
    except Exception as error:
        raise InputError(
            f"the cluster failed, with {type(error).__name__}: {error}; its scheduler and workers "
            f"need einloom {_core.__version__}, and a results file keeps the rows so far"
        ) from error


def main(address: str, results: str) -> None:
    """What the program runs. Standard input has the request."""
    program, told_at = os.getppid(), time.monotonic()
    on_terminal = sys.stderr.isatty()

    def watch() -> None:
        nonlocal told_at
        # A program that was killed must not leave this behind, writing to its file.
        if os.getppid() != program:
            os._exit(1)
        if time.monotonic() - told_at < (_WATCH_SECONDS if on_terminal else _PROGRESS_SECONDS):
            return
        told_at = time.monotonic()
        line = f"progress: {sweep.done:,} of {sweep.size:,} points"
        print(line, end="\r" if on_terminal else "\n", file=sys.stderr, flush=True)

    try:
        sweep = _core.Sweep(sys.stdin.buffer.read().decode())
        sweep.keep_in(results)
        run(sweep, address, watch)
    finally:
        if on_terminal:
            print("\033[K", end="", file=sys.stderr)

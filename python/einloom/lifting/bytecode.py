"""What a nest's own code does inside its loops, which one symbolic pass cannot show.

A trace stands for every iteration only if no iteration depends on an earlier one. So the loops'
bodies may use numbers, tiles and pure functions, and nothing that can carry state.
"""

from __future__ import annotations

import builtins
import dis
import functools
import math
import numbers
import types
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from einloom import loops
from einloom.lifting.symbols import Place

_PURE_BUILTINS = "abs bool divmod float int len max min pow print range round slice sum tuple"
_PURE = {id(getattr(builtins, name)) for name in _PURE_BUILTINS.split()}
_PURE |= {id(value) for value in (*vars(math).values(), math, *loops.STAND_INS.values())}
_PURE_METHODS = {"allocate", "parallel", "inputs", "outputs", "filters", "points", "get", "format"}


class Use(NamedTuple):
    offset: int
    line: int
    kind: str  # "load", "store", "method", "attribute", "item", "code", "for", "skip" or "state"
    value: Any


def _uses_of(step: dis.Instruction, code: types.CodeType) -> Iterator[tuple[str, Any]]:
    name, value = step.opname, step.argval
    if name == "FOR_ITER":
        yield "for", value
    elif "JUMP" in name and value > step.offset:
        yield "skip", value
    elif name == "YIELD_VALUE":
        yield "state", "a generator"
    elif name in ("STORE_SUBSCR", "STORE_SLICE"):
        yield "item", None
    elif name in ("STORE_GLOBAL", "STORE_ATTR", "DELETE_SUBSCR", "IMPORT_NAME"):
        yield "state", f"changing {value or 'an item'}"
    elif name == "STORE_DEREF" and value in code.co_freevars:
        yield "state", f"changing {value}"
    elif name in ("LOAD_METHOD", "LOAD_ATTR"):
        yield "method" if name == "LOAD_METHOD" or "NULL" in step.argrepr else "attribute", value
    elif isinstance(value, types.CodeType):
        yield "code", value
    elif name.endswith(("_FAST", "_DEREF", "_GLOBAL", "_BORROW", "_CHECK")):
        # Newer Pythons join two of these into one instruction.
        verbs = [word.lower() for word in name.split("_") if word in ("LOAD", "STORE")]
        yield from zip(verbs, value if isinstance(value, tuple) else (value,), strict=False)


@functools.lru_cache(maxsize=256)
def _uses(code: types.CodeType, first_line: int) -> list[Use]:
    lines = dict(dis.findlinestarts(code))
    uses, line = [], first_line
    for step in dis.get_instructions(code):
        line = lines.get(step.offset) or line
        uses += [Use(step.offset, line, *use) for use in _uses_of(step, code)]
    return uses


def _all_uses(code: types.CodeType) -> list[Use]:
    return _uses(code, code.co_firstlineno)


def loop_variables(frame: types.FrameType) -> list[str]:
    """The names of the `for` statement that the frame is starting."""
    return _loop_variables(frame.f_code, frame.f_lasti)


@functools.lru_cache(maxsize=1024)
def _loop_variables(code: types.CodeType, at: int) -> list[str]:
    later = [use for use in _all_uses(code) if use.offset > at][1:3]
    return [use.value for use in later if use.kind == "store"] or ["d"]


def _carried(body: list[Use]) -> Use | None:
    """A load that can see what the previous iteration stored."""
    last_store = {use.value: i for i, use in enumerate(body) if use.kind == "store"}
    skips: list[int] = []
    fresh_until: dict[str, float] = {}
    for i, (offset, _, kind, value) in enumerate(body):
        if kind == "skip":
            skips.append(value)
        elif kind == "store":
            # A store is certain to have run only until the end of its branch.
            end = min((target for target in skips if target > offset), default=math.inf)
            fresh_until[value] = max(fresh_until.get(value, 0), end)
        elif (
            kind == "load" and last_store.get(value, 0) > i and fresh_until.get(value, 0) <= offset
        ):
            return body[i]
    return None


@functools.lru_cache(maxsize=256)
def _repeated(code: types.CodeType, at: int, whole: bool) -> tuple[list[Use], Use | None]:
    """What may run in each iteration around an offset, and a variable that iterations pass on."""
    uses = _all_uses(code)
    repeated, carried = uses if whole else [], None
    for loop in uses:
        if loop.kind != "for" or not loop.offset < at < loop.value:
            continue
        body = [use for use in uses if loop.offset < use.offset < loop.value]
        repeated = repeated or body
        carried = carried or _carried(body)
    distinct = {
        (use.kind, use.offset if use.kind == "item" else use.value): use
        for use in reversed(repeated)
    }
    return sorted(distinct.values(), key=lambda use: use.offset), carried


class Stores:
    """The assignments to items that the loops hold, each of which must be a traced statement."""

    def __init__(self) -> None:
        self.lines: dict[tuple[types.CodeType, int], int] = {}  # By code and offset.
        self.traced: set[tuple[types.CodeType, int]] = set()

    def check_all_traced(self) -> None:
        for site, line in self.lines.items():
            if site not in self.traced:
                Place(site[0].co_filename, line).refuse(
                    "this is a second statement, and one that does not write to a tile in every "
                    "iteration"
                )


class _Inspector:
    def __init__(self, frames: list[types.FrameType], stores: Stores) -> None:
        self._stores = stores
        self._seen = {frame.f_code for frame in frames}
        self._inert: set[int] = set()

    def check(self, code: types.CodeType, uses: Iterable[Use], names: Mapping[str, Any]) -> None:
        for offset, line, kind, value in uses:
            if kind == "load":
                reason = not self._is_inert(names.get(value)) and f"'{value}'"
            elif kind == "method":
                reason = not (value in _PURE_METHODS or hasattr(math, value)) and f"'{value}()'"
            elif kind == "item":
                reason = False
                self._stores.lines[code, offset] = line
            elif kind == "code":
                reason = False
                self._check_whole(value, names)
            else:
                reason = kind == "state" and value
            if reason:
                Place(code.co_filename, line).refuse(
                    f"{reason} could make one iteration differ from another; "
                    "a loop must be a `for` directly over a range, and what else the nest needs "
                    "must be worked out before its loops"
                )

    def _check_whole(self, code: types.CodeType, names: Mapping[str, Any]) -> None:
        if code not in self._seen:
            self._seen.add(code)
            own = dict.fromkeys(code.co_varnames + code.co_cellvars)
            self.check(code, _all_uses(code), ChainMap(own, names))  # type: ignore[arg-type]

    def _is_inert(self, value: Any) -> bool:
        kind = type(value)
        if value is None or kind in (int, str, range) or id(value) in _PURE:
            return True
        if (kind.__module__, kind.__name__) == ("numpy", "ndarray"):
            return True
        if kind.__module__.startswith("einloom") or isinstance(value, numbers.Number):
            return True
        if id(value) in self._inert:
            return True
        self._inert.add(id(value))
        if kind is types.ModuleType:
            return bool(value.__name__ == "einloom")
        if kind is type:
            return issubclass(value, Exception) or value.__module__.startswith("einloom")
        if kind is types.FunctionType:
            cells = dict(zip(value.__code__.co_freevars, value.__closure__ or (), strict=True))
            bound = {name: _contents(cell) for name, cell in cells.items()}
            self._check_whole(value.__code__, ChainMap(bound, value.__globals__, vars(builtins)))
            return all(map(self._is_inert, value.__defaults__ or ()))
        if isinstance(value, tuple | list):
            return all(map(self._is_inert, value))
        if kind is dict:
            return all(map(self._is_inert, value.values()))
        # A record of settings, such as a dataclass.
        active = callable(value) or isinstance(value, Iterable)
        return not active and hasattr(value, "__dict__") and self._is_inert(vars(value))


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def check_iterations_alike(frames: list[types.FrameType], stores: Stores) -> None:
    """Takes the frames from the nest's function down to a statement."""
    inspector = _Inspector(frames, stores)
    stores.traced.add((frames[-1].f_code, frames[-1].f_lasti))
    in_loop = False
    for frame in frames:
        code = frame.f_code
        uses, carried = _repeated(code, frame.f_lasti, in_loop)
        if carried:
            Place(code.co_filename, carried.line).refuse(
                f"'{carried.value}' is passed from one iteration to the next; "
                "compute it from the loop variables"
            )
        names = ChainMap(dict(frame.f_locals), frame.f_globals, frame.f_builtins)
        inspector.check(code, uses, names)
        in_loop = in_loop or bool(uses)

"""The exact cost and the best mapping of a tensor workload on an accelerator."""

from einloom._core import Tile, Value, __version__
from einloom.bands import Band
from einloom.batches import Batch, evaluate_many, evaluate_tiles
from einloom.catalogue import Builtin, builtins, show
from einloom.checks import Problem, Verdict, check, checking
from einloom.conversion import convert
from einloom.designs import Design, Mapping, load
from einloom.directives import Cluster, Layer, SpatialMap, Sz, TemporalMap
from einloom.errors import (
    CapacityError,
    ClosedTileError,
    Error,
    InputError,
    LiftError,
    MappingError,
    NestError,
    TileIndexError,
)
from einloom.explanations import Explanation
from einloom.functions import function, maximum, minimum
from einloom.kernels import emit, fastest_kernels
from einloom.levels import Compute, Fanout, MemoryLevel, get_actual_throughput
from einloom.lifting import annotate, lift
from einloom.results import Counts, LayerResult, LayerSearch, Result, TradeOff
from einloom.searches import MapResult, Search
from einloom.sweep_results import SweepPoint, SweepResult
from einloom.sweeps import sweep
from einloom.tensors import Tensor
from einloom.timelines import Span, Timeline
from einloom.verbs import evaluate, simulate
from einloom.verbs import map as map

# Without `map`, so that importing * does not hide Python's own.
__all__ = [
    "Band", "Batch", "Builtin", "CapacityError", "ClosedTileError", "Cluster", "Compute", "Counts",
    "Design", "Error", "Explanation", "Fanout", "InputError", "Layer", "LayerResult", "LayerSearch",
    "LiftError", "MapResult", "Mapping", "MappingError", "MemoryLevel", "NestError", "Problem",
    "Result", "Search", "Span", "SpatialMap", "SweepPoint", "SweepResult", "Sz", "TemporalMap",
    "Tensor", "Tile", "TileIndexError", "Timeline", "TradeOff", "Value", "Verdict", "__version__",
    "annotate", "builtins", "check", "checking", "convert", "emit", "evaluate", "evaluate_many",
    "evaluate_tiles", "fastest_kernels", "function", "get_actual_throughput", "lift", "load",
    "maximum", "minimum", "show", "simulate", "sweep",
]  # fmt: skip

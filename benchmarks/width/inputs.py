"""Seeded inputs of any size. Those with a native format are dicts."""

import json
import math
from collections.abc import Callable
from random import Random
from typing import Any

Native = dict[str, Any]
Shape = Callable[[Random], Native]


def prime(rng: Random, least: int, most: int) -> int:
    number = rng.randint(least, most)
    while any(number % factor == 0 for factor in range(2, math.isqrt(number) + 1)):
        number += 1
    return number


def matmul(rng: Random) -> Native:
    sizes = {name: prime(rng, 200, 3000) for name in "mnk"}
    return {"einsum": "Z[m,n] += A[m,k] * B[k,n]", "sizes": sizes}


def convolution(rng: Random) -> Native:
    stride, side, window = rng.choice([1, 1, 2]), rng.randint(7, 60), rng.choice([1, 3, 3, 5])
    channels = {name: 8 * rng.randint(2, 48) for name in "kc"}
    return {
        "einsum": f"O[k,p,q] += I[c,{stride}*p+r,{stride}*q+s] * W[k,c,r,s]",
        "sizes": {**channels, "p": side, "q": side, "r": window, "s": window},
    }


def prime_convolution(rng: Random) -> Native:
    sizes = {name: prime(rng, 20, 200) for name in "kcpq"} | {"r": 3, "s": 3}
    return {"einsum": "O[k,p,q] += I[c,p+r,q+s] * W[k,c,r,s]", "sizes": sizes}


def either(rng: Random) -> Native:
    return rng.choice([matmul, convolution, convolution])(rng)


def volume(rng: Random) -> Native:
    """A 3-D convolution, strided along one axis and dilated along the others."""
    sizes = {name: prime(rng, 11, 60) for name in "kcopq"} | dict.fromkeys("trs", 3)
    return {"einsum": "O[k,o,p,q] += I[c,2*o+t,p+2*r,q+3*s] * W[k,c,t,r,s]", "sizes": sizes}


def operands(count: int) -> Shape:
    """A product of matrices, each over two of five dimensions."""

    def shape(rng: Random) -> Native:
        pairs = ["a,b", "b,c", "c,d", "d,e", "b,d", "a,c", "c,e"]
        product = " * ".join(f"T{i}[{pairs[i % len(pairs)]}]" for i in range(count))
        return {"einsum": f"Z[a,e] += {product}", "sizes": {x: prime(rng, 20, 99) for x in "abcde"}}

    return shape


def machine(
    memories: int = 3, *, side: int = 16, bounded: bool = False, **last_buffer: object
) -> Native:
    """Memories above a square array, and one in each PE. Keywords go to the last of the former."""
    levels: list[Native] = []
    for depth in range(memories):
        above = memories - 1 - depth
        memory = {"memory": f"M{depth}", "energy": 1 + 5 * above**2, "bandwidth": 8 * (depth + 1)}
        if bounded and depth > 0:
            memory["capacity"] = 200 if above == 0 else 6000 * 7**above
        levels.append(memory)
    levels[-2] |= last_buffer
    levels[-1:-1] = [{"fanout": "rows", "size": side}, {"fanout": "columns", "size": side}]
    return {"levels": [*levels, {"compute": "MAC", "energy": 1}]}


def staged_machine(latency: int = 100, *, bounded: bool = False) -> Native:
    architecture = machine(bounded=bounded, stages=[1, 2, 4] if bounded else [2])
    architecture["levels"][0]["latency"] = latency
    return architecture


def nest(rng: Random, workload: Native, architecture: Native) -> Native:
    """Ragged tiles in a random order, with every tensor in every memory."""
    tensors = [part.split()[-1] for part in workload["einsum"].split("[")[:-1]]
    tiles = dict(workload["sizes"])
    nodes: list[Native] = []
    for level in architecture["levels"]:
        longest = sorted(tiles, key=tiles.__getitem__)[-3:]
        if "fanout" in level:
            name = rng.choice(longest)
            tiles[name] = -(-tiles[name] // level["size"])
            nodes.append({"parallel": name, "tile": tiles[name], "across": level["fanout"]})
        elif "memory" in level:
            for name in rng.sample(longest, 2 if nodes else 0):
                tiles[name] = rng.randint(-(-tiles[name] // 4), tiles[name])
                nodes.append({"for": name, "tile": tiles[name]})
            nodes.append({"keep": tensors, "in": level["memory"]})
    return {"nest": nodes}


def layers(count: int, shape: Shape, architecture: Native | None = None) -> Native:
    """Layers of random sizes. With an architecture, each has a random mapping."""
    rng = Random(1)
    made = [{"name": f"layer{i}", **shape(rng)} for i in range(count)]
    if architecture is None:
        return {"workload": {"layers": made}}
    mapped = [{**each, "mapping": nest(rng, each, architecture)} for each in made]
    return {"workload": {"layers": mapped}, "architecture": architecture}


def stretched(shape: Shape, dimension: str, times: int) -> Shape:
    def longer(rng: Random) -> Native:
        workload = shape(rng)
        workload["sizes"][dimension] *= times
        return workload

    return longer


def problem(shape: Shape, **others: Native) -> Native:
    return {"workload": shape(Random(2)), **others}


def executable(rows: int, architecture: Native) -> Native:
    """A convolution of 10,000 operations a row, in tiles that do not grow with it."""
    sizes = {"k": 10, "c": 10, "p": rows, "q": 25, "r": 2, "s": 2}
    workload = {"einsum": "O[k,p,q] += I[c,p+r,q+s] * W[k,c,r,s]", "sizes": sizes}
    keeps = [{"keep": ["I", "W", "O"], "in": f"M{depth}"} for depth in range(3)]
    loops = [{"for": name, "tile": tile} for name, tile in {"p": 1, "q": 4, "c": 1}.items()]
    spread = [{"parallel": x, "tile": 1, "across": y} for x, y in [("k", "rows"), ("q", "columns")]]
    nodes = [keeps[0], *loops, keeps[1], *spread, keeps[2]]
    return {"workload": workload, "architecture": architecture, "mapping": {"nest": nodes}}


def refetching_nest() -> Native:
    """A partial nest whose outer loops make every tensor come in many times."""
    loops = [{"for": name, "tile": 9} for name in "ckp"]
    return {"nest": [{"keep": ["I", "W", "O"], "in": "M0"}, *loops, "..."]}


def chain(length: int) -> Native:
    rng = Random(3)
    einsums = [f"T{i + 1}[m,n{i + 1}] += T{i}[m,n{i}] * W{i}[n{i},n{i + 1}]" for i in range(length)]
    widths = {f"n{i}": 24 * rng.randint(4, 40) for i in range(length + 1)}
    return {"workload": {"einsum": einsums, "sizes": {"m": 3000, **widths}}}


def attention(tokens: int) -> Native:
    einsums = [
        "S[h,m,n] += Q[h,m,d] * K[h,n,d]",
        "X[h,m] max= S[h,m,n]",
        "E[h,m,n] = exp(S[h,m,n] - X[h,m])",
        "D[h,m] += E[h,m,n]",
        "P[h,m,n] = E[h,m,n] / D[h,m]",
        "Z[h,m,e] += P[h,m,n] * V[h,n,e]",
    ]
    sizes = {"h": 11, "m": tokens, "n": 1500, "d": 80, "e": 80}
    return {"workload": {"einsum": einsums, "sizes": sizes}}


def directives(count: int) -> str:
    """A mapping file of MAESTRO's."""
    rng = Random(4)
    made = []
    for i in range(count):
        sizes = convolution(rng)["sizes"]
        side, window, cluster = sizes["p"] + sizes["r"] - 1, sizes["r"], rng.choice([4, 8, 16])
        kernels, channels = sizes["k"], sizes["c"]
        made.append(f"""  Layer layer{i} {{
    Type: CONV
    Dimensions {{ K: {kernels}, C: {channels}, R: {window}, S: {window}, Y: {side}, X: {side} }}
    Dataflow {{
      SpatialMap(1,1) K; TemporalMap({cluster},{cluster}) C;
      TemporalMap(Sz(R),1) Y; TemporalMap(Sz(S),1) X;
      Cluster({cluster}, P); SpatialMap(1,1) C;
    }}
  }}
""")
    return f"Network made {{\n{''.join(made)}}}\n"


def timeloop(scale: int, *, mapped: bool) -> str:
    spaces = [("A", "MK"), ("B", "KN"), ("Z", "MN")]
    shape = {
        "name": "product",
        "dimensions": list("MNK"),
        "data_spaces": [
            {"name": name, "projection": [[[x]] for x in ranks], "read_write": name == "Z"}
            for name, ranks in spaces
        ],
    }

    def part(name: str, kind: str, **attributes: float) -> Native:
        return {"name": name, "class": kind, "attributes": {"word_bits": 8, **attributes}}

    parts = [
        part("DRAM", "DRAM", vector_access_energy=150),
        part("GLB", "SRAM", vector_access_energy=5, entries=90_000),
        part("RF[0..59]", "SRAM", vector_access_energy=1, entries=96, meshX=60),
        {"name": "MAC[0..59]", "class": "intmac", "attributes": {"meshX": 60, "energy": 1}},
    ]
    design: Native = {
        "problem": {"shape": shape, "instance": {"M": 420 * scale, "N": 660, "K": 780}},
        "architecture": {"version": 0.3, "subtree": [{"name": "chip", "local": parts}]},
    }
    factors = [
        ("DRAM", "temporal", f"M={7 * scale} N=11 K=13"),
        ("GLB", "temporal", "M=5 N=3 K=12"),
        ("GLB", "spatial", "M=6 N=10 K=1"),
        ("RF", "temporal", "M=2 N=2 K=5"),
    ]
    if mapped:
        design["mapping"] = [
            {"target": target, "type": kind, "factors": text, "permutation": "KMN"}
            for target, kind, text in factors
        ]
    return json.dumps(design)


def onnx_model(count: int) -> str:
    """Convolutions, each with its activation, in ONNX's text format."""
    rng = Random(5)
    widths = [8 * rng.randint(2, 24) for _ in range(count + 1)]
    weights = [f"float[{widths[i + 1]}, {widths[i]}, 3, 3] w{i}" for i in range(count)]
    nodes = [
        f"y{i} = Conv <pads = [1, 1, 1, 1]> (x{i}, w{i})\nx{i + 1} = Relu (y{i})\n"
        for i in range(count)
    ]
    return (
        '<ir_version: 10, opset_import: ["" : 21]>\n'
        f"made (float[1, {widths[0]}, 23, 23] x0, {', '.join(weights)})"
        f" => (float[1, {widths[-1]}, 23, 23] x{count}) {{\n{''.join(nodes)}}}\n"
    )

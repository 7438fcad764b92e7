"""Designs and helpers for the tests of `map`."""

TENSORS = ["input", "weight", "output"]


def small(glb=None, pes=None, **more):
    """A product with a prime dimension, on a machine with little room."""
    return {
        "workload": {"einsum": "Z[m,n] += A[m,k] * B[k,n]", "sizes": {"m": 12, "n": 7, "k": 8}},
        "architecture": {
            "levels": [
                {"memory": "DRAM", "energy": 200, "bandwidth": 4},
                {"memory": "GLB", "capacity": 64, "energy": 6, **(glb or {})},
                {"fanout": "PEs", "size": 4, **(pes or {})},
                {"memory": "RF", "capacity": 6, "energy": 1, "keep": TENSORS},
                {"compute": "MAC", "energy": 1},
            ]
        },
        **more,
    }


def two_layers():
    design = small()
    first = {"name": "first", **design["workload"]}
    second = {"name": "second", "einsum": "O[k,p] += I[p+r] * W[k,r]"}
    design["workload"] = {"layers": [first, {**second, "sizes": {"k": 5, "p": 11, "r": 3}}]}
    return design


def endless():
    """Mappings of this are easy to find, but its mapspace is far too large to finish."""
    levels = [{"memory": "DRAM", "energy": 200, "bandwidth": 16}]
    for depth, capacity in enumerate(["4 MiB", "256 KiB", "16 KiB", "1 KiB", "64 B"]):
        levels.append({"memory": f"L{depth}", "capacity": capacity, "bandwidth": 8})
        levels.append({"fanout": f"F{depth}", "size": 6})
    sizes = {"n": 60, "k": 360, "c": 420, "p": 120, "q": 90, "r": 7, "s": 5}
    return {
        "workload": {"einsum": "O[n,k,p,q] += I[n,c,p+r,q+s] * W[k,c,r,s]", "sizes": sizes},
        "architecture": {"levels": [*levels, {"compute": "MAC", "energy": 1}]},
    }


def cost(layer):
    """A layer of the JSON, as `eval` would give it."""
    return {key: x for key, x in layer.items() if key not in ("mapping", "search", "front")}


def mapped(program, design, *options, status=0):
    return program.result(program.write("design.json", design), *options, verb="map", status=status)


def edp(figures):
    return figures["energy"] * figures["cycles"]

"""Random designs for the tests of Python nests."""

from hypothesis import strategies as st

# An Einsum, its dimensions, and the index that a loop may cut.
FORMS = [
    ("Z[m,n] += A[m,k] * B[k,n]", "mnk", None),
    ("Z[i,j] += A[i,k,l] * B[k,j] - C[l,j] / 2", "ijkl", None),
    ("Z[m] max= f(A[m,k], B[k], C[]) * B[k]", "mk", None),
    ("Z[p] += A[p+r+s]", "prs", None),
    ("Z[] += A[i,i]", "i", None),
    ("Z[k,p] += A[c,p+r] * B[k,c,r]", "kcpr", "p+r"),
    ("Z[p,q] += A[2*p+r,q+2*s] * B[r,s]", "pqrs", "2*p+r"),
    ("Z[p,q] += A[3*p+r,q+r] * B[r]", "pqr", None),
]


@st.composite
def designs(draw, retain):
    einsum, dimensions, index = draw(st.sampled_from(FORMS))
    tensors = [name for name in "ABCZ" if name + "[" in einsum]
    # A dimension of size 1 that indexes just what another does leaves no trace in a nest.
    least = 2 if "r+s" in einsum else 1
    sizes = {name: draw(st.integers(least, 7)) for name in dimensions}
    targets = [*dimensions, index] if index and draw(st.booleans()) else list(dimensions)
    cut = st.tuples(st.sampled_from(targets), st.integers(1, 4))
    levels = [
        {
            "memory": "DRAM",
            "energy": 9,
            "bandwidth": 0.5,
            "capacity": draw(st.sampled_from([None, "1 MB"])),
        }
    ]
    nest = [{"keep": tensors, "in": "DRAM"}]
    for depth in range(draw(st.integers(0, 4))):
        name = f"L{depth}"
        if draw(st.integers(0, 2)) == 0:
            levels.append({"fanout": name, "size": 999, "multicast": draw(st.booleans())})
            for target, tile in draw(st.lists(cut, max_size=2)):
                nest.append({"parallel": target, "tile": tile, "across": name})
            continue
        levels.append({"memory": name, "energy": 2, "bits": {"Z": 32}})
        if index not in targets:
            levels[-1]["bandwidth"] = 2
        for tensor in draw(st.permutations(tensors)):
            nest += [{"for": d, "tile": t} for d, t in draw(st.lists(cut, max_size=2))]
            if draw(st.integers(0, 3)):
                nest.append(
                    {"keep": tensor, "in": name, "stages": draw(st.sampled_from([None, 2]))}
                )
    return {
        "workload": {"einsum": einsum, "sizes": sizes, "bits": {"A": 4}},
        "architecture": {"levels": [*levels, {"compute": "MAC", "energy": 1}]},
        "mapping": {"retain": draw(retain), "nest": nest},
    }


def run_source(source):
    namespace = {}
    exec(compile(source, "nest.py", "exec"), namespace)
    return namespace

"""Mappings written as MAESTRO's directives."""

import random

import pytest

import einloom
from nodes import keep

WORKLOADS = [
    ("O[n,k,p,q] += I[n,c,2*p+r,q+s] * W[k,c,r,s]", "nkcpqrs"),
    ("O[g,k,p] += I[g,c,3*p+r] * W[g,k,c,r]", "gkcpr"),
    ("O[g,p,q] += I[g,p+r,q+s] * W[g,r,s]", "gpqrs"),
    ("O[m,n] += I[m,k] * W[k,n]", "mnk"),
    ("O[b,m,n] += I[b,m,k] * W[k,n]", "bmnk"),
]
LEVELS = [
    {"memory": "Main"},
    {"memory": "Buffer"},
    {"fanout": "PEs", "size": 10**6},
    {"memory": "Registers"},
    {"compute": "MAC"},
]


def loop(dimension, tile, parallel=False):
    if parallel:
        return {"parallel": dimension, "tile": tile, "across": "PEs"}
    return {"for": dimension, "tile": tile}


def design(einsum, sizes, nest):
    workload = {"name": "a {layer}", "einsum": einsum, "sizes": sizes}
    mapping = {"nest": [keep("Main"), *nest]}
    return einloom.load(
        {"workload": workload, "architecture": {"levels": LEVELS}, "mapping": mapping}
    )


def counts(layer):
    return [
        [(x.reads, x.writes) for _, x in sorted(level.items(), key=lambda x: x[0][0].lower())]
        for level in layer.levels.values()
    ]


def assert_reads_back(original, tmp_path, pes):
    (tmp_path / "saved.m").write_text(original.to_directives())
    saved = einloom.evaluate(tmp_path / "saved.m", pes=pes)
    for ours, theirs in zip(original.evaluate().layers, saved.layers, strict=True):
        assert counts(theirs) == counts(ours)
        assert theirs.compute_cycles == ours.compute_cycles


@pytest.mark.parametrize(("einsum", "dimensions"), WORKLOADS)
def test_every_nest_that_goes_level_by_level_is_saved(einsum, dimensions, tmp_path):
    for seed in range(60):
        draw = random.Random(seed)

        def loops(share_parallel, draw=draw):
            return [
                loop(draw.choice(dimensions), draw.randint(1, 5), draw.random() < share_parallel)
                for _ in range(draw.randint(0, 5))
            ]

        sizes = {name: draw.randint(1, 9) for name in dimensions}
        original = design(
            einsum, sizes, [*loops(0), keep("Buffer"), *loops(0.5), keep("Registers")]
        )
        used = original.evaluate().layers[0].resources["PEs"]["instances"]
        assert_reads_back(original, tmp_path, draw.choice([used, 3 * used + 1]))


@pytest.mark.parametrize("held", ["row", "weight", "output", "input"])
def test_the_built_in_dataflows_are_saved(held, tmp_path):
    assert_reads_back(einloom.load("alexnet", dataflow=f"{held}-stationary"), tmp_path, 256)


def product(*nest):
    return design("O[m,n] += I[m,k] * W[k,n]", {"m": 4, "n": 6, "k": 8}, nest)


def test_keeps_at_different_depths_are_saved_if_no_count_changes(tmp_path):
    original = product(
        loop("n", 2), keep("Buffer", "W"), loop("m", 2), keep("Buffer", "IO"),
        loop("n", 1, True), loop("k", 4, True), keep("Registers"),
    )  # fmt: skip
    assert_reads_back(original, tmp_path, 4)
    text = " ".join(original.to_directives().split())
    assert "Layer a__layer_ { Type: GEMM Dimensions { N: 6, M: 4, K: 8 }" in text
    assert "Dataflow { TemporalMap(2,2) N; TemporalMap(2,2) M; SpatialMap(1,1) N; Cluster" in text
    assert "Cluster(2,P); SpatialMap(4,4) K; }" in text


@pytest.mark.parametrize(
    ("nest", "reason"),
    [
        ([keep("Buffer", "IO"), keep("Registers")], "it holds 'W' in 2"),
        (
            [
                keep("Buffer", "W"),
                loop("m", 2),
                loop("n", 2),
                keep("Buffer", "IO"),
                keep("Registers"),
            ],
            "'W' would have 96 reads and 0 writes in DRAM, not 48 and 0",
        ),
        ([loop("m", 2), keep("Buffer", retain=False), keep("Registers")], "always retain"),
        ([keep("Buffer"), keep("Registers"), loop("k", 2)], "no loop below the innermost keep"),
    ],
)
def test_other_mappings_are_refused_with_the_reason(nest, reason):
    with pytest.raises(einloom.InputError, match=reason):
        product(*nest).to_directives()

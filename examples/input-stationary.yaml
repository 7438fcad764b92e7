# Each PE keeps one input and does every operation that reads it.
workload:
  einsum: O[p] += I[p+r] * W[r]
  sizes: {p: 6, r: 3}
architecture:
  levels:
    - {memory: GLB, energy: 6}
    - {fanout: PEs, size: 4}
    - {memory: RF, energy: 1}
    - {compute: MAC, energy: 1}
mapping:
  nest:
    - {keep: [I, W, O], in: GLB}
    - {for: p+r, tile: 4}
    - {parallel: p+r, tile: 1, across: PEs}
    - {for: r, tile: 1}
    - {keep: [I, W, O], in: RF}

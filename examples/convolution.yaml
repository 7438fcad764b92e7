# A strided 1-D convolution on a 12 x 14 array.
workload:
  einsum: O[k,p] += I[c,2*p+r] * W[k,c,r]
  sizes: {k: 32, c: 16, p: 55, r: 3}
  bits: 8
architecture:
  levels:
    - {memory: DRAM, energy: 200, bandwidth: 4}
    - {memory: GLB, capacity: 108 KiB, energy: 6, bandwidth: 16}
    - {fanout: rows, size: 12}
    - {fanout: cols, size: 14}
    - {memory: RF, capacity: 512 B, energy: 1}
    - {compute: MAC, energy: 1}
mapping:
  nest:
    - {keep: [I, W, O], in: DRAM}
    - {for: k, tile: 12}
    - {keep: [W], in: GLB}
    - {for: p, tile: 14}
    - {keep: [I, O], in: GLB}
    - {parallel: k, tile: 1, across: rows}
    - {parallel: p, tile: 1, across: cols}
    - {keep: [I, W, O], in: RF}

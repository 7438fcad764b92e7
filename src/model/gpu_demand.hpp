#pragma once

#include "model/gpu_block.hpp"

namespace einloom::model {

/// What one block asks of its SM, from its start to its end.
struct Demand {
  double operations = 0;    ///< Instructions of a warp, as is the next.
  double instructions = 0;  ///< With the operations.
  double shared_cycles = 0;
  double warp_cycles = 0;  ///< That a working warp takes alone, but for its global loads.
};

Demand block_demand(const GpuBlock& block);

/// The bytes that a block moves between the global memory and this keep of it, in one direction.
/// They come in whole sectors.
double global_bytes(const GpuBlock& block, const Keep& keep);

/// The share of a tensor's global traffic that the cache does not serve, with so many blocks
/// running.
double miss_share(const GpuBlock& block, const Keep& keep, Count running);

}  // namespace einloom::model

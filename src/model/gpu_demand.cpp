#include "model/gpu_demand.hpp"

#include <algorithm>
#include <cmath>

namespace einloom::model {
namespace {

constexpr double kSectorBytes = 32;
/// For each step that a block's warps take together: the counter, its test and the branch.
constexpr double kLoopInstructions = 3;
/// For each tile of a keep in the shared memory: to move on in the tensor, to turn to the next
/// buffer as its writer or as its reader, and to commit and await asynchronous copies.
constexpr double kPointerInstructions = 4;
constexpr double kBufferInstructions = 4;
constexpr double kAwaitInstructions = 2;
/// A shared load that broadcasts fills the registers at up to twice the memory's own width.
constexpr double kBroadcastGain = 2;

double shared_bytes_per_cycle(const Design& design) {
  const Bandwidth& bandwidth = design.level(Gpu::kShared).bandwidth;
  const std::optional<Rate>& rate = bandwidth.shared ? bandwidth.shared : bandwidth.read;
  return rate ? real(rate->bytes) / real(rate->cycles) : std::numeric_limits<double>::infinity();
}

/// How many different tiles of a thread's keep its warp has.
double tiles_in_warp(const Design& design, const Keep& keep) {
  const bool multicast = design.level(Gpu::kThreads).fanout()->multicast;
  double tiles = 1;
  for (const Cut& cut : design.cuts) {
    if (cut.fanout != Gpu::kThreads) continue;
    if (!multicast || has(design.indexed_by[keep.tensor], cut.dimension)) tiles *= real(cut.count);
  }
  return tiles;
}

/// An output leaves once for each tile, and comes back for all but the first of each element's.
double passes(const GpuBlock& block, const Keep& keep) {
  const Design& design = block.design();
  if (!design.is_output(keep)) return 1;
  double visits = block.tiles(keep);
  for (const Cut& cut : std::span(design.cuts).first(keep.depth)) {
    if (!cut.parallel() && has(design.indexed_by.back(), cut.dimension)) visits /= real(cut.count);
  }
  return 2 - 1 / std::max(visits, 1.0);
}

void add_copies(const GpuBlock& block, const Keep& keep, Demand& demand) {
  const Technique& technique = keep.technique;
  const double tiles = block.tiles(keep) * passes(block, keep);
  // A load is followed by its stores, and an asynchronous copy needs an address of its own.
  const double stores = block.transposes(keep) ? block.vector(keep) : 1;
  const double each = 1 + (technique.async ? 1 : stores) + (block.is_ragged(keep) ? 1 : 0);
  const double turning = keep.stages > 1 ? kBufferInstructions : 0;
  const double copying = block.fetches(keep) * each + kPointerInstructions + turning +
                         (technique.async ? kAwaitInstructions : 0);
  demand.instructions += tiles * (copying * real(block.copying_warps(keep)) +
                                  turning * real(block.instances(Gpu::kWarps)));
  demand.warp_cycles += tiles * (turning + (technique.producers == 0 ? copying : 0));
  demand.shared_cycles +=
      tiles * block.tile(keep) * keep.bits / 8 / shared_bytes_per_cycle(block.design());
}

void add_thread_accesses(const GpuBlock& block, const Keep& keep, Demand& demand) {
  const Design& design = block.design();
  const double warps = real(block.instances(Gpu::kWarps));
  const double each = std::ceil(block.tile(keep) / block.vector(keep));
  const double accesses = block.tiles(keep) * passes(block, keep) * each;
  const bool from_shared = design.keeps[keep.parent].level == Gpu::kShared;
  // A global access needs an address of its own.
  demand.instructions += accesses * warps * (from_shared ? 1 : 2);
  demand.warp_cycles += accesses * (from_shared ? 1 : 2);
  if (!from_shared) return;
  const double bytes = block.tile(keep) / each * keep.bits / 8;
  const double delivered = real(block.instances(Gpu::kThreads)) / kBroadcastGain;
  const double cycles =
      bytes * std::max(tiles_in_warp(design, keep), delivered) / shared_bytes_per_cycle(design);
  demand.shared_cycles += accesses * warps * std::ceil(cycles);
}

}  // namespace

Demand block_demand(const GpuBlock& block) {
  const Design& design = block.design();
  const Gpu& gpu = *design.architecture->gpu;
  const double warps = real(block.instances(Gpu::kWarps));
  const double steps = block.steps(design.cut_count());
  Demand demand{.operations = steps * warps, .instructions = steps * warps};
  double barriers = 0;
  double swaps = 0;
  double shared_waits = 0;
  double sums = 1;
  for (const Keep& keep : design.keeps) {
    if (keep.parent == kNone) continue;
    const int from = design.keeps[keep.parent].level;
    if (keep.level == Gpu::kShared) {
      add_copies(block, keep, demand);
      swaps = std::max(swaps, block.tiles(keep));
      barriers = std::max(barriers, block.tiles(keep) * (keep.stages > 1 ? 1 : 2));
    } else if (from != Gpu::kRegisters) {
      add_thread_accesses(block, keep, demand);
      if (from == Gpu::kShared && !keep.technique.hoist)
        shared_waits = std::max(shared_waits, block.tiles(keep));
    }
    if (keep.level == Gpu::kRegisters && design.is_output(keep)) sums = block.tile(keep);
  }
  const double control = barriers + kLoopInstructions * swaps;
  demand.instructions += control * (warps + real(block.producers()));
  // An operation waits for the last one on the same sum.
  const double pace = std::max({1.0, real(block.warp_size() * gpu.schedulers) / real(gpu.lanes),
                                design.architecture->compute.latency / sums});
  demand.warp_cycles +=
      steps * pace + control + std::max(shared_waits, swaps) * design.level(Gpu::kShared).latency;
  return demand;
}

double global_bytes(const GpuBlock& block, const Keep& keep) {
  const Design& design = block.design();
  const std::vector<Term>& terms = design.einsum().tensors[keep.tensor].terms;
  double run = 1;
  for (const Term& term : terms) {
    if (term.rank != terms.back().rank) continue;
    run += real(term.coefficient * (block.range(term.dimension, keep.depth, Gpu::kThreads) - 1));
  }
  const double element = design.keeps[keep.parent].bits / 8.0;
  const double waste = std::ceil(run * element / kSectorBytes) * kSectorBytes / (run * element);
  const double copies = keep.level == Gpu::kShared
                            ? 1
                            : tiles_in_warp(design, keep) * real(block.instances(Gpu::kWarps));
  return block.tiles(keep) * passes(block, keep) * block.tile(keep) * copies * element * waste;
}

double miss_share(const GpuBlock& block, const Keep& keep, Count running) {
  const Design& design = block.design();
  const std::optional<Gpu::Cache>& cache = design.architecture->gpu->cache;
  if (!cache) return 1;
  double all_bytes = 0;
  for (const Keep& first : design.keeps) {
    if (first.parent == kNone) all_bytes += block.tile(first) * first.bits / 8;
  }
  // Blocks start in order, the innermost parallel's first. Those that run together share what they
  // fetch; later ones find it again only if everything fits.
  const bool fits = all_bytes <= real(cache->capacity);
  double left = fits ? real(block.instances(Gpu::kBlocks)) : real(running);
  double distinct = 1;
  double own_tiles = 1;
  for (auto cut = design.cuts.rbegin(); cut != design.cuts.rend(); ++cut) {
    if (cut->fanout != Gpu::kBlocks) continue;
    const double span = std::clamp(left, 1.0, real(cut->count));
    left /= span;
    const bool own = has(design.indexed_by[keep.tensor], cut->dimension);
    distinct /= own ? 1 : span;
    own_tiles *= own ? real(cut->count) : 1;
  }
  const Keep& first = design.keeps[keep.parent];
  const double touched = block.tile(first) * first.bits / 8 / own_tiles;
  return std::min(distinct * touched / global_bytes(block, keep), 1.0);
}

}  // namespace einloom::model

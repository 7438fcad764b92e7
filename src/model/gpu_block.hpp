#pragma once

#include "ir/counts.hpp"
#include "ir/design.hpp"

namespace einloom::model {

/// The shape of a GPU mapping's blocks. A block at a ragged edge takes as long as a full one.
class GpuBlock {
 public:
  GpuBlock(const Design& design, const Counts& counts) : design_(design), counts_(counts) {}

  const Design& design() const { return design_; }
  /// How many instances of a fanout one instance of the level outside it has.
  Count instances(int fanout) const;
  Count producers() const;
  /// The threads that are launched, which come in whole warps.
  Count threads() const { return (instances(Gpu::kWarps) + producers()) * warp_size(); }
  Count warp_size() const { return design_.level(Gpu::kThreads).fanout()->size; }

  /// The iterations of the `for` loops above a depth.
  double steps(int depth) const;
  /// How often a keep gets a new tile.
  double tiles(const Keep& keep) const;
  /// The elements of one instance's tile.
  double tile(const Keep& keep) const;
  /// The length of a dimension's range in the loops that are above a depth, other than the
  /// parallels across the fanouts from `fanout` inward.
  Count range(int dimension, int depth, int fanout = Gpu::kRoles) const;
  /// The elements that one instruction fetches for a thread. In the global memory, that is no more
  /// than the rows are aligned to.
  double vector(const Keep& keep) const;
  /// Whether a keep in the shared memory is read in vectors that cross its tensor's rows, so that
  /// its elements must be stored one by one.
  bool transposes(const Keep& keep) const;
  /// The warps that copy to a keep in the shared memory, and each one's fetches for a tile.
  Count copying_warps(const Keep& keep) const;
  double fetches(const Keep& keep) const;
  /// Whether some tiles of a keep are short.
  bool is_ragged(const Keep& keep) const;

 private:
  /// The dimension along a tensor's rows, unless their index is more than that.
  int row_dimension(const Keep& keep) const;

  const Design& design_;
  const Counts& counts_;
};

}  // namespace einloom::model

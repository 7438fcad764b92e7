#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "ir/design.hpp"
#include "sim/values.hpp"

namespace einloom::sim {

/// The ranges of every instance at one depth of the nest, during one step.
class Instances {
 public:
  /// The single instance above all loops.
  explicit Instances(const Design& design);

  Count count() const { return count_; }
  bool has_work(Count instance) const { return working_[instance] != 0; }
  bool any_has_work() const { return std::ranges::count(working_, 1) > 0; }
  /// Whether it takes in its tile of the keep: it has work, or waits for some with inputs held.
  bool takes_tile(Count instance, const Keep& keep) const {
    return design_->cut_indices.empty() ? has_work(instance) : takes_band(instance, keep);
  }

  /// How many tiles `cut` makes of the longest range.
  Count tiles(const Cut& cut) const;
  /// Which of those, in the first instance, has this value of what `cut` cuts.
  Count tile_with(const Cut& cut, Count value) const {
    return (value - range_to_cut(ranges(0), cut).begin) / cut.tile;
  }
  /// Becomes the same instances as `outer`, each at its tile `index`.
  void step(const Instances& outer, const Cut& cut, Count index);
  /// Becomes `cut.count` instances for each of `outer`'s.
  void spread(const Instances& outer, const Cut& cut);

  /// The addresses of the tensor's elements that the instance's ranges touch, in ascending order.
  void tile(Count instance, const Keep& keep, const Values& values,
            std::vector<Count>& addresses) const;

 private:
  std::span<const Range> ranges(Count instance) const;
  Range range_to_cut(std::span<const Range> ranges, const Cut& cut) const;
  /// For each cut index: its tile, then the outputs and filters whose inputs stay in place.
  int index_slot(int index) const { return design_->dimension_count() + 3 * index; }
  bool is_stationary(const Keep& keep, const CutIndex& index) const;
  bool takes_band(Count instance, const Keep& keep) const;
  void take_tile(Count instance, const Cut& cut, Count index);

  const Design* design_;
  int slots_;  ///< Ranges per instance: one for each dimension, then three for each cut index.
  Count count_ = 1;
  std::vector<Range> ranges_;
  std::vector<std::uint8_t> working_{1};
};

/// Names an instance by its index along every parallel cut, as the digits of one number.
class Numbering {
 public:
  explicit Numbering(const Design& design);

  /// The name of the `instance`-th of those at `depth`, and back.
  Count name(Count instance, int depth) const { return instance * below_[depth]; }
  Count instance(Count name, int depth) const { return name / below_[depth]; }
  Count instances_at(int depth) const { return below_.front() / below_[depth]; }

  /// `name` with its indices along the given fanouts set to 0.
  Count ignoring(Count name, IdSet fanouts) const;
  /// Replaces `outside` with the instances of `level` that the named inner ones lie in.
  void list_outside(std::span<const Count> names, int level, std::vector<Count>& outside) const;

 private:
  const Design& design_;
  std::vector<Count> below_;  ///< For each depth, how many instances one becomes further down.
};

}  // namespace einloom::sim

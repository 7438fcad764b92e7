#pragma once

#include <span>
#include <vector>

#include "ir/design.hpp"
#include "model/runs.hpp"
#include "model/selection.hpp"

namespace einloom::model {

/// Pins cuts to one index from each class of alike ones, for figures that are not sums: the busiest
/// instance, or the slowest step.
class PinClasses {
 public:
  void prepare(const Design& design) {
    design_ = &design;
    pins_.assign(design.cuts.size(), kFree);
    if (lengths_.size() < design.cuts.size()) lengths_.resize(design.cuts.size());
  }

  std::span<const Count> pins() const { return pins_; }
  void pin(int cut, Count index) { pins_[cut] = index; }

  /// With `cut` pinned to each class from index `from` on, calls `visit(how_many)`. Indices within
  /// `halo` of an edge are classes of their own. The pins of the cuts above it are respected.
  template <typename Visit>
  void for_each(int cut, Count from, Count halo, const Visit& visit) {
    Regularity alike;
    const Count count = find_edges(cut, alike);
    alike.margin = std::max(alike.margin, halo);
    for_each_class({from, count}, lengths_[cut], alike, [&](Count index, Count how_many) {
      pins_[cut] = index;
      visit(how_many);
    });
    pins_[cut] = kFree;
  }

 private:
  /// Leaves the cut's edges in `lengths_[cut]`, and returns how many tiles it can make.
  Count find_edges(int cut, Regularity& alike);
  void cut_lengths(int cut, std::vector<Count>& lengths);
  void lengths_above(int cut, int dimension, std::vector<Count>& lengths);

  const Design* design_ = nullptr;
  std::vector<Count> pins_;
  std::vector<std::vector<Count>> lengths_;  ///< For each cut.
  std::vector<Count> outputs_;
  std::vector<Count> filters_;
  std::vector<Count> next_;
};

}  // namespace einloom::model

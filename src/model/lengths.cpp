#include "model/lengths.hpp"

#include <algorithm>

namespace einloom::model {

// Sums here never exceed the dimension's size, so they cannot overflow.

void LengthWalk::prepare(const Design& design) {
  design_ = &design;
  first_cut_.assign(design.dimension_count(), design.cut_count());
  next_cut_.resize(design.cuts.size());
  for (int id = design.cut_count() - 1; id >= 0; --id)
    next_cut_[id] = std::exchange(first_cut_[design.cuts[id].dimension], id);
  if (classes_.size() <= design.cuts.size()) classes_.resize(design.cuts.size() + 1);
}

void LengthWalk::start(int dimension) {
  classes_.front() = {design_->size(dimension), design_->size(dimension), 1};
  class_count_ = 1;
}

/// Each class leaves at most a short tile, and the full tiles of all become one class.
inline void LengthWalk::split(const Cut& cut, Range indices) {
  const Count tile = cut.tile;
  Count full_tiles = 0;
  std::size_t kept = 0;
  for (const auto [length, leader, members] : classes()) {
    const Count full = tile == 1 ? length : length / tile;
    const Count rest = length - full * tile;
    full_tiles += members * overlap(indices, {0, full}).size();
    if (rest == 0 || !indices.contains(full)) continue;
    classes_[kept++] = {rest, std::min(cut.parallel() ? leader : leader - full * tile, tile),
                        members};
  }
  if (full_tiles > 0) classes_[kept++] = {tile, tile, full_tiles};
  class_count_ = kept;
}

Count LengthWalk::elements(int dimension, const Selection& selection) {
  const std::vector<Cut>& cuts = design_->cuts;
  const auto restarts = [&](int id) {
    return !cuts[id].parallel() && id < selection.depth && selection.starts_over(id);
  };
  if (selection.advancing != kNone && cuts[selection.advancing].dimension == dimension) return 0;
  if (selection.advancing == kNone && selection.pins.empty()) return design_->size(dimension);
  // Below the last cut that drops any range, the tiles add up to what they were cut from.
  int last = kNone;
  for (int id = first_cut_[dimension]; id < design_->cut_count(); id = next_cut_[id]) {
    if (restarts(id) || selection.pin(id) != kFree) last = id;
  }
  if (last == kNone) return design_->size(dimension);

  start(dimension);
  for (int id = first_cut_[dimension]; id <= last; id = next_cut_[id]) {
    // A loop that starts over is back at the same tile only if it has just one.
    if (restarts(id)) {
      const auto moves = [&](const Class& each) { return each.leader > cuts[id].tile; };
      class_count_ -= std::ranges::remove_if(classes(), moves).size();
      if (class_count_ == 0) return 0;
    }
    split(cuts[id], selection.pinned_range(id));
  }
  Count sum = 0;
  for (const Class& each : classes()) sum += each.length * each.members;
  return sum;
}

Count LengthWalk::visits(int dimension, const Selection& selection, IdSet together) {
  if (first_cut_[dimension] >= selection.depth) return 1;
  start(dimension);
  for (int id = first_cut_[dimension]; id < selection.depth; id = next_cut_[id]) {
    const Cut& cut = design_->cuts[id];
    Range indices = selection.pinned_range(id);
    if (!cut.parallel()) {
      if (id == selection.advancing) indices = overlap(indices, {1, kMaxCount});
      if (selection.starts_over(id)) indices = overlap(indices, {0, 1});
    } else if (has(together, cut.fanout)) {
      indices = overlap(indices, {0, 1});  // The first has work whenever any has.
    } else if (selection.as_source && has(selection.forwarding, cut.fanout)) {
      indices = indices.contains(0) ? Range{0, kMaxCount} : Range{};  // The first serves them all.
    }
    split(cut, indices);
  }
  Count sum = 0;
  for (const Class& each : classes()) sum += each.members;
  return sum;
}

}  // namespace einloom::model

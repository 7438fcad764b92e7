#include "model/lengths.hpp"

#include <algorithm>

namespace einloom::model {

// Sums here never exceed the dimension's size, so they cannot overflow.

void LengthWalk::add(Class added) {
  for (Class& known : next_) {
    if (known.length == added.length && known.leader == added.leader) {
      known.members += added.members;
      return;
    }
  }
  next_.push_back(added);
}

void LengthWalk::split(const Cut& cut, Range indices) {
  if (classes_.size() == 1 && classes_.front().length % cut.tile == 0) {
    Class& even = classes_.front();
    even.members *= overlap(indices, {0, even.length / cut.tile}).size();
    even.length = even.leader = cut.tile;
    return;
  }
  next_.clear();
  for (const Class& each : classes_) {
    const Count full = each.length / cut.tile;
    const Count rest = each.length % cut.tile;
    const Count chosen = overlap(indices, {0, full}).size();
    if (chosen > 0) add({cut.tile, cut.tile, each.members * chosen});
    if (rest > 0 && indices.contains(full)) {
      const Count leader = cut.parallel() ? each.leader : each.leader - full * cut.tile;
      add({rest, std::min(leader, cut.tile), each.members});
    }
  }
  classes_.swap(next_);
}

Count LengthWalk::elements(const Design& design, int dimension, const Selection& selection) {
  const auto restarts = [&](int id) {
    const Cut& cut = design.cuts[id];
    return cut.dimension == dimension && !cut.parallel() && id < selection.depth &&
           selection.starts_over(id);
  };
  if (selection.advancing != kNone && design.cuts[selection.advancing].dimension == dimension) {
    return 0;
  }
  // Below the last cut that drops any range, the tiles add up to what they were cut from.
  int end = selection.pins.empty() ? selection.depth : design.cut_count();
  if (selection.pins.empty() && selection.advancing == kNone) end = 0;
  while (end > 0 && !restarts(end - 1) &&
         (design.cuts[end - 1].dimension != dimension || selection.pin(end - 1) == kFree)) {
    --end;
  }
  if (end == 0) return design.size(dimension);

  start(design.size(dimension));
  for (int id = 0; id < end; ++id) {
    const Cut& cut = design.cuts[id];
    if (cut.dimension != dimension) continue;
    // A loop that starts over is back at the same tile only if it has just one.
    if (restarts(id)) {
      std::erase_if(classes_, [&](const Class& each) { return each.leader > cut.tile; });
    }
    split(cut, selection.pinned_range(id));
  }
  Count sum = 0;
  for (const Class& each : classes_) sum += each.length * each.members;
  return sum;
}

Count LengthWalk::visits(const Design& design, int dimension, const Selection& selection,
                         IdSet together) {
  start(design.size(dimension));
  for (int id = 0; id < selection.depth; ++id) {
    const Cut& cut = design.cuts[id];
    if (cut.dimension != dimension) continue;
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
  for (const Class& each : classes_) sum += each.members;
  return sum;
}

}  // namespace einloom::model

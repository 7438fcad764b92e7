#include "model/pin_classes.hpp"

#include <algorithm>

namespace einloom::model {

void PinClasses::cut_lengths(int cut, std::vector<Count>& lengths) {
  const Count tile = design_->cuts[cut].tile;
  // The first step of a cut index need not be its first tile.
  const bool known = pins_[cut] >= 0 || (pins_[cut] == kFirst && design_->cut_indices.empty());
  const Range indices = known ? Selection{.pins = pins_}.pinned_range(cut) : Range{0, kMaxCount};
  next_.clear();
  const auto add = [&](Count length) {
    if (length > 0 && std::ranges::find(next_, length) == next_.end()) next_.push_back(length);
  };
  for (const Count length : lengths) {
    if (indices.begin < length / tile) add(tile);
    if (indices.contains(length / tile)) add(length % tile);
  }
  lengths.assign(next_.begin(), next_.end());
}

void PinClasses::lengths_above(int cut, int dimension, std::vector<Count>& lengths) {
  lengths.assign(1, design_->size(dimension));
  for (int id = 0; id < cut; ++id) {
    if (design_->cuts[id].dimension == dimension) cut_lengths(id, lengths);
  }
}

Count PinClasses::find_edges(int cut, Regularity& alike) {
  const Cut& self = design_->cuts[cut];
  std::vector<Count>& lengths = lengths_[cut];
  alike = regularity(*design_, cut);
  if (self.index != kNone) {
    const CutIndex& index = design_->cut_indices[self.index];
    const int first = static_cast<int>(std::ranges::find(design_->cuts, self.index, &Cut::index) -
                                       design_->cuts.begin());
    lengths_above(first, index.output, outputs_);
    lengths_above(first, index.filter, filters_);
    lengths.clear();
    for (const Count outputs : outputs_) {
      for (const Count filters : filters_)
        lengths.push_back(index.span({0, outputs}, {0, filters}).size());
    }
    for (int id = first; id < cut; ++id) {
      if (design_->cuts[id].index == self.index) cut_lengths(id, lengths);
    }
  } else if (alike.margin > 0) {
    // Below a cut index, the range of the outputs has any length.
    alike = kIrregular;
    lengths.assign(1, self.count * self.tile);
  } else {
    lengths_above(cut, self.dimension, lengths);
  }
  Count count = 0;
  for (Count& length : lengths) {
    count = std::max(count, ceil_div(length, self.tile));
    length /= self.tile;
  }
  return count;
}

}  // namespace einloom::model

#pragma once

#include <algorithm>

#include "ir/design.hpp"

namespace einloom {

/// Null unless the nest ends in a sequence.
inline const SequenceNode* last_sequence(const Nest& nest) {
  return nest.empty() ? nullptr : std::get_if<SequenceNode>(&nest.back().kind);
}

/// The longest range of a dimension below the first `depth` cuts.
inline Count longest_range(const Design& design, int dimension, int depth) {
  Count longest = design.size(dimension);
  for (int id = depth - 1; id >= 0; --id) {
    const Cut& cut = design.cuts[id];
    if (cut.dimension != dimension) continue;
    if (design.cut_indices.empty()) return cut.tile;
    if (cut.index == kNone) {
      longest = std::min(longest, cut.tile);
    } else {
      const CutIndex& index = design.cut_indices[cut.index];
      const Count filters = longest_range(design, index.filter, depth);
      longest = std::min(longest, index.most_outputs(cut.tile, filters));
    }
  }
  return longest;
}

}  // namespace einloom

#include "model/runs.hpp"

#include <numeric>

namespace einloom::model {

Regularity regularity(const Design& design, int cut) {
  const Cut& self = design.cuts[cut];
  if (self.skips_idle) return {};
  for (int id = 0; id < std::ssize(design.cut_indices); ++id) {
    const CutIndex& index = design.cut_indices[id];
    if (!has(index.dimensions(), self.dimension)) continue;
    bool below_index = false;
    bool applies = false;
    bool output_cut_below_index = false;
    for (int other = 0; other < design.cut_count(); ++other) {
      const Cut& each = design.cuts[other];
      // Outputs that are cut between two cuts of the index lie anywhere in the outer one's tile.
      if (each.index == id && output_cut_below_index) return kIrregular;
      below_index = below_index || each.index == id;
      if (other == cut) applies = below_index;
      if (other <= cut && below_index && each.index == kNone && each.dimension == index.output) {
        output_cut_below_index = true;
      }
    }
    if (!applies) return {};
    if (self.dimension == index.filter) return kIrregular;
    // Only within a window's width of its ends does a range lose work to the box's corners.
    const Count window = design.size(index.filter) + index.stride;
    if (self.index == kNone) return {window / index.stride / self.tile + 2, 1};
    return {window / self.tile + 2, index.stride / std::gcd(index.stride, self.tile)};
  }
  return {};
}

}  // namespace einloom::model

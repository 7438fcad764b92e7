#include "model/gpu_block.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/nests.hpp"

namespace einloom::model {
namespace {

Count stated_width(const Keep& keep) { return std::max(keep.technique.vector * 8 / keep.bits, 1); }

}  // namespace

Count GpuBlock::instances(int fanout) const {
  Count product = 1;
  for (const Cut& cut : design_.cuts) product *= cut.fanout == fanout ? cut.count : 1;
  return product;
}

Count GpuBlock::producers() const {
  int most = 0;
  for (const Keep& keep : design_.keeps) most = std::max(most, keep.technique.producers);
  return most;
}

double GpuBlock::steps(int depth) const {
  double product = 1;
  for (const Cut& cut : std::span(design_.cuts).first(depth)) {
    if (!cut.parallel()) product *= static_cast<double>(cut.count);
  }
  return product;
}

double GpuBlock::tiles(const Keep& keep) const {
  int depth = keep.depth;
  const auto stays = [&](const Cut& cut) {
    return cut.parallel() || !has(design_.indexed_by[keep.tensor], cut.dimension);
  };
  while (keep.retain && depth > 0 && stays(design_.cuts[depth - 1])) --depth;
  return steps(depth);
}

double GpuBlock::tile(const Keep& keep) const {
  if (keep.level == design_.compute_level()) return 1;
  return static_cast<double>(counts_.keeps[&keep - design_.keeps.data()].tile);
}

Count GpuBlock::range(int dimension, int depth, int fanout) const {
  Count length = longest_range(design_, dimension, depth);
  for (const Cut& cut : std::span(design_.cuts).first(depth)) {
    if (cut.dimension == dimension && cut.fanout >= fanout) length *= cut.count;
  }
  return std::min(length, design_.size(dimension));
}

int GpuBlock::row_dimension(const Keep& keep) const {
  const std::vector<Term>& terms = design_.einsum().tensors[keep.tensor].terms;
  const bool plain = !terms.empty() && terms.back().coefficient == 1 &&
                     std::ranges::count(terms, terms.back().rank, &Term::rank) == 1;
  return plain ? terms.back().dimension : kNone;
}

double GpuBlock::vector(const Keep& keep) const {
  if (keep.technique.async && transposes(keep)) return 1;
  Count width = stated_width(keep);
  const int along = row_dimension(keep);
  if (along != kNone && design_.keeps[keep.parent].level == Gpu::kGlobal) {
    width = std::gcd(width, std::gcd(design_.size(along), range(along, keep.depth)));
  }
  return static_cast<double>(width);
}

bool GpuBlock::transposes(const Keep& keep) const {
  const int along = row_dimension(keep);
  if (keep.level != Gpu::kShared || along == kNone || has(design_.indexed_by.back(), along)) {
    return false;
  }
  const Keep& reader = design_.keeps[keep.child];
  const Count width = stated_width(reader);
  if (width == 1) return false;
  const Count run = range(along, reader.depth);
  return std::gcd(width, run) < std::gcd(width, static_cast<Count>(tile(reader)) / run);
}

Count GpuBlock::copying_warps(const Keep& keep) const {
  return keep.technique.producers > 0 ? keep.technique.producers : instances(Gpu::kWarps);
}

double GpuBlock::fetches(const Keep& keep) const {
  return std::ceil(tile(keep) / vector(keep) /
                   static_cast<double>(copying_warps(keep) * warp_size()));
}

bool GpuBlock::is_ragged(const Keep& keep) const {
  return std::ranges::any_of(design_.einsum().tensors[keep.tensor].terms, [&](const Term& term) {
    return design_.size(term.dimension) % range(term.dimension, keep.depth) != 0;
  });
}

}  // namespace einloom::model

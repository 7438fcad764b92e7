#include "formats/explain/least_traffic.hpp"

#include <algorithm>
#include <cmath>

#include "model/traffic.hpp"

namespace einloom::explain {
namespace {

/// For each tensor, the number of its elements that some operation touches.
std::vector<Count> tensor_sizes(const Design& design) {
  model::Traffic traffic;
  traffic.prepare(design);
  std::vector<Count> sizes;
  for (int tensor = 0; tensor <= design.einsum().output(); ++tensor) {
    sizes.push_back(traffic.largest_tile({.tensor = tensor}));
  }
  return sizes;
}

/// The most compute units that one access of a tensor's last keep can serve.
Count widest_sharing(const Design& design, const Keep& keep) {
  Count units = 1;
  for (int id = keep.level; id < design.compute_level(); ++id) {
    const Fanout* fanout = design.level(id).fanout();
    if (fanout != nullptr && (design.is_output(keep) ? fanout->reduce : fanout->multicast)) {
      units = saturating_mul(units, fanout->size);
    }
  }
  return units;
}

KeepBound keep_bound(const Design& design, const Keep& keep, Count size) {
  KeepBound bound;
  Count inward = size;
  if (keep.child >= design.first_compute_keep()) {
    const Count sharing = widest_sharing(design, keep);
    inward = std::max(size, ceil_div(design.operations, sharing));
    if (inward > size) bound.operations_per_access = sharing;
  }
  // All but the first update of an output also read it.
  const Count updates = design.is_output(keep) ? inward - size : 0;
  bound.accesses = checked_add(checked_add(inward, updates), keep.parent == kNone ? 0 : size);
  return bound;
}

/// The dimensions that an element of the tensor tells, once those in `known` are given.
IdSet told_by(const Tensor& tensor, IdSet known) {
  IdSet told = 0;
  for_each_rank(tensor, [&](std::span<const Term> rank) {
    const auto open = [&](const Term& term) { return !has(known, term.dimension); };
    if (std::ranges::count_if(rank, open) == 1) {
      told |= only(std::ranges::find_if(rank, open)->dimension);
    }
  });
  return told;
}

/// With a, b and c elements of three tensors, at most this times sqrt(a b c) operations are
/// possible.
///
/// That is Loomis and Whitney's inequality if each dimension is told by two tensors. The others,
/// such as a filter's, are taken one value at a time. If a tensor tells all of those, its elements
/// are divided among their values, and by Cauchy and Schwarz their number counts only by its root.
double operations_factor(const Design& design) {
  const std::vector<Tensor>& tensors = design.einsum().tensors;
  IdSet units = 0;
  for (int id = 0; id < design.dimension_count(); ++id) {
    if (design.size(id) == 1) units |= only(id);
  }
  IdSet filters = units;
  for (const Tensor& tensor : tensors) {
    filters |= design.indexed_by[&tensor - tensors.data()] & ~told_by(tensor, units) &
               ~design.indexed_by.back();
  }
  const IdSet a = told_by(tensors[0], filters);
  const IdSet b = told_by(tensors[1], filters);
  const IdSet c = told_by(tensors[2], filters);
  const IdSet apart = ids_below(design.dimension_count()) & ~((a & b) | (a & c) | (b & c)) & ~units;
  double values = 1;
  for (int id = 0; id < design.dimension_count(); ++id) {
    if (has(apart, id)) values *= real(design.size(id));
  }
  const bool divided = std::ranges::any_of(
      tensors, [&](const Tensor& tensor) { return (apart & ~told_by(tensor, units)) == 0; });
  return divided ? std::sqrt(values) : values;
}

/// The bits that all instances of the levels inside a memory can hold, if they have a limit.
std::optional<double> room_inside(const Design& design, const Cost& cost, int level) {
  double room = 0;
  double instances = 1;
  for (int id = 0; id < design.compute_level(); ++id) {
    const LevelCost& each = cost.levels[id];
    if (each.kind == LevelCost::Kind::kFanout) {
      instances *= real(*each.available);
    } else if (id > level && std::ranges::count(design.keeps, id, &Keep::level) > 0) {
      if (!each.available || each.needed > *each.available) return {};
      room += instances * real(*each.available) * 8;
    }
  }
  for (const Keep& keep : std::span(design.keeps).subspan(design.first_compute_keep())) {
    room += instances * keep.bits;
  }
  return room;
}

/// Hong and Kung's argument, for the bits between a memory that holds all three tensors and the
/// levels inside it. Each shared entry there costs the memory an access, for an output when it
/// leaves. Cut the run into stretches in which twice `room` enters. What a stretch works on is
/// there at its start or enters during it, which limits its operations.
double least_inward_bits(const Design& design, int level, double room) {
  double widths = 1;
  int widest = 0;
  for (int tensor = 0; tensor < 3; ++tensor) {
    int narrowest = std::numeric_limits<int>::max();
    for (const Keep& keep : design.keeps) {
      if (keep.tensor != tensor || keep.level < level) continue;
      narrowest = std::min(narrowest, keep.bits);
      widest = std::max(widest, keep.bits);
    }
    widths *= narrowest;
  }
  const double each_tensor = (3 * room + widest) / 3;  // The last element may overshoot.
  const double most = operations_factor(design) * std::sqrt(std::pow(each_tensor, 3) / widths);
  return 2 * room * (real(design.operations) / most - 1);
}

}  // namespace

LeastTraffic least_traffic(const Design& design, const Cost& cost) {
  LeastTraffic bounds;
  const std::vector<Count> sizes = tensor_sizes(design);
  const std::span keeps = std::span(design.keeps).first(design.first_compute_keep());
  for (const Keep& keep : keeps) {
    bounds.keeps.push_back(keep_bound(design, keep, sizes[keep.tensor]));
  }
  for (int level = 0; level < design.compute_level(); ++level) {
    const auto kept = std::ranges::count(keeps, level, &Keep::level);
    if (kept == 0) continue;
    MemoryBound& memory = bounds.memories.emplace_back(MemoryBound{.level = level, .room = {}});
    double outward = 0;
    for (int id = 0; id < std::ssize(keeps); ++id) {
      if (keeps[id].level != level) continue;
      const double bytes = keeps[id].bits / 8.0;
      const KeepCounts& counts = cost.tensors[id].counts;
      memory.moved += (real(counts.reads) + real(counts.writes)) * bytes;
      memory.least += real(bounds.keeps[id].accesses) * bytes;
      if (keeps[id].parent != kNone) {
        outward += real(sizes[keeps[id].tensor]) * bytes;
      }
    }
    const std::optional<double> room = room_inside(design, cost, level);
    if (kept != 3 || design.indexed_by.size() != 3 || !room) continue;
    const double least = outward + std::floor(least_inward_bits(design, level, *room) / 8);
    if (least > memory.least) memory = {level, memory.moved, least, *room / 8};
  }
  return bounds;
}

}  // namespace einloom::explain

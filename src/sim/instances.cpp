#include "sim/instances.hpp"

#include <algorithm>

namespace einloom::sim {
namespace {

constexpr Range kUncut{0, kMaxCount};

void make_set(std::vector<Count>& addresses) {
  if (!std::ranges::is_sorted(addresses)) std::ranges::sort(addresses);
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
}

/// Replaces each address by its sums with the offsets that `offsets(add)` produces.
template <typename Offsets>
void extend(std::vector<Count>& addresses, const Offsets& offsets) {
  const std::ptrdiff_t known = std::ssize(addresses);
  for (std::ptrdiff_t i = 0; i < known; ++i) {
    offsets([&](Count offset) { addresses.push_back(addresses[i] + offset); });
  }
  addresses.erase(addresses.begin(), addresses.begin() + known);
  make_set(addresses);
}

}  // namespace

Instances::Instances(const Design& design)
    : design_(&design),
      slots_(index_slot(static_cast<int>(design.cut_indices.size()))),
      ranges_(slots_, kUncut) {
  for (int id = 0; id < design.dimension_count(); ++id) ranges_[id].end = design.size(id);
  for (int id = 0; id < std::ssize(design.cut_indices); ++id) {
    ranges_[index_slot(id) + 1] = ranges_[design.cut_indices[id].output];
    ranges_[index_slot(id) + 2] = ranges_[design.cut_indices[id].filter];
  }
}

std::span<const Range> Instances::ranges(Count instance) const {
  return std::span(ranges_).subspan(instance * slots_, slots_);
}

bool Instances::is_stationary(const Keep& keep, const CutIndex& index) const {
  return keep.retain && (index.dimensions() & ~design_->indexed_by[keep.tensor]) == 0;
}

bool Instances::takes_band(Count instance, const Keep& keep) const {
  const std::span<const Range> own = ranges(instance);
  IdSet may_idle = 0;
  for (int id = 0; id < std::ssize(design_->cut_indices); ++id) {
    if (!is_stationary(keep, design_->cut_indices[id])) continue;
    if (own[index_slot(id)].empty() || own[index_slot(id) + 1].empty()) return false;
    may_idle |= design_->cut_indices[id].dimensions();
  }
  for (int id = 0; id < design_->dimension_count(); ++id) {
    if (own[id].empty() && !has(may_idle, id)) return false;
  }
  return true;
}

Range Instances::range_to_cut(std::span<const Range> ranges, const Cut& cut) const {
  for (int id = 0; cut.skips_idle && id < std::ssize(design_->cut_indices); ++id) {
    const auto [output, filter, stride] = design_->cut_indices[id];
    if (filter != cut.dimension) continue;
    if (ranges[output].empty()) return {};
    const Range held = ranges[index_slot(id)];
    const Count base = stride * ranges[output].begin;
    return overlap(ranges[filter], {held.begin - base, held.end - base});
  }
  if (cut.index == kNone) return ranges[cut.dimension];
  const Range held = ranges[index_slot(cut.index)];
  if (held != kUncut) return held;
  const auto [output, filter, stride] = design_->cut_indices[cut.index];
  if (ranges[output].empty() || ranges[filter].empty()) return {};
  return {stride * ranges[output].begin + ranges[filter].begin,
          stride * (ranges[output].end - 1) + ranges[filter].end};
}

Count Instances::tiles(const Cut& cut) const {
  Count longest = 0;
  for (Count instance = 0; instance < count_; ++instance) {
    longest = std::max(longest, range_to_cut(ranges(instance), cut).size());
  }
  return ceil_div(longest, cut.tile);
}

void Instances::take_tile(Count instance, const Cut& cut, Count index) {
  const std::span own = std::span(ranges_).subspan(instance * slots_, slots_);
  const Range whole = range_to_cut(own, cut);
  const Count begin = whole.begin + index * cut.tile;
  const bool cuts_index_again = cut.index != kNone && own[index_slot(cut.index)] != kUncut;
  own[cut.index == kNone ? cut.dimension : index_slot(cut.index)] =
      overlap(whole, {begin, begin + cut.tile});
  for (int id = 0; id < std::ssize(design_->cut_indices); ++id) {
    const auto [output, filter, stride] = design_->cut_indices[id];
    const Range held = own[index_slot(id)];
    if (held.empty() || own[filter].empty()) {
      own[output] = {};
    } else if (held != kUncut) {
      own[output] = overlap(own[output], {floor_div(held.begin - own[filter].end, stride) + 1,
                                          ceil_div(held.end - own[filter].begin, stride)});
    }
    const bool own_cut = cut.dimension == output || cut.dimension == filter;
    if (own_cut && !cuts_index_again && (held == kUncut || cut.index == id || cut.parallel())) {
      own[index_slot(id) + 1] = own[output];
      own[index_slot(id) + 2] = own[filter];
    }
  }
  working_[instance] = std::ranges::none_of(own, &Range::empty) ? 1 : 0;
}

void Instances::step(const Instances& outer, const Cut& cut, Count index) {
  count_ = outer.count_;
  ranges_ = outer.ranges_;
  working_.resize(count_);
  for (Count instance = 0; instance < count_; ++instance) take_tile(instance, cut, index);
}

void Instances::spread(const Instances& outer, const Cut& cut) {
  count_ = outer.count_ * cut.count;
  ranges_.clear();
  working_.resize(count_);
  for (Count instance = 0; instance < count_; ++instance) {
    const std::span<const Range> from = outer.ranges(instance / cut.count);
    ranges_.insert(ranges_.end(), from.begin(), from.end());
    take_tile(instance, cut, instance % cut.count);
  }
}

void Instances::tile(Count instance, const Keep& keep, const Values& values,
                     std::vector<Count>& addresses) const {
  const int tensor = keep.tensor;
  addresses.clear();
  if (!design_->cut_indices.empty() && tensor == design_->einsum().output() &&
      !has_work(instance)) {
    return;
  }
  addresses.push_back(0);
  const std::span<const Range> own = ranges(instance);
  IdSet rest = design_->indexed_by[tensor];
  for (int id = 0; id < std::ssize(design_->cut_indices); ++id) {
    const CutIndex& index = design_->cut_indices[id];
    const Range held = own[index_slot(id)];
    const Range outputs = own[is_stationary(keep, index) ? index_slot(id) + 1 : index.output];
    const Range filters = own[is_stationary(keep, index) ? index_slot(id) + 2 : index.filter];
    rest &= ~index.dimensions();
    extend(addresses, [&](const auto& add) {
      for (Count p = outputs.begin; p < outputs.end; ++p) {
        for (Count r = filters.begin; r < filters.end; ++r) {
          if (!held.contains(index.stride * p + r)) continue;
          add(p * values.stride(tensor, index.output) + r * values.stride(tensor, index.filter));
        }
      }
    });
  }
  Count offset = 0;
  for (const Term& term : design_->einsum().tensors[tensor].terms) {
    if (!has(rest, term.dimension)) continue;
    rest &= ~only(term.dimension);
    const Range range = own[term.dimension];
    const Count stride = values.stride(tensor, term.dimension);
    if (range.size() == 1) {
      offset += range.begin * stride;
      continue;
    }
    extend(addresses, [&](const auto& add) {
      for (Count value = range.begin; value < range.end; ++value) add(value * stride);
    });
  }
  for (Count& address : addresses) address += offset;
}

Numbering::Numbering(const Design& design) : design_(design), below_(design.cuts.size() + 1, 1) {
  for (int id = design.cut_count() - 1; id >= 0; --id) {
    const Cut& cut = design.cuts[id];
    below_[id] = saturating_mul(below_[id + 1], cut.parallel() ? cut.count : 1);
  }
}

Count Numbering::ignoring(Count name, IdSet fanouts) const {
  for (int id = 0; id < design_.cut_count() && fanouts != 0; ++id) {
    const Cut& cut = design_.cuts[id];
    if (cut.parallel() && has(fanouts, cut.fanout)) {
      name -= name / below_[id + 1] % cut.count * below_[id + 1];
    }
  }
  return name;
}

void Numbering::list_outside(std::span<const Count> names, int level,
                             std::vector<Count>& outside) const {
  outside.clear();
  for (const Count name : names) outside.push_back(ignoring(name, ~ids_below(level)));
  make_set(outside);
}

}  // namespace einloom::sim

#include "formats/maestro/coverage.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/design.hpp"
#include "model/index_set.hpp"

namespace einloom::maestro {
namespace {

using model::IndexSet;

constexpr Count kMaxEffort = 2'000'000;

/// The ranges of the loop dimensions, and the held tiles of Y and X.
using Ranges = std::array<Range, kDims>;
constexpr Range kUncut{0, kMaxCount};

struct Covered {
  Count performed = 0;
  IndexSet distinct;
};

IdSet with_axis(Dim dim) {
  if (!on_axis(dim)) return only(dim);
  const Axis& axis = kAxes[axis_of(dim)];
  return only(axis.input) | only(axis.output) | only(axis.filter);
}

IdSet dimensions_of(const Step& step) {
  return with_axis(step.slice.dim) | (step.partner ? with_axis(step.partner->dim) : 0);
}

/// The operations that the steps reach, along a group of dimensions that no step ties to any other.
/// Each point of the group has a number, so that coverage is a set of numbers.
class GroupCoverage {
 public:
  GroupCoverage(const Schedule& schedule, const LayerText& layer, const Shape& shape, IdSet group)
      : strides_(layer.strides), group_(group) {
    for (const Step& step : schedule.steps) {
      if ((dimensions_of(step) & group) == 0) continue;
      steps_.push_back(&step);
      holds_inputs_ = holds_inputs_ || step.slice.dim >= kLoopDims;
    }
    whole_[kY] = whole_[kX] = kUncut;
    for (int dim = 0; dim < kLoopDims; ++dim) whole_[dim] = {0, shape.extents[dim]};
    for (int dim = 0; dim < kOutY; ++dim) {
      if (has(group, dim)) place_[dim] = take_digit(shape.extents[dim]);
    }
    for (const auto& [input, output, filter] : kAxes) {
      if (!has(group, input)) continue;
      place_[filter] = take_digit(shape.extents[filter]);
      if (holds_inputs_) {
        // With the input as a digit, a tile of inputs is a run of numbers.
        place_[input] = take_digit(index(input).span(whole_[output], whole_[filter]).size());
        period_[input] = numbers_;
        place_[output] = checked_mul(place_[input], strides_[axis_of(input)]);
        place_[filter] += place_[input];
      } else {
        place_[output] = take_digit(shape.extents[output]);
      }
    }
    check_coordinate(numbers_);
  }

  /// The operations performed, and how many of those differ.
  std::pair<Count, Count> count() {
    const Covered covered = cover(0, whole_);
    return {covered.performed, sets_.size(covered.distinct)};
  }

 private:
  CutIndex index(Dim dim) const { return {.stride = strides_[axis_of(dim)]}; }

  Count take_digit(Count extent) { return std::exchange(numbers_, checked_mul(numbers_, extent)); }

  Covered leaf(const Ranges& ranges) {
    Count first = 0;
    for (int dim = 0; dim < kLoopDims; ++dim) first += place_[dim] * ranges[dim].begin;
    IndexSet set{{first, first + 1}};
    for (const Dim dim : {kN, kG, kB, kM, kK, kC, kR, kOutY, kS, kOutX}) {
      if (has(group_, dim)) set = sets_.repeat(set, ranges[dim].size(), place_[dim]);
    }
    for (const Dim input : {kY, kX}) {
      if (ranges[input] == kUncut) continue;
      const IndexSet held{{ranges[input].begin * place_[input], ranges[input].end * place_[input]}};
      set = sets_.intersect(set, sets_.repeat(held, numbers_ / period_[input], period_[input]));
    }
    return {sets_.size(set), set};
  }

  Range range_to_cut(const Ranges& ranges, Dim dim) const {
    if (ranges[dim] != kUncut) return ranges[dim];
    const Axis& axis = kAxes[axis_of(dim)];
    return index(dim).span(ranges[axis.output], ranges[axis.filter]);
  }

  static Range tile(Range whole, const Slice& slice, Count i) {
    const Count begin = whole.begin + std::min(saturating_mul(i, slice.offset), whole.size());
    return {begin, begin + std::min(slice.size, whole.end - begin)};
  }

  Covered cover_tile(std::size_t at, const Ranges& outer, Count i) {
    const Step& step = *steps_[at];
    Ranges ranges = outer;
    ranges[step.slice.dim] = tile(range_to_cut(outer, step.slice.dim), step.slice, i);
    if (step.partner && step.windowed) {
      const auto [input, output, filter] = kAxes[axis_of(step.slice.dim)];
      const Range held = tile(index(input).span(outer[output], outer[filter]), *step.partner, i);
      const Count stride = strides_[axis_of(input)];
      ranges[output] =
          overlap(outer[output], {ceil_div(held.begin - ranges[filter].begin, stride),
                                  floor_div(held.end - ranges[filter].end, stride) + 1});
    } else if (step.partner) {
      ranges[step.partner->dim] = tile(outer[step.partner->dim], *step.partner, i);
    }
    for (const auto& [input, output, filter] : kAxes) {
      if (ranges[input] == kUncut) continue;
      ranges[output] =
          overlap(ranges[output], index(input).outputs_reaching(ranges[input], ranges[filter]));
    }
    return std::ranges::any_of(ranges, &Range::empty) ? Covered{} : cover(at + 1, ranges);
  }

  Covered cover(std::size_t at, const Ranges& ranges) {
    if (at == steps_.size()) return leaf(ranges);
    const Step& step = *steps_[at];
    Count tiles = step.slice.tiles(range_to_cut(ranges, step.slice.dim).size());
    Count move = saturating_mul(step.slice.offset, place_[step.slice.dim]);
    if (step.partner && !step.windowed) {
      tiles = std::min(tiles, step.partner->tiles(ranges[step.partner->dim].size()));
      if (tiles > 2) move += step.partner->offset * place_[step.partner->dim];
    }
    // All tiles of a box but the last are translations of the first.
    const bool alike = tiles > 2 && !holds_inputs_ && !step.windowed;
    Covered all;
    for (Count i = 0; i < tiles;) {
      if (++effort_ > kMaxEffort) throw Error({}, "there are too many tiles to count them");
      const Count copies = alike && i == 0 ? tiles - 1 : 1;
      const Covered one = cover_tile(at, ranges, i);
      all.performed = checked_add(all.performed, checked_mul(one.performed, copies));
      all.distinct = sets_.unite(all.distinct, sets_.repeat(one.distinct, copies, move));
      i += copies;
    }
    return all;
  }

  std::array<Count, 2> strides_;
  IdSet group_;
  std::vector<const Step*> steps_;
  bool holds_inputs_ = false;
  Ranges whole_{};
  Sizes place_{};   ///< What one step along a dimension adds to a point's number.
  Sizes period_{};  ///< For Y and X, the place of the next digit.
  Count numbers_ = 1;
  Count effort_ = 0;
  model::IndexSets sets_;
};

std::string cause(const Step& step) {
  const Slice& slice = step.slice;
  const std::string map = step.written.text();
  if (step.partner && (slice.whole() || slice.size == slice.offset || !step.windowed)) {
    const std::string pair =
        formatted("{} and {} advance together", map, step.partner_written.text());
    if (step.windowed)
      return pair + ", but the units' inputs do not match the outputs given to them";
    return pair + (slice.size == 0 || step.partner->size == 0
                       ? ", so no unit holds a whole window; pair Y with R, or X with S"
                       : ", along a diagonal; put a Cluster between them");
  }
  if (step.written.directive->dim == slice.dim) {
    return formatted("the tiles of {} {}; make the offset equal the size", map,
                     slice.size > slice.offset ? "overlap" : "leave gaps");
  }
  return formatted("each tile of {} holds the windows of {} outputs; make that the offset", map,
                   slice.size);
}

/// What goes wrong, or nothing if the irregular steps happen to cancel out.
std::vector<std::string> count_faults(const Schedule& schedule, const LayerText& layer,
                                      const Shape& shape) {
  Count operations = 1;
  Count performed = 1;
  Count distinct = 1;
  IdSet done = 0;
  for (int dim = 0; dim < kLoopDims; ++dim) {
    operations = checked_mul(operations, shape.extents[dim]);
    if (has(done, dim)) continue;
    IdSet group = with_axis(static_cast<Dim>(dim));
    for (IdSet before = 0; before != group;) {
      before = group;
      for (const Step& step : schedule.steps) {
        if ((dimensions_of(step) & group) != 0) group |= dimensions_of(step);
      }
    }
    done |= group;
    const auto [its_performed, its_distinct] = GroupCoverage(schedule, layer, shape, group).count();
    performed = checked_mul(performed, its_performed);
    distinct = checked_mul(distinct, its_distinct);
  }
  std::vector<std::string> faults;
  if (distinct < operations) {
    faults.push_back(formatted("omits {} of the {} operations", operations - distinct, operations));
  }
  if (performed > distinct) {
    faults.push_back(formatted("repeats {} operations", performed - distinct));
  }
  return faults;
}

}  // namespace

void check_coverage(const Schedule& schedule, const LayerText& layer, const Shape& shape) {
  const auto culprit = std::ranges::find(schedule.steps, false, &Step::partitions);
  if (culprit == schedule.steps.end()) return;
  const Source& source = culprit->written.directive->source;
  std::vector<std::string> faults;
  try {
    faults = count_faults(schedule, layer, shape);
  } catch (const Error& error) {
    throw Error(source, "the dataflow omits or repeats operations ({}): {}", error.what(),
                cause(*culprit));
  }
  if (faults.empty()) {
    throw Error(source, "a later directive makes up for this one, which a loop nest cannot do: {}",
                cause(*culprit));
  }
  throw Error(source, "the dataflow {}: {}", fmt::join(faults, " and "), cause(*culprit));
}

}  // namespace einloom::maestro

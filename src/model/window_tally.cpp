#include "model/window_tally.hpp"

#include <algorithm>

#include "ir/nests.hpp"
#include "model/runs.hpp"

namespace einloom::model {
namespace {

constexpr Range kAll{0, kMaxCount};

Count coefficient_of(const Factor& factor, int dimension) {
  return std::ranges::find(factor.summands, dimension, &Factor::Summand::dimension)->coefficient;
}

}  // namespace

Count halo(const Design& design, const Factor& factor, const Cut& cut) {
  if (factor.index != kNone) {
    const CutIndex& index = design.cut_indices[factor.index];
    if (cut.dimension == index.filter) return cut.count;
    return 2 * (design.size(index.filter) + index.stride) / cut.tile + 2;
  }
  Count reach = 0;
  for (const auto& [dimension, coefficient] :
       std::span(factor.summands).first(factor.summand_count)) {
    if (dimension != cut.dimension) reach += coefficient * (design.size(dimension) - 1);
  }
  return reach == 0 ? 0 : reach / coefficient_of(factor, cut.dimension) / cut.tile + 2;
}

Count WindowTally::steps(const Design& design, const Factor& factor, const Selection& selection) {
  Count sum = 0;
  walk_.walk(design, factor, selection, [&](Count steps, std::span<const Block>) { sum += steps; });
  return sum;
}

Count WindowTally::largest_tile(const Design& design, const Factor& factor,
                                const Selection& selection) {
  selection_ = &selection;
  if (factor.index == kNone) {
    Cell first{.has_work = true};
    for (int slot = 0; slot < factor.summand_count; ++slot) {
      first.ranges[slot].end =
          longest_range(design, factor.summands[slot].dimension, selection.depth);
    }
    sets_.clear();
    return sets_.size(tile_of(factor, first));
  }
  Count largest = 0;
  const auto measure = [&](Count /*steps*/, std::span<const Block> blocks) {
    sets_.clear();
    for (const Block& block : blocks)
      largest = std::max(largest, sets_.size(tile_of(factor, block.now)));
  };
  walk_.walk(design, factor, selection, std::cref(measure));
  return largest;
}

Tally WindowTally::tally(const Design& design, const Factor& factor, const Selection& selection) {
  selection_ = &selection;
  sum_ = {};
  find_axes(design, factor, selection);
  const bool siblings_matter = forwards_ || std::ranges::any_of(axes_, &Axis::shares);
  const auto add = [&](Count steps, std::span<const Block> blocks) {
    sets_.clear();
    // The other two sums never exceed that of the whole tiles, which is checked here.
    sum_.alone = checked_add(sum_.alone, checked_mul(steps, load_members(factor, blocks)));
    if (!siblings_matter) return;
    if (selection.as_source) supplied_ = first_held();
    sum_over_groups(0, steps);
  };
  walk_.walk(design, factor, selection, std::cref(add));
  if (!siblings_matter) sum_.shared = sum_.spared = sum_.alone;
  return sum_;
}

IndexSet WindowTally::union_of_tiles(const Design& design, const Factor& factor,
                                     const Selection& selection) {
  selection_ = &selection;
  find_axes(design, factor, selection);
  IndexSet all;
  const auto add = [&](Count /*steps*/, std::span<const Block> blocks) {
    load_members(factor, blocks);
    all = sets_.unite(all, gather(&Member::tile));
  };
  walk_.walk(design, factor, selection, std::cref(add));
  return all;
}

double WindowTally::untouched_share(const Design& design, const Factor& factor,
                                    Selection selection) {
  sets_.clear();
  IndexSet untouched = union_of_tiles(design, factor, selection);
  const auto all = static_cast<double>(sets_.size(untouched));
  earlier_pins_.assign(selection.pins.begin(), selection.pins.end());
  selection.pins = earlier_pins_;
  // Outputs slide one way, and a loop passes over none of them for more than a stride.
  for (int cut = selection.depth - 1; cut >= 0; --cut) {
    if (design.cuts[cut].parallel() || !has(factor.dimensions, design.cuts[cut].dimension))
      continue;
    selection.depth = cut + 1;
    Count& pin = earlier_pins_[cut];
    for (const Count stop = std::max<Count>(pin - factor.stride, 0);
         pin > stop && !untouched.empty();) {
      --pin;
      untouched = sets_.subtract(untouched, union_of_tiles(design, factor, selection));
    }
  }
  return all == 0 ? 0 : static_cast<double>(sets_.size(untouched)) / all;
}

void WindowTally::find_axes(const Design& design, const Factor& factor,
                            const Selection& selection) {
  axes_.clear();
  forwards_ = false;
  for (int id = 0; id < selection.depth; ++id) {
    const Cut& cut = design.cuts[id];
    if (!cut.parallel() || !has(factor.dimensions, cut.dimension)) continue;
    Axis axis{.step = coefficient_of(factor, cut.dimension) * cut.tile,
              .shares = has(selection.sharing, cut.fanout),
              .forwards = has(selection.forwarding, cut.fanout) && selection.advancing != kNone,
              .pinned = selection.pinned_range(id),
              .view = selection.pinned_range(id)};
    if (cut.index != kNone) axis.step /= factor.stride;
    if (axis.forwards) axis.halo = halo(design, factor, cut);
    if (selection.as_source && (axis.shares || axis.forwards)) axis.view = kAll;
    forwards_ = forwards_ || axis.forwards;
    axes_.push_back(axis);
  }
  if (edges_.size() < axes_.size()) edges_.resize(axes_.size());
}

IndexSet WindowTally::tile_of(const Factor& factor, const Cell& cell) {
  if (factor.index != kNone) return band_of(factor, cell);
  if (!cell.has_work) return {};
  Count first = 0;
  for (int slot = 0; slot < factor.summand_count; ++slot) {
    first += factor.summands[slot].coefficient * cell.ranges[slot].begin;
  }
  IndexSet tile{{first, first + 1}};
  for (int slot = 0; slot < factor.summand_count; ++slot) {
    tile = sets_.repeat(tile, cell.ranges[slot].size(), factor.summands[slot].coefficient);
  }
  return tile;
}

IndexSet WindowTally::band_of(const Factor& factor, const Cell& cell) {
  const Count per_output = factor.summands[Cell::kOutput].coefficient;
  const Count per_filter = factor.summands[Cell::kFilter].coefficient;
  const bool stationary =
      selection_->retains && cell.index_is_cut && per_output != 0 && per_filter != 0;
  if (!(stationary ? cell.holds : cell.has_work)) return {};
  const Range output = cell.ranges[stationary ? Cell::kHeldOutput : Cell::kOutput];
  const Range filter = cell.ranges[stationary ? Cell::kHeldFilter : Cell::kFilter];
  const Count first = per_output * output.begin + per_filter * filter.begin;
  const IndexSet box = sets_.repeat(sets_.repeat({{first, first + 1}}, filter.size(), per_filter),
                                    output.size(), per_output);
  if (!cell.index_is_cut || per_filter == 0) return box;
  const Range index = cell.ranges[Cell::kIndex];
  if (per_output != 0) return sets_.intersect(box, {index});
  // The filter positions that take some output into the tile of the index.
  const Count last = factor.stride * (output.end - 1);
  return sets_.intersect(
      box, sets_.repeat({{index.begin - last, index.end - last}}, output.size(), factor.stride));
}

/// Returns the term of one step, with each instance counted on its own.
Count WindowTally::load_members(const Factor& factor, std::span<const Block> blocks) {
  members_.clear();
  boxes_.resize(blocks.size() * axes_.size());
  Count sum = 0;
  for (const Block& block : blocks) {
    const IndexSet tile = tile_of(factor, block.now);
    if (tile.empty()) continue;
    const std::span indices =
        std::span(boxes_).subspan(members_.size() * axes_.size(), axes_.size());
    walk_.instances(block, indices);
    Member& member = members_.emplace_back();
    member.tile = tile;
    if (selection_->advancing != kNone) {
      member.held = tile_of(factor, block.before);
      member.fresh = sets_.subtract(member.tile, member.held);
    }
    Count instances = 1;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      instances *= overlap(indices[axis], axes_[axis].pinned).size();
    }
    sum += instances * (sets_.size(member.tile) - sets_.size(member.fresh));
  }
  return sum;
}

std::span<const Range> WindowTally::box(std::size_t member) const {
  return std::span(boxes_).subspan(member * axes_.size(), axes_.size());
}

/// The union of one of the members' sets over the instances in view.
IndexSet WindowTally::gather(IndexSet Member::*which) {
  // Like a binary counter, so that many members are united in a balanced tree.
  std::size_t levels = 0;
  std::size_t gathered = 0;
  for (std::size_t member = 0; member < members_.size(); ++member) {
    IndexSet set = members_[member].*which;
    const std::span<const Range> indices = box(member);
    for (std::size_t axis = axes_.size(); axis-- > 0 && !set.empty();) {
      const Range seen = overlap(indices[axis], axes_[axis].view);
      const Count skipped = seen.begin - indices[axis].begin;
      if (seen.empty()) set = {};
      if (skipped != 0 && !set.empty()) set = sets_.shift(set, skipped * axes_[axis].step);
      set = sets_.repeat(set, seen.size(), axes_[axis].step);
    }
    if (set.empty()) continue;
    for (std::size_t carry = gathered++; carry % 2 == 1; carry /= 2) {
      set = sets_.unite(partial_[--levels], set);
    }
    partial_[levels++] = set;
  }
  IndexSet all;
  while (levels > 0) all = sets_.unite(partial_[--levels], all);
  return all;
}

/// Lists the members' first and last indices along an axis, in order.
void WindowTally::list_edges(std::size_t axis) {
  std::vector<Count>& edges = edges_[axis];
  edges.clear();
  for (std::size_t member = 0; member < members_.size(); ++member) {
    edges.push_back(box(member)[axis].begin);
    edges.push_back(box(member)[axis].end - 1);
  }
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
}

/// Brings into view, in turn, one of each class of groups of instances that share entries.
void WindowTally::sum_over_groups(std::size_t axis, Count how_many) {
  if (axis == axes_.size()) return measure_group(how_many);
  Axis& self = axes_[axis];
  if (self.shares) return sum_over_groups(axis + 1, how_many);
  list_edges(axis);
  const Range view = self.view;
  const Range indices = overlap(view, {0, edges_[axis].back() + 1});
  if (selection_->as_source) edges_[axis].push_back(self.pinned.begin);
  for_each_run(indices, edges_[axis], self.halo, [&](Range run) {
    self.view = {run.begin, run.begin + 1};
    sum_over_groups(axis + 1, how_many * run.size());
  });
  self.view = view;
}

void WindowTally::measure_group(Count how_many) {
  const auto size = [&](const IndexSet& set) {
    return sets_.size(selection_->as_source ? sets_.intersect(set, supplied_) : set);
  };
  const Count all = size(gather(&Member::tile));
  if (all == 0) return;
  const Count fresh = selection_->advancing == kNone ? 0 : size(gather(&Member::fresh));
  sum_.shared += how_many * (all - fresh);
  sum_.spared += how_many * (all - (forwards_ ? size(unforwardable(0)) : fresh));
}

/// What some instance in view needs, and none that can forward to it has held.
IndexSet WindowTally::unforwardable(std::size_t axis) {
  if (axis == axes_.size()) {
    const IndexSet needed = gather(&Member::tile);
    saved_views_.clear();
    for (Axis& each : axes_) {
      saved_views_.push_back(each.view);
      if (each.forwards) each.view = kAll;
    }
    const IndexSet held = gather(&Member::held);
    for (std::size_t i = 0; i < axes_.size(); ++i) axes_[i].view = saved_views_[i];
    return sets_.subtract(needed, held);
  }
  Axis& self = axes_[axis];
  if (!self.shares || self.forwards) return unforwardable(axis + 1);
  list_edges(axis);
  const Range view = self.view;
  IndexSet all;
  for_each_run({0, edges_[axis].back() + 1}, edges_[axis], 0, [&](Range run) {
    self.view = {run.begin, run.begin + 1};
    all = sets_.unite(all, sets_.repeat(unforwardable(axis + 1), run.size(), self.step));
  });
  self.view = view;
  return all;
}

IndexSet WindowTally::first_held() {
  for (Axis& axis : axes_) axis.view = axis.pinned;
  IndexSet first = gather(&Member::held);
  // Take away what earlier instances held: those that first differ at each axis in turn.
  for (std::size_t i = axes_.size(); i-- > 0;) {
    Axis& axis = axes_[i];
    if (!axis.shares && !axis.forwards) continue;
    axis.view = {0, axis.pinned.begin};
    first = sets_.subtract(first, gather(&Member::held));
    axis.view = kAll;
  }
  return first;
}

}  // namespace einloom::model

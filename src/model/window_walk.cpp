#include "model/window_walk.hpp"

#include <algorithm>

#include "model/runs.hpp"

namespace einloom::model {
namespace {

/// Only cut indices come near these: filter positions and corners are classes of their own there.
constexpr Count kMaxEffort = 200'000'000;
constexpr std::size_t kMaxBlocks = std::size_t{1} << 21;

[[noreturn]] void throw_too_irregular() {
  throw Error({},
              "the loops over a window make too many distinct cases to count; where a loop cuts "
              "an index, use a narrower filter tile or fewer instances");
}

}  // namespace

std::span<const StepClass> WindowWalk::walk(const Design& design, const Factor& factor,
                                            const Selection& selection) {
  design_ = &design;
  factor_ = &factor;
  selection_ = &selection;
  effort_ = 0;
  runs_.clear();
  blocks_.resize(1);
  Block& whole = blocks_.front();
  for (int slot = 0; slot < factor.summand_count; ++slot) {
    whole.now.ranges[slot] = {0, design.size(factor.summands[slot].dimension)};
  }
  whole.now.has_work = true;
  whole.now.index_is_cut = false;
  whole.before = whole.now;
  whole.runs = kNone;
  classes_.assign(1, {1, 0, 1});

  for (cut_ = 0; cut_ < selection.depth; ++cut_) {
    const Cut& cut = design.cuts[cut_];
    if (!has(factor.dimensions, cut.dimension)) continue;
    tile_ = cut.tile;
    slot_ = 0;
    while (factor.summands[slot_].dimension != cut.dimension) ++slot_;
    if (cut.index != kNone) slot_ = Cell::kIndex;
    next_classes_.clear();
    next_blocks_.clear();
    for (const StepClass& steps : classes_) {
      if (cut.parallel()) {
        cross_parallel(steps);
      } else if (selection.starts_over(cut_)) {
        start_over(steps);
      } else {
        cross_loop(steps);
      }
    }
    classes_.swap(next_classes_);
    blocks_.swap(next_blocks_);
  }
  return classes_;
}

void WindowWalk::instances(const Block& block, std::span<Range> indices) const {
  std::size_t slot = indices.size();
  for (int run = block.runs; run != kNone; run = runs_[run].outer) {
    indices[--slot] = runs_[run].indices;
  }
}

Range WindowWalk::range_to_cut(const Cell& cell) const {
  if (!cell.has_work) return {};
  if (factor_->index == kNone || slot_ != Cell::kIndex || cell.index_is_cut) {
    return cell.ranges[slot_];
  }
  return design_->cut_indices[factor_->index].span(cell.ranges[Cell::kOutput],
                                                   cell.ranges[Cell::kFilter]);
}

void WindowWalk::descend(Cell& cell, Count index) {
  if (!cell.has_work) return;
  const Range whole = range_to_cut(cell);
  const Count begin = whole.begin + index * tile_;
  cell.ranges[slot_] = {begin, std::min(begin + tile_, whole.end)};
  cell.has_work = begin < whole.end;
  if (factor_->index == kNone) return;

  if (++effort_ > kMaxEffort) throw_too_irregular();
  cell.index_is_cut = cell.index_is_cut || slot_ == Cell::kIndex;
  if (!cell.has_work || !cell.index_is_cut) return;
  Range& output = cell.ranges[Cell::kOutput];
  output = overlap(output, design_->cut_indices[factor_->index].outputs_reaching(
                               cell.ranges[Cell::kIndex], cell.ranges[Cell::kFilter]));
  cell.has_work = !output.empty();
}

Count WindowWalk::tile_count(const StepClass& steps, Cell Block::*when) const {
  Count longest = 0;
  for (const Block& block : blocks(steps)) {
    longest = std::max(longest, range_to_cut(block.*when).size());
  }
  return ceil_div(longest, tile_);
}

/// The index nearest `from`, on the way to `stop`, at which any instance has work; or `stop`.
Count WindowWalk::seek_work(const StepClass& steps, Cell Block::*when, Count from, Count stop) {
  if (factor_->index == kNone) return from;  // Every tile of a box has work.
  for (Count index = from; index != stop; index += from < stop ? 1 : -1) {
    for (const Block& block : blocks(steps)) {
      Cell cell = block.*when;
      descend(cell, index);
      if (cell.has_work) return index;
    }
  }
  return stop;
}

void WindowWalk::cross_parallel(const StepClass& steps) {
  const Regularity alike = regularity(*design_, cut_);
  const Count margin = alike.period == 1 ? alike.margin : kIrregular.margin;
  const std::size_t first = next_blocks_.size();
  for (const Block& block : blocks(steps)) {
    const Count now = range_to_cut(block.now).size();
    const Count before = range_to_cut(block.before).size();
    const std::array edges{now / tile_, before / tile_};
    const Range indices{0, ceil_div(factor_->index == kNone ? now : std::max(now, before), tile_)};
    for_each_run(indices, edges, margin, [&](Range run) {
      if (next_blocks_.size() > kMaxBlocks) throw_too_irregular();
      Block& inner = next_blocks_.emplace_back(block);
      descend(inner.now, run.begin);
      descend(inner.before, run.begin);
      inner.runs = static_cast<int>(runs_.size());
      runs_.push_back({run, block.runs});
    });
  }
  close_class(steps.steps, first);
}

void WindowWalk::cross_loop(const StepClass& steps) {
  const bool advancing = cut_ == selection_->advancing;
  Range indices{advancing ? 1 : 0, tile_count(steps, &Block::now)};
  if (selection_->pin(cut_) == kFirst) {
    const Count first = seek_work(steps, &Block::now, 0, indices.end);
    indices = overlap(indices, {first, first + 1});
  } else {
    indices = overlap(indices, selection_->pinned_range(cut_));
  }
  edges_.clear();
  for (const Block& block : blocks(steps)) {
    const Count edge = range_to_cut(block.now).size() / tile_;
    if (std::ranges::find(edges_, edge) == edges_.end()) edges_.push_back(edge);
  }
  for_each_class(indices, edges_, regularity(*design_, cut_), [&](Count index, Count how_many) {
    const Count before = advancing ? seek_work(steps, &Block::before, index - 1, -1) : index;
    if (before >= 0) emit_step(steps, index, before, how_many);
  });
}

void WindowWalk::start_over(const StepClass& steps) {
  const Count first = seek_work(steps, &Block::now, 0, kMaxCount);
  const Count pin = selection_->pin(cut_);
  if (pin >= 0 && pin != first) return;
  const Count last = seek_work(steps, &Block::before, tile_count(steps, &Block::before) - 1, -1);
  emit_step(steps, first, last, 1);
}

void WindowWalk::emit_step(const StepClass& steps, Count now, Count before, Count how_many) {
  const std::size_t first = next_blocks_.size();
  if (first > kMaxBlocks) throw_too_irregular();
  bool any_work = false;
  for (const Block& block : blocks(steps)) {
    Block& inner = next_blocks_.emplace_back(block);
    descend(inner.now, now);
    descend(inner.before, before);
    any_work = any_work || inner.now.has_work;
    // One that worked only before can still set where the loops below ended, but not in a box.
    if (!inner.now.has_work && (factor_->index == kNone || !inner.before.has_work)) {
      next_blocks_.pop_back();
    }
  }
  if (any_work) {
    close_class(steps.steps * how_many, first);
  } else {
    next_blocks_.resize(first);
  }
}

/// Merging alike classes keeps their number linear in the depth of the nest.
void WindowWalk::close_class(Count steps, std::size_t first_block) {
  const StepClass added{steps, static_cast<int>(first_block),
                        static_cast<int>(next_blocks_.size() - first_block)};
  if (factor_->index == kNone) {
    for (StepClass& known : next_classes_) {
      if (!alike(known, added)) continue;
      known.steps += steps;
      next_blocks_.resize(first_block);
      return;
    }
  }
  next_classes_.push_back(added);
}

bool WindowWalk::alike(const StepClass& a, const StepClass& b) const {
  if (a.block_count != b.block_count) return false;
  for (int i = 0; i < a.block_count; ++i) {
    const Block& x = next_blocks_[a.first_block + i];
    const Block& y = next_blocks_[b.first_block + i];
    if (x.before.has_work != y.before.has_work) return false;
    for (int slot = 0; slot < factor_->summand_count; ++slot) {
      const auto shape = [slot](const Block& block) {
        const Range now = block.now.ranges[slot];
        const Range before = block.before.has_work ? block.before.ranges[slot] : now;
        return std::array{now.size(), before.size(), before.begin - now.begin};
      };
      if (shape(x) != shape(y)) return false;
    }
    for (int p = x.runs, q = y.runs; p != q; p = runs_[p].outer, q = runs_[q].outer) {
      if (runs_[p].indices != runs_[q].indices) return false;
    }
  }
  return true;
}

}  // namespace einloom::model

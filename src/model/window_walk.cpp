#include "model/window_walk.hpp"

#include <algorithm>

#include "model/runs.hpp"

namespace einloom::model {
namespace {

// Only cut indices come near these: filter positions and corners are classes of their own there.
constexpr Count kMaxEffort = 1'000'000'000;
constexpr std::size_t kMaxBlocks = std::size_t{1} << 21;
constexpr std::size_t kBlocksWorthFlushing = 1024;

[[noreturn]] void throw_too_irregular() {
  throw Error(
      {},
      "too many distinct cases to count: where a loop cuts an index they grow with the "
      "filter's size and the instances along it; cut the filter first, or use fewer instances");
}

}  // namespace

void WindowWalk::walk(const Design& design, const Factor& factor, const Selection& selection,
                      const Visit& visit) {
  design_ = &design;
  factor_ = &factor;
  selection_ = &selection;
  visit_ = &visit;
  effort_ = 0;
  runs_.clear();
  if (std::ssize(stages_) <= selection.depth) stages_.resize(selection.depth + 1);
  Stage* stage = stages_.data();
  for (int id = 0; id < selection.depth; ++id) {
    const Cut& cut = design.cuts[id];
    if (!has(factor.dimensions, cut.dimension)) continue;
    (++stage)->cut = id;
    stage->tile = cut.tile;
    stage->slot = 0;
    while (factor.summands[stage->slot].dimension != cut.dimension) ++stage->slot;
    if (cut.index != kNone) stage->slot = Cell::kIndex;
    stage->classes.clear();
    stage->blocks.clear();
  }
  last_stage_ = stage;

  Cell whole{.has_work = true, .holds = true};
  for (int slot = 0; slot < factor.summand_count; ++slot) {
    whole.ranges[slot] = {0, design.size(factor.summands[slot].dimension)};
  }
  stages_.front().blocks.assign(1, {whole, whole});
  stages_.front().classes.assign(1, {1, 0, 1});
  flush(stages_.front());
}

/// Takes a stage's classes through all the cuts below it.
void WindowWalk::flush(Stage& stage) {
  const auto blocks_of = [&](const StepClass& each) {
    return Blocks(stage.blocks).subspan(each.first_block, each.block_count);
  };
  if (&stage == last_stage_) {
    for (const StepClass& each : stage.classes) (*visit_)(each.steps, blocks_of(each));
  } else {
    Stage& next = *(&stage + 1);
    next.first_run = runs_.size();
    for (const StepClass& each : stage.classes) {
      if (design_->cuts[next.cut].parallel()) {
        cross_parallel(next, each.steps, blocks_of(each));
      } else if (selection_->starts_over(next.cut)) {
        start_over(next, each.steps, blocks_of(each));
      } else {
        cross_loop(next, each.steps, blocks_of(each));
      }
    }
    flush(next);
  }
  stage.classes.clear();
  stage.blocks.clear();
  runs_.resize(stage.first_run);
}

void WindowWalk::instances(const Block& block, std::span<Range> indices) const {
  std::size_t slot = indices.size();
  for (int run = block.runs; run != kNone; run = runs_[run].outer) {
    indices[--slot] = runs_[run].indices;
  }
}

Range WindowWalk::range_to_cut(const Stage& stage, const Cell& cell) const {
  if (cell.holds && cell.index_is_cut && stage.slot == Cell::kIndex)
    return cell.ranges[Cell::kIndex];
  if (!cell.has_work) return {};
  if (factor_->index == kNone) return cell.ranges[stage.slot];
  const CutIndex& index = design_->cut_indices[factor_->index];
  if (design_->cuts[stage.cut].skips_idle) {
    return overlap(
        cell.ranges[Cell::kFilter],
        index.filters_reaching(cell.ranges[Cell::kIndex], cell.ranges[Cell::kOutput].begin));
  }
  if (stage.slot != Cell::kIndex) return cell.ranges[stage.slot];
  return index.span(cell.ranges[Cell::kOutput], cell.ranges[Cell::kFilter]);
}

void WindowWalk::descend(const Stage& stage, Cell& cell, Count index) {
  const Range whole = range_to_cut(stage, cell);
  const Count begin = whole.begin + index * stage.tile;
  cell.ranges[stage.slot] = {begin, std::min(begin + stage.tile, whole.end)};
  cell.has_work = cell.has_work && begin < whole.end;
  if (factor_->index == kNone) return;

  if (++effort_ > kMaxEffort) throw_too_irregular();
  const bool cuts_index = stage.slot == Cell::kIndex;
  const bool moves_held =
      !cell.index_is_cut || (!cuts_index && design_->cuts[stage.cut].parallel());
  cell.index_is_cut = cell.index_is_cut || cuts_index;
  cell.holds = cell.holds && (!cuts_index || begin < whole.end);
  Range& output = cell.ranges[Cell::kOutput];
  if (cell.has_work && cell.index_is_cut) {
    output = overlap(output, design_->cut_indices[factor_->index].outputs_reaching(
                                 cell.ranges[Cell::kIndex], cell.ranges[Cell::kFilter]));
    cell.has_work = !output.empty();
  }
  if (!moves_held) return;
  cell.holds = cell.has_work;
  cell.ranges[Cell::kHeldOutput] = output;
  cell.ranges[Cell::kHeldFilter] = cell.ranges[Cell::kFilter];
}

Count WindowWalk::tile_count(const Stage& stage, Blocks blocks, Cell Block::*when) const {
  Count longest = 0;
  for (const Block& block : blocks)
    longest = std::max(longest, range_to_cut(stage, block.*when).size());
  return ceil_div(longest, stage.tile);
}

/// The index nearest `from`, on the way to `stop`, at which any instance has work; or `stop`.
Count WindowWalk::seek_work(const Stage& stage, Blocks blocks, Cell Block::*when, Count from,
                            Count stop) {
  if (factor_->index == kNone) return from;  // Every tile of a box has work.
  for (Count index = from; index != stop; index += from < stop ? 1 : -1) {
    for (const Block& block : blocks) {
      Cell cell = block.*when;
      descend(stage, cell, index);
      if (cell.has_work) return index;
    }
  }
  return stop;
}

void WindowWalk::cross_parallel(Stage& stage, Count steps, Blocks blocks) {
  const Regularity alike = regularity(*design_, stage.cut);
  const Count margin = alike.period == 1 ? alike.margin : kIrregular.margin;
  const std::size_t first = stage.blocks.size();
  for (const Block& block : blocks) {
    const Count now = range_to_cut(stage, block.now).size();
    const Count before = range_to_cut(stage, block.before).size();
    const std::array edges{now / stage.tile, before / stage.tile};
    const Range indices{
        0, ceil_div(factor_->index == kNone ? now : std::max(now, before), stage.tile)};
    for_each_run(indices, edges, margin, [&](Range run) {
      if (stage.blocks.size() > kMaxBlocks) throw_too_irregular();
      Block& inner = stage.blocks.emplace_back(block);
      descend(stage, inner.now, run.begin);
      descend(stage, inner.before, run.begin);
      inner.runs = static_cast<int>(runs_.size());
      runs_.push_back({run, block.runs});
    });
  }
  close_class(stage, steps, first);
}

void WindowWalk::cross_loop(Stage& stage, Count steps, Blocks blocks) {
  const bool advancing = stage.cut == selection_->advancing;
  Range indices{advancing ? 1 : 0, tile_count(stage, blocks, &Block::now)};
  if (selection_->pin(stage.cut) == kFirst) {
    const Count first = seek_work(stage, blocks, &Block::now, 0, indices.end);
    indices = overlap(indices, {first, first + 1});
  } else {
    indices = overlap(indices, selection_->pinned_range(stage.cut));
  }
  std::vector<Count>& edges = stage.edges;
  edges.clear();
  for (const Block& block : blocks) {
    const Count edge = range_to_cut(stage, block.now).size() / stage.tile;
    if (std::ranges::find(edges, edge) == edges.end()) edges.push_back(edge);
  }
  for_each_class(indices, edges, regularity(*design_, stage.cut), [&](Count index, Count how_many) {
    if (advancing && seek_work(stage, blocks, &Block::now, index, index + 1) != index) return;
    const Count before =
        advancing ? seek_work(stage, blocks, &Block::before, index - 1, -1) : index;
    if (before >= 0) emit_step(stage, steps * how_many, blocks, index, before);
  });
}

void WindowWalk::start_over(Stage& stage, Count steps, Blocks blocks) {
  const Count first = seek_work(stage, blocks, &Block::now, 0, kMaxCount);
  const Count pin = selection_->pin(stage.cut);
  if (pin >= 0 && pin != first) return;
  const Count end = tile_count(stage, blocks, &Block::before);
  emit_step(stage, steps, blocks, first, seek_work(stage, blocks, &Block::before, end - 1, -1));
}

void WindowWalk::emit_step(Stage& stage, Count steps, Blocks blocks, Count now, Count before) {
  const std::size_t first = stage.blocks.size();
  if (first > kMaxBlocks) throw_too_irregular();
  bool any_work = false;
  for (const Block& block : blocks) {
    Block& inner = stage.blocks.emplace_back(block);
    descend(stage, inner.now, now);
    descend(stage, inner.before, before);
    any_work = any_work || inner.now.has_work;
    // Outside a box, an idle one may hold inputs, or may set where the loops below last ended.
    const bool matters = factor_->index != kNone &&
                         (inner.before.has_work || (inner.now.holds && selection_->retains));
    if (!inner.now.has_work && !matters) stage.blocks.pop_back();
  }
  if (any_work) {
    close_class(stage, steps, first);
  } else {
    stage.blocks.resize(first);
  }
}

/// Merging a box's alike classes keeps their number linear in the depth of the nest. Those of a cut
/// index are not merged, so they go on in batches.
void WindowWalk::close_class(Stage& stage, Count steps, std::size_t first_block) {
  const StepClass added{steps, first_block, stage.blocks.size() - first_block};
  if (factor_->index != kNone) {
    stage.classes.push_back(added);
    if (stage.blocks.size() >= kBlocksWorthFlushing) flush(stage);
    return;
  }
  for (StepClass& known : stage.classes) {
    if (!alike(stage, known, added)) continue;
    known.steps += steps;
    stage.blocks.resize(first_block);
    return;
  }
  stage.classes.push_back(added);
}

bool WindowWalk::alike(const Stage& stage, const StepClass& a, const StepClass& b) const {
  if (a.block_count != b.block_count) return false;
  for (std::size_t i = 0; i < a.block_count; ++i) {
    const Block& x = stage.blocks[a.first_block + i];
    const Block& y = stage.blocks[b.first_block + i];
    if (x.before.has_work != y.before.has_work) return false;
    for (int slot = 0; slot < factor_->summand_count; ++slot) {
      const Range now_x = x.now.ranges[slot];
      const Range now_y = y.now.ranges[slot];
      if (now_x.size() != now_y.size()) return false;
      const Count moved = now_y.begin - now_x.begin;
      const Range before = x.before.ranges[slot];
      if (x.before.has_work &&
          Range{before.begin + moved, before.end + moved} != y.before.ranges[slot]) {
        return false;
      }
    }
    for (int p = x.runs, q = y.runs; p != q; p = runs_[p].outer, q = runs_[q].outer) {
      if (runs_[p].indices != runs_[q].indices) return false;
    }
  }
  return true;
}

}  // namespace einloom::model

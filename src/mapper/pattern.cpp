#include "mapper/pattern.hpp"

#include "ir/names.hpp"
#include "mapper/plan.hpp"

namespace einloom::mapper {
namespace {

/// Whether a node could stand in the gap at `cursor`, given the keeps and parallels around it.
bool fits_gap(const Problem& problem, int cursor, const Step& node) {
  for (int id = 0; id < std::ssize(problem.pattern); ++id) {
    const auto& [gap, step, tile, cuts] = problem.pattern[id];
    if (gap || step.kind == Step::Kind::kFor || (!step.is_keep() && !cuts)) continue;
    const bool ordered = step.is_keep() != node.is_keep() || (step.is_keep() && step.id == node.id);
    if (ordered && (id < cursor) != (step.level > node.level)) return false;
  }
  return true;
}

/// The least tile that the nodes below `cursor` leave a dimension.
Count least_below(const Problem& problem, int cursor, int dimension) {
  Count least = 1;
  for (const auto& [gap, step, tile, cuts] : std::span(problem.pattern).first(cursor)) {
    if (cuts && step.id == dimension) least = std::max(least, tile.least + 1);
  }
  return least;
}

Count most_at(const Problem& problem, int cursor, int dimension) {
  return std::min(problem.demanded(cursor + 1, dimension).most, problem.sizes[dimension]);
}

void bind_loop(Problem& problem, int cursor) {
  Given& given = problem.pattern[cursor];
  const int id = given.step.id;
  const Count range = most_at(problem, cursor, id);
  given.cuts = given.tile.least < range;
  given.tile = {std::min(given.tile.least, range),
                std::min(given.tile.most, given.cuts ? range - 1 : range)};
  problem.add_goals(id, given.tile);
  const bool fixed = given.tile.least == given.tile.most;
  if (problem.options.exact_tiles && fixed && problem.sizes[id] % given.tile.least != 0) {
    problem.contradictory = true;
  }
}

void bind_keep(Problem& problem, int cursor) {
  const Step& keep = problem.pattern[cursor].step;
  Rules& rules = problem.rules[keep.level];
  const Layout& layout = problem.layouts[keep.id];
  rules.must_keep |= only(keep.id);
  Shape tile = {};
  for (const int id : Ids(layout.plain | layout.windowed)) {
    tile[id] = problem.demanded(cursor, id).least;
    if (tile[id] != most_at(problem, cursor, id)) return;
  }
  rules.room -= problem.space(keep) * layout.footprint(tile);
  rules.reserved |= only(keep.id);
}

/// The instances over which the pattern lets a fanout spread a dimension.
Bounds counts_left(const Problem& problem, const Step& parallel) {
  Count most = 1;
  for (int cursor = 0; cursor < std::ssize(problem.pattern); ++cursor) {
    const auto& [gap, step, tile, cuts] = problem.pattern[cursor];
    const Count range = most_at(problem, cursor, parallel.id);
    if (gap && fits_gap(problem, cursor, parallel)) {
      most = std::max(most, ceil_div(range, least_below(problem, cursor, parallel.id)));
    } else if (!gap && step == parallel) {
      const Count least = ceil_div(problem.demanded(cursor + 1, parallel.id).least, tile.most);
      return {std::max<Count>(least, cuts ? 2 : 1), ceil_div(range, tile.least)};
    }
  }
  return {1, most};
}

void narrow_level(Problem& problem, int level) {
  Rules& rules = problem.rules[level];
  if (problem.level(level).fanout() != nullptr) {
    for (const int id : Ids(problem.dimensions)) {
      const Bounds left = counts_left(problem, {Step::Kind::kParallel, id, level});
      Bounds& counts = rules.extents[id];
      counts = {std::max(counts.least, left.least), std::min(counts.most, left.most)};
      if (counts.most == 1) rules.may_spread &= ~only(id);
    }
    return;
  }
  for (const int tensor : Ids(rules.may_keep)) {
    const Step keep{Step::Kind::kKeep, tensor, level};
    int places = 0;
    for (int cursor = 0; cursor < std::ssize(problem.pattern); ++cursor) {
      const auto& [gap, step, tile, cuts] = problem.pattern[cursor];
      const bool given = !gap && step.is_keep() && step.id == tensor && step.level == level;
      places += given || (gap && fits_gap(problem, cursor, keep)) ? 1 : 0;
    }
    if (places == 0) rules.may_keep &= ~only(tensor);
  }
}

}  // namespace

std::vector<Given> read_pattern(const Mapping& mapping, const Problem& problem) {
  std::vector<Given> pattern;
  for (int i = 0; i <= std::ssize(mapping.nest); ++i) {
    const bool last = i == std::ssize(mapping.nest);
    if (std::ranges::count(mapping.gaps, i) > 0 || (last && mapping.gaps.empty())) {
      pattern.push_back({.gap = true});
    }
    if (last) break;
    const Node& node = mapping.nest[i];
    if (const auto* keep = std::get_if<KeepNode>(&node.kind)) {
      for (const Name& name : keep->tensors) {
        pattern.push_back(
            {.step = {Step::Kind::kKeep, tensor_id(problem.workload.einsums.front(), name),
                      memory_id(problem.architecture, keep->memory), 1, keep}});
      }
      continue;
    }
    const auto* loop = std::get_if<LoopNode>(&node.kind);
    if (loop == nullptr || loop->filter) {
      throw Error(node.source, "a search completes only nests of keeps and loops over dimensions");
    }
    Step step{.id = dimension_id(problem.workload, loop->dimension)};
    if (loop->across) {
      step.kind = Step::Kind::kParallel;
      step.level = fanout_id(problem.architecture, *loop->across);
      if (std::ranges::count(pattern, step, &Given::step) > 0) {
        throw Error(node.source, "a search takes one parallel of a dimension across each fanout");
      }
    }
    pattern.push_back(
        {.step = step, .tile = loop->open_tile.value_or(Bounds{loop->tile, loop->tile})});
  }
  return pattern;
}

void bind_pattern(Problem& problem) {
  std::vector<Given>& pattern = problem.pattern;
  const auto both_gaps = [](const Given& a, const Given& b) { return a.gap && b.gap; };
  pattern.erase(std::unique(pattern.begin(), pattern.end(), both_gaps), pattern.end());
  std::ranges::reverse(pattern);
  if (!problem.has_pattern()) return;
  for (int cursor = static_cast<int>(pattern.size()) - 1; cursor >= 0; --cursor) {
    if (pattern[cursor].gap) continue;
    pattern[cursor].step.is_keep() ? bind_keep(problem, cursor) : bind_loop(problem, cursor);
  }
  for (int level = 0; level < problem.level_count(); ++level) narrow_level(problem, level);
}

Draft bare_pattern(const Problem& problem) {
  Draft draft;
  for (const Given& given : problem.pattern) {
    if (given.gap) continue;
    draft.insert(draft.begin(), given.step)->tile = given.tile.most;
  }
  return draft;
}

Draft plainest_draft(const Problem& problem) {
  Draft draft = bare_pattern(problem);
  for (const int id : Ids(problem.dimensions)) draft.push_back({Step::Kind::kFor, id, kNone, 1});
  for (int level = 0; level < problem.level_count(); ++level) {
    for (const int tensor : Ids(problem.rules[level].must_keep)) {
      const Step keep = keep_step(problem, tensor, level);
      if (keep.given == nullptr) draft.push_back(keep);
    }
  }
  return draft;
}

Shape longest_reach(const Problem& problem, const Step& keep) {
  const std::vector<Given>& pattern = problem.pattern;
  // Only above its own node, or else above the last gap, is it sure which loops there are.
  int cursor = static_cast<int>(pattern.size());
  while (cursor > 0 && !pattern[cursor - 1].gap && pattern[cursor - 1].step != keep) --cursor;
  const IdSet foreign = problem.layouts[keep.id].foreign;
  const auto ends_run = [&](const Given& given) {
    return given.cuts && given.step.kind == Step::Kind::kFor && !has(foreign, given.step.id);
  };
  while (cursor < std::ssize(pattern) && !ends_run(pattern[cursor])) ++cursor;
  Shape reach = problem.sizes;
  for (const Given& given : std::span(pattern).subspan(cursor)) {
    if (given.step.kind != Step::Kind::kFor) continue;
    reach[given.step.id] = std::min(reach[given.step.id], given.tile.most);
  }
  // Instances may share what they take in at different tiles.
  for (const Given& given : std::span(pattern).subspan(cursor)) {
    if (given.step.kind == Step::Kind::kParallel)
      reach[given.step.id] = problem.sizes[given.step.id];
  }
  return reach;
}

}  // namespace einloom::mapper

#include "mapper/changes.hpp"

#include "mapper/room.hpp"

namespace einloom::mapper {
namespace {

/// Whether a loop would cost the same on either side of the node at `at`.
bool commutes(const Step& loop, const Draft& draft, int at) {
  const Step& other = draft[at];
  if (loop.is_keep() || other.is_keep() || loop.id == other.id) return false;
  if (loop.kind == Step::Kind::kParallel || other.kind == Step::Kind::kParallel) return true;
  return std::none_of(draft.begin() + at, draft.end(), std::mem_fn(&Step::is_keep));
}

void add_moves(const Problem& problem, const Draft& draft, std::vector<Change>& changes) {
  const auto is_for = [](const Step& step) { return step.kind == Step::Kind::kFor; };
  for (int from = 0; from < std::ssize(draft); ++from) {
    for (int to = 0; to < std::ssize(draft); ++to) {
      if (to == from || to == from - 1 || commutes(draft[from], draft, to)) continue;
      const auto passed = std::span(draft).subspan(std::min(from, to), std::abs(to - from) + 1);
      if (problem.options.by_level && !std::ranges::all_of(passed, is_for)) continue;
      // The order of keeps only breaks ties between their requests.
      if (!problem.timed && std::ranges::all_of(passed, &Step::is_keep)) continue;
      changes.push_back({Change::Kind::kMove, from, to});
    }
  }
}

void add_replacements(const Problem& problem, int at, const Step& loop, Count range,
                      std::vector<Change>& changes) {
  const auto add = [&](const Step& step) {
    if (step.tile > 0 && step != loop) changes.push_back({Change::Kind::kReplace, at, 0, step});
  };
  const Count count = ceil_div(range, loop.tile);
  std::array tiles{loop.tile - 1, loop.tile + 1, ceil_div(range, count), ceil_div(range, count + 1),
                   ceil_div(range, std::max<Count>(count - 1, 1))};
  std::ranges::sort(tiles);
  std::for_each(tiles.begin(), std::unique(tiles.begin(), tiles.end()), [&](Count tile) {
    add({loop.kind, loop.id, loop.level, tile});
  });
  if (problem.timed) {
    for (const Count tile : {loop.tile / 2, 2 * loop.tile})
      add({loop.kind, loop.id, loop.level, tile});
  }
  add({Step::Kind::kFor, loop.id, kNone, loop.tile});
  for (int level = 0; level < problem.level_count(); ++level) {
    if (has(problem.rules[level].may_spread, loop.id)) {
      add({Step::Kind::kParallel, loop.id, level, loop.tile});
    }
  }
}

void add_insertions(const Problem& problem, const Draft& draft, int at, const Shape& ranges,
                    std::vector<Change>& changes) {
  const auto add = [&](const Step& step) {
    if (at == 0 || !commutes(step, draft, at - 1))
      changes.push_back({Change::Kind::kInsert, at, 0, step});
  };
  for (const int id : Ids(problem.dimensions)) {
    if (ranges[id] == 1) continue;
    const auto half = ceil_div<Count>(ranges[id], 2);
    add({Step::Kind::kFor, id, kNone, half});
    if (ranges[id] - 1 > half) add({Step::Kind::kFor, id, kNone, ranges[id] - 1});
    for (int level = 0; level < problem.level_count(); ++level) {
      if (has(problem.rules[level].may_spread, id)) add({Step::Kind::kParallel, id, level, half});
    }
  }
  for (int level = 0; level < problem.level_count(); ++level) {
    const Rules& rules = problem.rules[level];
    for (const int tensor : Ids(rules.may_keep & ~rules.must_keep)) {
      add({Step::Kind::kKeep, tensor, level});
    }
  }
}

}  // namespace

void list_changes(const Problem& problem, const Draft& draft, std::vector<Change>& changes) {
  changes.clear();
  add_moves(problem, draft, changes);
  for (int at = 0; at < std::ssize(draft); ++at) {
    if (!draft[at].is_keep()) continue;
    for (const int stages : problem.depths(draft[at])) {
      Step keep = draft[at];
      keep.stages = stages;
      if (stages != problem.stages(draft[at]))
        changes.push_back({Change::Kind::kReplace, at, 0, keep});
    }
  }
  // Level by level, tiles must stay nested and keeps together.
  if (problem.options.by_level) return;
  Shape ranges = problem.sizes;
  for (int at = 0; at < std::ssize(draft); ++at) {
    const Step& step = draft[at];
    add_insertions(problem, draft, at, ranges, changes);
    if (!step.is_keep() || !has(problem.rules[step.level].must_keep, step.id)) {
      changes.push_back({Change::Kind::kErase, at});
    }
    if (step.is_keep()) continue;
    add_replacements(problem, at, step, ranges[step.id], changes);
    ranges[step.id] = std::min(step.tile, ranges[step.id]);
  }
  add_insertions(problem, draft, static_cast<int>(draft.size()), ranges, changes);
}

void make_change(const Change& change, Draft& draft) {
  const Step step = change.kind == Change::Kind::kMove ? draft[change.at] : change.step;
  if (change.kind != Change::Kind::kInsert) draft.erase(draft.begin() + change.at);
  if (change.kind == Change::Kind::kErase) return;
  draft.insert(draft.begin() + (change.kind == Change::Kind::kMove ? change.to : change.at), step);
}

bool tidy(const Problem& problem, Draft& draft) {
  Shape ranges = problem.sizes;
  Room room;
  std::array<Count, kMaxLevels> instances;
  for (int id = 0; id < problem.level_count(); ++id) {
    const Fanout* fanout = problem.level(id).fanout();
    room[id] = problem.rules[id].room;
    instances[id] = fanout != nullptr ? fanout->size : 0;
  }
  std::array<int, kMaxTensors> last_level = {};
  int innermost_kept = 0;
  int innermost_spread = 0;
  auto kept = draft.begin();
  for (const Step& step : draft) {
    if (step.is_keep()) {
      room[step.level] -= problem.space(step) * problem.layouts[step.id].footprint(ranges);
      if (room[step.level] < 0 || step.level < innermost_spread ||
          std::exchange(last_level[step.id], step.level) >= step.level) {
        return false;
      }
      innermost_kept = std::max(innermost_kept, step.level);
    } else {
      const Count range = ranges[step.id];
      if (step.tile >= range) continue;
      if (problem.options.exact_tiles && range % step.tile != 0) return false;
      ranges[step.id] = step.tile;
      if (step.kind == Step::Kind::kParallel) {
        instances[step.level] /= ceil_div(range, step.tile);
        if (instances[step.level] == 0 || step.level < innermost_kept) return false;
        innermost_spread = std::max(innermost_spread, step.level);
      }
    }
    *kept++ = step;
  }
  draft.erase(kept, draft.end());
  for (const int id : Ids(problem.dimensions)) {
    if (ranges[id] > 1) draft.push_back({Step::Kind::kFor, id, kNone, 1});
  }
  return true;
}

}  // namespace einloom::mapper

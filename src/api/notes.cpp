#include "api/notes.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "ir/constraints.hpp"
#include "ir/pipeline.hpp"

namespace einloom {
namespace {

std::string unused_latency(const Level& level) {
  return formatted(
      "the latency of '{}' changes nothing: it delays only whole tiles, on their way "
      "to or from a memory further in; give that memory or its keeps 'stages'",
      level.name.text);
}

void note_timing(const Design& design, std::vector<std::string>& notes) {
  if (design.architecture->gpu) return;
  for (int id = 0; id < design.compute_level(); ++id) {
    const auto passes = [&](const Keep& keep) {
      return keep.parent != kNone && is_on_the_way(design, keep, id);
    };
    const auto waits = [&](const Keep& keep) { return keep.stages > 0 && passes(keep); };
    if (design.level(id).latency == 0 || std::ranges::any_of(design.keeps, waits)) continue;
    notes.push_back(unused_latency(design.level(id)));
  }
  for (const Keep& keep : design.keeps) {
    if (keep.stages > 1 && keep.parent == kNone && design.sequences.empty()) {
      notes.push_back(
          formatted("nothing fills the first keep of '{}', so its stages in '{}' only take space",
                    design.einsum().tensors[keep.tensor].name, design.level(keep.level).name.text));
    }
    if (!keep.barrier || (keep.stages == 2 && keep.parent != kNone)) continue;
    notes.push_back(formatted("a barrier swaps two buffers, so {} in '{}'",
                              keep.stages > 2 ? "further stages only take space"
                                              : "without 'stages: 2' it changes nothing",
                              design.level(keep.level).name.text));
  }
}

}  // namespace

void note_unused(const Design& design, std::vector<std::string>& notes) {
  note_timing(design, notes);
  for (const Error& departure : departures(design)) {
    notes.push_back(formatted("{}; that binds only a search", departure.what()));
  }
}

void note_unused(const Architecture& architecture, std::vector<std::string>& notes) {
  if (architecture.gpu) return;
  for (const Level& level : architecture.levels | std::views::reverse) {
    if (level.latency > 0) notes.push_back(unused_latency(level));
    if (level.memory() != nullptr && !level.memory()->stages.empty()) return;
  }
}

void drop_repeats(std::vector<std::string>& notes) {
  std::set<std::string> seen;
  std::erase_if(notes, [&](const std::string& note) { return !seen.insert(note).second; });
}

}  // namespace einloom

#include "api/notes.hpp"

#include <algorithm>
#include <set>

#include "ir/names.hpp"

namespace einloom {
namespace {

void note_timing(const Design& design, std::vector<std::string>& notes) {
  const std::vector<Level>& levels = design.architecture->levels;
  const bool latency =
      std::ranges::any_of(levels, [](const Level& level) { return level.latency > 0; });
  const bool barrier = std::ranges::any_of(design.keeps, &Keep::barrier);
  // Without a limit on any port, transfers take no time however they are staged.
  const bool stages_matter =
      std::ranges::any_of(design.keeps, [](const Keep& keep) { return keep.stages > 0; }) &&
      std::ranges::any_of(levels, [](const Level& level) { return level.bandwidth.limited(); });
  if (latency || barrier || stages_matter) {
    notes.emplace_back(
        "cycles assume that transfers overlap fully with compute: stages count toward buffer "
        "space, but stages, latency and barriers are not timed");
  }
}

void note_constraints(const Design& design, int id, std::vector<std::string>& notes) {
  const Level& level = design.level(id);
  const auto note = [&](const Name& name, std::string_view key) {
    notes.push_back(located(
        name.source, formatted("the mapping departs from '{}' of '{}', which binds only a search",
                               key, level.name.text)));
  };
  if (const Memory* memory = level.memory()) {
    const auto check = [&](const std::vector<Name>& names, bool must_hold) {
      for (const Name& name : names) {
        const std::optional<int> tensor = find_tensor(design.einsum(), name.text);
        const auto holds = [&](const Keep& keep) {
          return keep.level == id && keep.tensor == tensor;
        };
        if (tensor && std::ranges::any_of(design.keeps, holds) != must_hold) {
          note(name, must_hold ? "keep" : "bypass");
        }
      }
    };
    check(memory->keep, true);
    check(memory->bypass, false);
    return;
  }
  const Fanout& fanout = *level.fanout();
  for (const Cut& cut : design.cuts) {
    if (cut.fanout != id) continue;
    const std::string& dimension = design.workload->dimensions[cut.dimension].name;
    if (fanout.dims && std::ranges::count(*fanout.dims, dimension, &Name::text) == 0) {
      note(level.name, "dims");
    }
    for (const Name& name : fanout.shares) {
      const std::optional<int> tensor = find_tensor(design.einsum(), name.text);
      if (tensor && has(design.indexed_by[*tensor], cut.dimension)) note(name, "shares");
    }
  }
}

}  // namespace

void note_unused(const Design& design, std::vector<std::string>& notes) {
  note_timing(design, notes);
  for (int id = 0; id < design.compute_level(); ++id) note_constraints(design, id, notes);
}

void drop_repeats(std::vector<std::string>& notes) {
  std::set<std::string> seen;
  std::erase_if(notes, [&](const std::string& note) { return !seen.insert(note).second; });
}

}  // namespace einloom

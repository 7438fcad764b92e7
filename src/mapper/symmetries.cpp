#include "mapper/symmetries.hpp"

#include <numeric>

namespace einloom::mapper {
namespace {

/// Whether the problem stays the same when its dimensions trade places.
bool is_symmetry(const Problem& problem, const Swap& swap) {
  const auto image = [&](IdSet set) {
    IdSet result = 0;
    for (const int id : Ids(set)) result |= only(swap[id]);
    return result;
  };
  for (const int id : Ids(problem.dimensions)) {
    const int other = swap[id];
    const auto treats_alike = [&](const Rules& rules) {
      return has(rules.may_spread, id) == has(rules.may_spread, other) &&
             rules.extents[id] == rules.extents[other] && rules.trips[id] == rules.trips[other] &&
             rules.rank[id] == rules.rank[other];
    };
    if (problem.sizes[id] != problem.sizes[other]) return false;
    if (!std::ranges::all_of(problem.rules, treats_alike)) return false;
  }
  return std::ranges::all_of(problem.layouts, [&](const Layout& layout) {
    const auto has_image = [&](const Window& window) {
      return std::ranges::any_of(layout.windows, [&](const Window& other) {
        return std::ranges::equal(window.parts, other.parts, [&](auto part, auto twin) {
          return swap[part.dimension] == twin.dimension && part.gap == twin.gap;
        });
      });
    };
    return image(layout.plain) == layout.plain && std::ranges::all_of(layout.windows, has_image);
  });
}

}  // namespace

std::vector<Swap> find_symmetries(const Problem& problem) {
  Swap identity;
  std::iota(identity.begin(), identity.end(), 0);
  std::vector<Swap> swaps;
  for (const int first : Ids(problem.dimensions)) {
    for (const int second : Ids(problem.dimensions & ids_below(first))) {
      Swap& swap = swaps.emplace_back(identity);
      std::swap(swap[first], swap[second]);
    }
  }
  for (const Layout& layout : problem.layouts) {
    for (std::size_t i = 1; i < layout.windows.size(); ++i) {
      const auto& first = layout.windows[i - 1].parts;
      const auto& second = layout.windows[i].parts;
      if (first.size() != second.size()) continue;
      Swap& swap = swaps.emplace_back(identity);
      for (std::size_t part = 0; part < first.size(); ++part) {
        std::swap(swap[first[part].dimension], swap[second[part].dimension]);
      }
    }
  }
  std::erase_if(swaps, [&](const Swap& swap) { return !is_symmetry(problem, swap); });
  return swaps;
}

}  // namespace einloom::mapper

#pragma once

#include <array>
#include <vector>

#include "formats/timeloop/hierarchy.hpp"
#include "formats/timeloop/tables.hpp"
#include "ir/design.hpp"

namespace einloom::timeloop {

/// A fanout is named for what its spatial directive targets, and for its axis: `GLB_X`, `GLB_Y`.
/// That is all that writing a mapping back needs to know.
inline constexpr std::array<std::string_view, 2> kAxisSuffixes{"_X", "_Y"};

/// One of Timeloop's storage levels with the mesh below it, by the ids of einloom's levels.
struct Tier {
  Name name;
  int memory = kNone;
  std::array<int, 2> fanouts{kNone, kNone};  ///< Along X and Y. An axis of size 1 has none.

  bool fans_out() const { return fanouts[0] != kNone || fanouts[1] != kNone; }
};

/// The architecture, with what is needed to place directives on it.
struct Machine {
  Architecture architecture;
  std::vector<Tier> tiers;  ///< Outermost first.
  /// What its attributes ask of a search, and no search here can do.
  std::vector<Error> unmet;

  Memory& memory(const Tier& tier) {
    return std::get<Memory>(architecture.levels[tier.memory].kind);
  }
  Fanout& fanout(int level) { return std::get<Fanout>(architecture.levels[level].kind); }
  Count size(const Tier& tier, int axis) const {
    return tier.fanouts[axis] == kNone ? 1 : architecture.levels[tier.fanouts[axis]].fanout()->size;
  }
};

/// Turns words and blocks into bytes, and prices them from the attributes, the ERT or an estimate.
Machine build_machine(const Hierarchy& hierarchy, const Tables& tables, Scopes& scopes,
                      Notes& notes);

}  // namespace einloom::timeloop

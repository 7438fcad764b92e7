#pragma once

#include <array>
#include <vector>

#include "mapper/problem.hpp"

namespace einloom::mapper {

/// Energy, then the cycles that each limited port is busy, summed over its instances. Ports past
/// the last meter are left to the model.
struct Meters {
  static constexpr int kCount = 8;
  std::array<double, kCount> values = {};

  double& energy() { return values[0]; }
  double energy() const { return values[0]; }
  void add(const Meters& other, double times = 1) {
    for (int i = 0; i < kCount; ++i) values[i] += other.values[i] * times;
  }
};

/// One way to count a keep's entries, with the price of each.
struct View {
  IdSet sharing = 0;     ///< Fanouts along which an element counts once.
  IdSet forwarding = 0;  ///< Fanouts along which a sibling can supply it.
  Meters price = {};
  /// For counts that are only lower bounds. No price is negative, as one can be where more partial
  /// sums of this keep mean fewer refills of the next.
  Meters safe_price = {};
};

/// A keep that a search has to place, or the compute unit's.
struct Slot {
  Step step;
  int parent_level = 0;
  IdSet child = 0;   ///< The slot that must stand below it, if any.
  double space = 0;  ///< Bits for each element of its tile.
  bool retains = false;
  /// From the least sharing to the most. The last is what the parent supplies.
  std::vector<View> views = {};
  Meters safe_offset = {};
  /// Each dimension's tiles that a partial nest's loops force it to meet, in fractions of a full
  /// one.
  std::array<double, kMaxDimensions> forced_visits = {};
  double weight = 1;  ///< Of an element that the parent supplies, in a floor.
  int buffers = 0;    ///< 0 streams.
  double latency = 0;
  /// The time of the parent's ports for an element that comes in or, of an output, goes out.
  Meters transfer = {};
  Meters refill = {};
};

struct Placement {
  std::array<std::uint8_t, kMaxLevels> tensors = {};  ///< Those that each level keeps.
  /// The depth of each keep that has a choice of them, as the digits of one number.
  std::uint32_t depths = 0;
};

/// The keep of a tensor in a memory, with the user's node if there is one.
Step keep_step(const Problem& problem, int tensor, int level);

/// The cost of any nest with one placement, as a sum of prices times counts.
struct Plan {
  Plan(const Problem& problem, const Placement& placement);

  bool is_timed() const { return lanes != 0 || waits; }

  /// The compute unit's, then the memories' from the inside out.
  std::vector<Slot> slots;
  IdSet in_memories = 0;  ///< Slots, as are the next.
  std::array<IdSet, kMaxLevels> in_level = {};
  std::array<IdSet, kMaxDimensions> foreign_to = {};  ///< Those that a dimension does not index.
  IdSet outermost = 0;                                ///< Those whose parent is a first keep.
  IdSet lanes = 0;                                    ///< Those whose stages are timed.
  IdSet waiting = 0;  ///< Those of them whose every tile meets a latency.
  Meters fixed;
  Meters exposed;      ///< The part of it that fills a single buffer above the branch,
  bool waits = false;  ///< if there is any.
  Meters floor_price;  ///< The least that a unit of the outermost slots' floor costs.
  std::array<int, Meters::kCount> meter_levels = {};
  int meter_count = 1;
};

}  // namespace einloom::mapper

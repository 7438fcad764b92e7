#pragma once

#include <span>
#include <vector>

#include "ir/counts.hpp"
#include "ir/design.hpp"
#include "sim/instances.hpp"

namespace einloom::sim {

/// Records each access as it happens. Instances are given by their names.
class Meters {
 public:
  Meters(const Design& design, const Numbering& numbering);

  void read(int keep, Count instance);
  void write(int keep, Count instance);
  void enter(int keep) { ++counts_.keeps[keep].entries; }
  void hold(int keep, Count elements);
  void add_cycles(Count cycles) { counts_.compute_cycles += cycles; }

  enum class Direction { kInward, kOutward };
  /// One element crosses the fanouts between a keep's parent and the given instances of the keep.
  void carry(int keep, std::span<const Count> instances, Direction direction);

  Counts finish();

 private:
  struct Port {
    Bits read = 0;
    Bits written = 0;
  };

  Port& port(int level, Count instance);
  std::span<const Count> distinct_outside(std::span<const Count> instances, int level);

  const Design& design_;
  const Numbering& numbering_;
  Counts counts_;
  std::vector<std::vector<Port>> ports_;  ///< For each level with a bandwidth, by name.
  std::vector<Count> distinct_;
};

}  // namespace einloom::sim

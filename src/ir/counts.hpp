#pragma once

#include <vector>

#include "ir/count.hpp"

namespace einloom {

/// Elements, summed over instances. `tile` is the largest of any one instance.
struct KeepCounts {
  Count reads = 0;
  Count writes = 0;
  Count entries = 0;  ///< For a tensor's first keep, its size.
  Count tile = 0;
  bool operator==(const KeepCounts&) const = default;
};

/// What passes a level's port. Each figure is that of the instance for which it is largest.
struct PortLoad {
  Bits read = 0;
  Bits written = 0;
  Bits both = 0;

  void include_instance(Bits its_read, Bits its_written) {
    if (its_read > read) read = its_read;
    if (its_written > written) written = its_written;
    if (its_read + its_written > both) both = its_read + its_written;
  }
  bool operator==(const PortLoad&) const = default;
};

struct LevelCounts {
  PortLoad port;       ///< Zero unless the level has a bandwidth.
  Bits delivered = 0;  ///< Zero unless the level is a fanout with an energy.
  bool operator==(const LevelCounts&) const = default;
};

/// What the model and the simulator each find for a Design, before any price is put on it.
struct Counts {
  Count compute_cycles = 0;
  std::vector<KeepCounts> keeps;    ///< For the keeps in memories.
  std::vector<LevelCounts> levels;  ///< For the memories and fanouts.
  bool operator==(const Counts&) const = default;
};

}  // namespace einloom

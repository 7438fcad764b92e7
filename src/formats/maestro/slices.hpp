#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/maestro/layer_types.hpp"
#include "formats/maestro/syntax.hpp"

namespace einloom::maestro {

/// A map in the coordinates of operations: tile i is [i * offset, i * offset + size) of the current
/// range. Only for input-stationary maps is `dim` Y or X.
struct Slice {
  Dim dim = kN;
  Count size = 0;  ///< 0 for a tile that holds no whole window.
  Count offset = 1;
  Count extent = 1;  ///< Of the longest range that it cuts.

  Count tiles(Count of) const { return size >= of ? 1 : ceil_div(of - size, offset) + 1; }
  bool whole() const { return size >= extent; }
};

/// A directive with its numbers, for messages.
struct Written {
  const Directive* directive = nullptr;
  Count size = 0;
  Count offset = 0;

  std::string text() const;
};

/// A map, or two spatial maps that advance together.
struct Step {
  int level = 0;
  bool spatial = false;
  Slice slice;
  /// The other map of a pair. If `windowed`, `slice` cuts a filter and this is its input's map as
  /// written, which leaves each unit the outputs whose windows it holds.
  std::optional<Slice> partner;
  bool windowed = false;
  /// Whether its tiles are certain to cover each operation once.
  bool partitions = true;
  Written written;
  Written partner_written;
};

struct Schedule {
  /// Outermost first. Maps that leave every range whole are not among them.
  std::vector<Step> steps;
  std::vector<Count> cluster_sizes;
};

/// Evaluates a dataflow's numbers for a layer, and turns maps on Y and X into maps on operations.
Schedule schedule_of(const Dataflow& dataflow, const LayerText& layer, const Shape& shape,
                     std::vector<std::string>& notes);

}  // namespace einloom::maestro

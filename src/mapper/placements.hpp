#pragma once

#include <atomic>
#include <vector>

#include "mapper/archive.hpp"
#include "mapper/floors.hpp"
#include "mapper/plan.hpp"

namespace einloom::mapper {

struct BoundedPlacement {
  Placement placement = {};
  Point bound;  ///< On every nest that has it.
};

/// The instances that these fanouts can give to these dimensions.
double most_instances(const Problem& problem, IdSet fanouts, IdSet dimensions);

/// If so, only those are listed in which each memory keeps as many tensors as fit, or as few as it
/// may.
bool has_too_many_placements(const Problem& problem);

/// Each choice of the tensors that each memory keeps, if the constraints allow it and its smallest
/// tiles fit. Throws Error if even the narrowed list is too long. After a `stop`, most have a bound
/// of 0.
std::vector<BoundedPlacement> list_placements(const Problem& problem, Floors& floors,
                                              const std::atomic<bool>& stop);

}  // namespace einloom::mapper

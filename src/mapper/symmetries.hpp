#pragma once

#include "mapper/problem.hpp"

namespace einloom::mapper {

/// For each dimension, the one that takes its place.
using Swap = std::array<int, kMaxDimensions>;

/// The swaps of two dimensions, or of two of a tensor's windows, that leave the problem the same.
std::vector<Swap> find_symmetries(const Problem& problem);

}  // namespace einloom::mapper

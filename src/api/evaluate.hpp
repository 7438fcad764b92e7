#pragma once

#include "ir/network.hpp"

namespace einloom {

/// Costs each layer in closed form. What is wrong with a layer's mapping becomes that layer's
/// error.
Result evaluate(const Network& network);

inline constexpr Count kDefaultSimulationLimit = 50'000'000;

/// Costs each layer by executing it. Before any work, throws Error if the layers together have more
/// than `max_operations`, or one of them would take too much memory.
Result simulate(const Network& network, Count max_operations = kDefaultSimulationLimit);

}  // namespace einloom

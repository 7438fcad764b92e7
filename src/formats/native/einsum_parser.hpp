#pragma once

#include <vector>

#include "ir/error.hpp"
#include "ir/mapping.hpp"
#include "ir/workload.hpp"

namespace einloom::native {

/// Reads text such as `O[k,p] += I[c,2*p+r] * W[k,c,r]` over the workload's dimensions.
Einsum parse_einsum(const Name& text, const Workload& workload);

/// Reads what a loop cuts into `loop`: a dimension, or an index such as `2*p+r`.
void parse_loop_target(const Name& text, LoopNode& loop);

}  // namespace einloom::native

#pragma once

#include <span>

#include "ir/workload.hpp"
#include "record/ledger.hpp"

namespace einloom::record {

/// Gives the dimensions of size 0 the sizes that the shapes of the Einsum's tensors imply. Throws
/// Error if those disagree or leave a size open.
void fit_sizes(Workload& workload, std::span<const TensorInfo* const> tensors);

}  // namespace einloom::record

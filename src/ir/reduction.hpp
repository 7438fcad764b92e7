#pragma once

#include <string_view>

#include "ir/workload.hpp"

namespace einloom {

/// What stands before the `=` of an Einsum that reduces this way.
constexpr std::string_view symbol_of(Reduction reduction) {
  return reduction == Reduction::kSum ? "+" : reduction == Reduction::kMax ? "max" : "min";
}

}  // namespace einloom

#pragma once

#include <functional>

#include "mapper/tiling.hpp"

namespace einloom::mapper {

/// The spokes of the first few dimensions.
struct PartialSpread {
  const Spread& spokes;
  int depth = 0;        ///< How many dimensions that is.
  IdSet undecided = 0;  ///< If there are none, the spread is whole.
  double further = 1;   ///< They can multiply the instances in use by at most this.
  double cycles = 0;    ///< The compute unit takes at least so many.
};

enum class Verdict { kGoOn, kSkip, kStop };

/// Decides one dimension after another, the widest counts first. `visit` sees each whole spread,
/// and before them some that they are completions of. Those whose cycles `allows_cycles` rules out
/// are skipped. Returns whether it came to the end.
bool for_each_spread(const Problem& problem, const std::function<bool(double)>& allows_cycles,
                     const std::function<Verdict(const PartialSpread&)>& visit);

}  // namespace einloom::mapper

#pragma once

#include <mutex>

#include "ir/design.hpp"
#include "mapper/flat_map.hpp"

namespace einloom::mapper {

/// The cycles of staged nests that the model has timed. A search meets many nests more than once,
/// and so do the searches of designs that differ only in capacities, energies and idle
/// instances, which take no part in time. Several threads may use it at once.
class Timings {
 public:
  /// What `time` gives, which is called only if the design's cycles are not known. It gives 0 for
  /// none.
  template <typename Time>
  Count cycles(const Design& design, const Time& time) {
    const std::uint64_t key = key_of(design);
    const Count known = find(key);
    return known > 0 ? known : add(key, time());
  }

 private:
  /// A hash of all that `Model::time` reads of one Einsum on a machine that is no GPU.
  static std::uint64_t key_of(const Design& design);
  Count find(std::uint64_t key);
  Count add(std::uint64_t key, Count cycles);

  std::mutex mutex_;
  FlatMap<Count> cycles_;
};

}  // namespace einloom::mapper

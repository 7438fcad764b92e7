#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/design.hpp"
#include "model/factors.hpp"
#include "model/selection.hpp"

namespace einloom::model {

/// Remembers windows' terms under pins. Instances and steps are pinned in every combination of the
/// factors' classes, but a factor's term depends only on its own pins.
class TermCache {
 public:
  void clear() { ++generation_; }

  template <typename Compute>
  Tally get(const Design& design, const Factor& factor, const Selection& selection,
            const Compute& compute) {
    Key key{};
    if (!make_key(design, factor, selection, key)) return compute();
    Slot& slot = slot_for(key);
    if (slot.generation != generation_ || slot.key != key) slot = {key, compute(), generation_};
    return slot.term;
  }

 private:
  using Key = std::array<std::uint64_t, 12>;

  struct Slot {
    Key key = {};
    Tally term;
    std::uint64_t generation = 0;
  };

  /// False if there are no pins, or more than a key holds.
  static bool make_key(const Design& design, const Factor& factor, const Selection& selection,
                       Key& key);
  Slot& slot_for(const Key& key);

  std::vector<Slot> slots_;
  std::uint64_t generation_ = 1;
};

}  // namespace einloom::model

#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "ir/architecture.hpp"

namespace einloom::record {

/// Where a running nest is, among the steps and instances of its parallel loops.
struct Position {
  int depth = 0;     ///< How many parallel loops are open.
  Count step = 0;    ///< The same in every instance.
  Count visit = 0;   ///< This run of one instance.
  Count apart = 0;   ///< The same for instances that can share an input.
  Count summed = 0;  ///< The same for instances that can add up an output.
};

/// A program runs the instances of a parallel loop one after another. This lines their steps up
/// again, to tell which of their accesses the hardware would make together.
class Lockstep {
 public:
  enum class Access { kRead, kWrite, kEntry };

  const Position& position() const { return position_; }
  /// The indices of the open parallel loops.
  const std::vector<Count>& instance() const { return instance_; }

  Count fresh_id() { return ++last_id_; }

  /// Opens a loop, across a fanout or in time.
  void open(const Level* fanout);
  /// Moves the innermost open loop to an iteration.
  void advance(Count index);
  void close();

  /// The position of the current instance's next access to a tile that lies outside some open
  /// parallel loop. Within a step, the instances' n-th accesses go together.
  Position take_turn(Count tile, Access access);
  /// Notes the access to an element, and says whether no sibling has made it.
  bool claim(const Position& turn, Count element, bool is_output, bool adds);
  /// Takes back the current instance's latest read of a tile.
  void withdraw(Count tile, Count element, bool is_output, bool was_first);

 private:
  using Key = std::array<Count, 4>;
  struct Hash {
    std::size_t operator()(const Key& key) const;
  };

  struct Loop {
    Position outer;
    Count id = 0;
    const Level* fanout = nullptr;
    Count index = 0;
  };

  Count intern(Count parent, Count kind, Count value, Count turn = 0);
  /// How many times the current instance has done something in this step.
  Count& times(Count kind, Count value);

  Position position_;
  std::vector<Count> instance_;
  std::vector<Loop> loops_;
  std::unordered_map<Key, Count, Hash> ids_;
  std::unordered_map<Key, Count, Hash> claims_;  ///< To the `summed` of the first.
  Count last_id_ = 0;
};

}  // namespace einloom::record

#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "mapper/judge.hpp"
#include "mapper/partial_nest.hpp"

namespace einloom::mapper {

/// When a walk gives up.
struct Patience {
  const std::atomic<bool>* stop = nullptr;
  Count nodes = kMaxCount;  ///< Timing a nest counts as many.
};

/// A depth-first search of the nests that have one placement and one spread.
class Walk {
 public:
  explicit Walk(const Problem& problem) : problem_(problem), nest_(problem), judge_(problem) {}
  virtual ~Walk() = default;

  /// Adds to the archive every nest that it wants. Returns false if it gave up. It uses up the
  /// patience.
  bool run(const Plan& plan, const Spread& spread, Archive& archive, Patience& patience);
  /// What all those nests cost at least, unless the archive wants none of them.
  std::optional<Point> bound(const Plan& plan, const Spread& spread, const Archive& archive);

  PartialNest& nest() { return nest_; }

 protected:
  /// The tiles that a dimension may have at the end of a stretch of loops.
  using Targets = std::array<Bounds, kMaxDimensions>;

  /// What the runs of `slots` can still do after a loop: go on only along `dimensions`.
  struct Outlook {
    IdSet slots = 0;
    IdSet dimensions = 0;
  };

  virtual void explore() = 0;

  bool promising();
  bool gave_up() const { return gave_up_; }
  bool can_place(int id) const;
  bool can_cross(int fanout) const;
  /// The same, with a floor for the present tile.
  bool promising_above_floor();
  /// Scores the nest as it stands, with a last loop for each unfinished dimension.
  void finish();
  /// Adds the loops that fill the compute unit's lanes, in each way, and calls `then`.
  void fill_lanes(IdSet dimensions, Count volume, const std::function<void()>& then);
  /// The dimensions whose loops would do no more above a loop over this one than below it.
  IdSet outranked_by(int dimension, IdSet earlier, bool free_order) const;
  IdSet below_target(const Targets& targets) const;
  IdSet spokes_across(int fanout) const;

  /// Adds a `for` that takes a dimension to each tile within `tiles`, the longest first, and calls
  /// `then` for those that are promising.
  template <typename Then>
  void for_each_loop(int dimension, Bounds tiles, Outlook outlook, const Then& then) {
    const PartialNest::Mark start = nest_.now();
    const Count longest = next_tile(dimension, tiles, nest_.longest_tile(dimension));
    if (longest == 0) return;
    nest_.end_runs(start.running & ~nest_.stayers(dimension) & ~nest_.sliders(dimension));
    const PartialNest::Mark before = nest_.now();
    outlook.slots &= nest_.stayers(dimension) | nest_.unplaced();
    // A shorter tile has a higher bound, except where it may suit a fanout or a constraint better.
    const bool monotone =
        nest_.tiling().spread_left(dimension) == 1 && problem_.goals[dimension].empty();
    for (Count tile = longest; tile != 0; tile = next_tile(dimension, tiles, tile - 1)) {
      nest_.add_for(dimension, tile);
      nest_.limit_runs(outlook.slots, outlook.dimensions);
      const bool wanted = promising();
      if (wanted) then();
      const bool hopeless = !wanted && (gave_up_ || (monotone && !gains_by_time()));
      nest_.undo(before);
      if (hopeless) break;
    }
    nest_.undo(start);
  }

  const Problem& problem_;
  const Plan* plan_ = nullptr;
  PartialNest nest_;

 private:
  /// Whether only its stages kept the last nest from being wanted, which a shorter tile may mend.
  bool gains_by_time() const { return plan_->lanes != 0 && wanted_if_streaming_; }
  Count next_tile(int dimension, Bounds tiles, Count most) const;

  Judge judge_;
  Archive* archive_ = nullptr;
  Patience patience_;
  bool gave_up_ = false;
  bool wanted_if_streaming_ = false;
  Draft draft_;
};

/// Each keep has a position of its own, and a partial nest is followed.
std::unique_ptr<Walk> free_walk(const Problem& problem);

/// Each memory's keeps stand together, above that memory's loops.
std::unique_ptr<Walk> level_walk(const Problem& problem);

/// Any loops, in any order, with each keep anywhere.
std::unique_ptr<Walk> open_walk(const Problem& problem, bool exact_tiles);

}  // namespace einloom::mapper

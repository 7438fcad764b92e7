#include "mapper/walk.hpp"

#include "mapper/trips.hpp"

namespace einloom::mapper {
namespace {

/// Below the innermost keep, a tile holds at most this many operations for each lane.
constexpr Count kMaxOperationsPerLane = 4;
constexpr Count kNodesInATiming = 100;

}  // namespace

bool Walk::run(const Plan& plan, const Spread& spread, Archive& archive, Patience& patience) {
  plan_ = &plan;
  archive_ = &archive;
  patience_ = patience;
  gave_up_ = false;
  nest_.start(plan, spread);
  if (promising_above_floor()) explore();
  patience = patience_;
  return !gave_up_;
}

std::optional<Point> Walk::bound(const Plan& plan, const Spread& spread, const Archive& archive) {
  if (!problem_.options.pruning.bounds) return Point();
  nest_.start(plan, spread);
  if (!archive.wants(nest_.bound())) return std::nullopt;
  if (problem_.options.pruning.floors) {
    if (nest_.raise_floor() && !archive.wants(nest_.bound())) return std::nullopt;
    nest_.raise_inner_floor();
  }
  const Point bound = nest_.bound();
  return archive.wants(bound) ? std::optional(bound) : std::nullopt;
}

bool Walk::promising() {
  gave_up_ = gave_up_ || --patience_.nodes < 0 ||
             (patience_.stop != nullptr && patience_.stop->load(std::memory_order_relaxed));
  if (gave_up_ || !problem_.options.pruning.bounds) return !gave_up_;
  const Point streaming = nest_.streaming_bound();
  wanted_if_streaming_ = archive_->wants(streaming);
  if (!wanted_if_streaming_ || !plan_->is_timed()) return wanted_if_streaming_;
  const double cycles = nest_.staged_cycles();
  return cycles <= streaming.cycles || archive_->wants({streaming.energy, cycles});
}

bool Walk::promising_above_floor() {
  if (!problem_.options.pruning.floors) return promising();
  return promising() && (!nest_.raise_floor() || promising()) &&
         (!nest_.raise_inner_floor() || promising());
}

void Walk::finish() {
  const PartialNest::Mark mark = nest_.now();
  nest_.end_runs(mark.running);
  if (promising()) {
    nest_.complete(draft_);
    if (plan_->lanes != 0) patience_.nodes -= kNodesInATiming;
    if (const std::optional<Point> point = judge_(draft_)) {
      archive_->add(*point, draft_);
      if (problem_.options.pruning.learning) nest_.learn(judge_.cost());
    }
  }
  nest_.undo(mark);
}

/// The longest tile up to `most` that a loop over the dimension may reach now; 0 if there is none.
Count Walk::next_tile(int dimension, Bounds tiles, Count most) const {
  const Count inner = nest_.tiling().tile()[dimension];
  const Count spread = nest_.tiling().spread_left(dimension);
  const bool exact = problem_.options.exact_tiles;
  most = std::min(most, tiles.most);
  if (most <= inner) return 0;
  // A tile is a multiple of the one below it, unless it is all of a goal.
  const auto toward = [&](Count goal, Count instances) {
    if (instances == 1 && goal <= most) return goal;
    const Count left = ceil_div(ceil_div(goal, inner), instances);
    return inner * trips_at_most(left, std::min(most / inner, left), exact);
  };
  const Count size = problem_.sizes[dimension];
  Count tile = toward(size, spread);
  const auto offer = [&](Count other) {
    const bool allowed = !exact || (other % inner == 0 && size / spread % other == 0);
    if (other > tile && other <= most && other < size && allowed) tile = other;
  };
  for (const Count goal : problem_.goals[dimension]) {
    offer(toward(goal, 1));
    if (spread > 1) offer(toward(goal, spread));
  }
  if (tiles.least > inner) offer(ceil_div(tiles.least, inner) * inner);
  return tile > inner && tile >= tiles.least ? tile : 0;
}

void Walk::fill_lanes(IdSet dimensions, Count volume, const std::function<void()>& then) {
  const Count lanes = problem_.architecture.compute.lanes;
  if (lanes > 1) {
    const Count most = saturating_mul(lanes, kMaxOperationsPerLane) / volume;
    for (const int id : Ids(dimensions)) {
      for_each_loop(id, {1, most}, {}, [&] {
        fill_lanes(dimensions & ~ids_below(id + 1), volume * nest_.tiling().tile()[id], then);
      });
    }
  }
  then();
}

/// Of two neighbouring loops, one that ends fewer runs belongs below. If they end the same runs
/// they commute, and the `earlier` one goes below.
IdSet Walk::outranked_by(int dimension, IdSet earlier, bool free_order) const {
  if (!problem_.options.pruning.orders || nest_.sliders(dimension) != 0) return 0;
  const IdSet stayers = nest_.stayers(dimension);
  IdSet outranked = 0;
  for (const int other : Ids(nest_.tiling().unfinished())) {
    if ((stayers & ~nest_.stayers(other)) != 0) continue;
    const bool commutes = (nest_.stayers(other) | nest_.sliders(other)) == stayers;
    if (commutes ? has(earlier, other) : free_order) outranked |= only(other);
  }
  return outranked;
}

bool Walk::can_place(int id) const {
  const Slot& slot = plan_->slots[id];
  const IdSet spokes = nest_.tiling().spokes_left();
  return (slot.child & ~nest_.now().placed) == 0 &&
         (spokes == 0 || nest_.tiling().spoke(std::countr_zero(spokes)).fanout < slot.step.level);
}

bool Walk::can_cross(int fanout) const {
  const IdSet unplaced = nest_.unplaced();
  return unplaced == 0 || plan_->slots[std::countr_zero(unplaced)].step.level < fanout;
}

IdSet Walk::below_target(const Targets& targets) const {
  IdSet dimensions = 0;
  for (const int id : Ids(problem_.dimensions)) {
    if (nest_.tiling().tile()[id] < targets[id].least) dimensions |= only(id);
  }
  return dimensions;
}

IdSet Walk::spokes_across(int fanout) const {
  IdSet spokes = 0;
  for (const int id : Ids(nest_.tiling().spokes_left())) {
    if (nest_.tiling().spoke(id).fanout == fanout) spokes |= only(id);
  }
  return spokes;
}

}  // namespace einloom::mapper

#pragma once

#include <vector>

#include "ir/cost.hpp"
#include "mapper/archive.hpp"
#include "mapper/floors.hpp"
#include "mapper/plan.hpp"
#include "mapper/room.hpp"
#include "mapper/tiling.hpp"

namespace einloom::mapper {

/// A nest that grows from the inside out, with a lower bound on the cost of whatever it becomes.
///
/// A keep's **run** is the `for` loops right above it over which its tile stays: those that do not
/// index it, and then at most one along which it slides. Its traffic is settled when the run ends.
class PartialNest {
 public:
  /// What `undo` returns to.
  struct Mark {
    IdSet placed = 0;   ///< Slots, as is the next.
    IdSet running = 0;  ///< Placed, and the run may go on.
    IdSet floored = 0;  ///< The slots that `floor` is for.
    double floor = 0;
    IdSet inner_floored = 0;
    double inner_floor = 0;  ///< Their energy, less the rebate.
    double rebate = 0;       ///< For each unit of `floor` that one of them takes in.
    double steps = 0;        ///< Of the compute unit.
    int nodes = 0;
    int changes = 0;
  };

  explicit PartialNest(const Problem& problem);
  /// Both must outlive the use of this nest.
  void start(const Plan& plan, const Spread& spread);

  const Mark& now() const { return now_; }
  void undo(const Mark& mark);
  const Tiling& tiling() const { return tiling_; }
  IdSet unplaced() const { return plan_->in_memories & ~now_.placed; }

  /// The dimensions along which a keep placed now would gain by sliding.
  IdSet useful_slides(int id) const;
  /// The running slots that would stay over a loop, and those that would slide along it.
  IdSet stayers(int dimension) const { return now_.running & plan_->foreign_to[dimension]; }
  IdSet sliders(int dimension) const;
  IdSet slides(int slot) const { return states_[slot].slides; }
  /// No longer tile lets the unplaced keeps fit and meet their bounds.
  Count longest_tile(int dimension) const;
  /// The same by their bounds alone.
  Count allowed_tile(int dimension) const;

  // Those that return a bool return false if the node cannot stand here. Undo them all the same.

  /// The keep may slide along one of `slides`.
  bool place(int id, IdSet slides);
  /// Takes a dimension's tile to `tile`, and ends the runs that do not stay.
  void add_for(int dimension, Count tile);
  bool add_parallels(IdSet spokes, const Shape& most_tiles);
  void end_runs(IdSet slots);
  /// Tightens the bound of these slots, whose loops from here on can be only along `dimensions`.
  void limit_runs(IdSet slots, IdSet dimensions);
  /// Tightens the bound by what the outermost keeps must move above the present tile.
  /// Returns whether that changed the floor.
  bool raise_floor();
  /// The same for the keeps below the next fanout or, if there is none, all but the outermost.
  bool raise_inner_floor();
  /// Records how long a scored completion keeps the levels inside the fanouts busy.
  void learn(const Cost& cost);

  Point bound() const;
  /// The part of it that no longer tile makes worse.
  Point streaming_bound() const;
  /// The other part.
  double staged_cycles() const;
  /// One slot's share, without the floors.
  const Meters& meters(int slot) const { return states_[slot].meters; }
  /// The share of each meter that the busiest instance has at least.
  const Meters& per_instance() const { return per_instance_; }
  /// The nest with a last loop for each unfinished dimension.
  void complete(Draft& draft) const;

  Floors& floors() { return floors_; }

 private:
  struct State {
    Meters meters;
    double supplied = 0;  ///< Elements from the parent.
    double copies = 1;    ///< Of a lane, as are the next.
    double first_tile = 0;
    double last_tile = 0;
    int position = 0;     ///< Of the keep.
    int top = kAboveAll;  ///< Where its run has ended.
    IdSet slides = 0;     ///< Along which it may yet slide or, once the run has ended, did.
  };

  State& change(int slot);
  bool add_parallel(int id, Count most_tile);
  void price(int id, IdSet open);
  void price_all();
  double outer_shortfall() const;
  double choose_rebate() const;
  double rebated_energy(int id, double rebate) const;
  double entries(int id, const View& view, IdSet open) const;
  double count_steps(int position) const;
  void update_steps();
  void measure_tiles(int id);
  double copies(const Slot& slot) const;

  const Problem& problem_;
  const Plan* plan_ = nullptr;
  Tiling tiling_;
  Floors floors_;
  FloorSolver solver_;
  Mark now_;
  std::vector<Step> nodes_;  ///< Innermost first.
  std::vector<State> states_;
  std::vector<std::pair<int, State>> changes_;
  std::vector<double> taken_;  ///< For each node, the room that it took.
  Room room_ = {};
  Meters per_instance_;
  IdSet used_fanouts_ = 0;
  IdSet inside_fanouts_ = 0;  ///< Slots.
  IdSet replicated_ = 0;      ///< The slots that decide what `learn` records.
  double learned_ = 0;
  std::vector<Floors::Member> members_;
  struct CachedGroup {
    IdSet open;
    IdSet started;
    Floors::Group* group;
  };
  std::vector<CachedGroup> groups_;
};

}  // namespace einloom::mapper

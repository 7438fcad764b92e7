#include "mapper/walk.hpp"

namespace einloom::mapper {
namespace {

/// Builds a nest as a series of stretches: some `for` loops, then a keep or a fanout's parallels.
/// A loop stands in a stretch only if it lengthens a run, widens the window of the keep above it,
/// enlarges a tile that waits for a latency, or is needed to meet a constraint. Any other loop
/// would do more good further out.
class FreeWalk final : public Walk {
 public:
  using Walk::Walk;

 private:
  struct Context {
    int cursor = 0;        ///< Into the pattern.
    IdSet needy = 0;       ///< Slots that could stand lower, unless the next loop serves them.
    IdSet carried = 0;     ///< The next loop must serve one of these.
    IdSet owed = 0;        ///< One of these must be placed before the next stretch with loops.
    IdSet must_slide = 0;  ///< Slots whose window is wide only so that they can.
    IdSet together = 0;    ///< The slots placed since the last loop.
    IdSet in_order = 0;    ///< Those of them that any other must follow by id.
    IdSet widened = 0;     ///< The last stretch's dimensions whose loops serve no run.
    int last_for = kNone;  ///< The dimension of the last loop, if a keep could go below it.
  };

  struct Stretch {
    enum class End { kKeep, kFanout, kGiven, kTop };
    End end = End::kTop;
    int slot = kNone;
    IdSet spokes = 0;
    IdSet slide = 0;     ///< The dimension along which that keep will slide, if any.
    IdSet widening = 0;  ///< Dimensions whose loops need serve no run.
    IdSet waiting = 0;   ///< Slots beyond a fanout, which a loop here may serve in place of a run.
    bool carries = false;  ///< Whether a run goes on past that keep.
    IdSet ending = 0;      ///< Slots that will stay over no loop after this stretch.
    const Targets* targets = &kAnyTiles;
  };

  static constexpr Targets kAnyTiles = {};

  void explore() override {
    fill_lanes(problem_.dimensions, 1, [&] {
      if (is_gap(0)) return choose({});
      leave_gap({.cursor = -1});
    });
  }

  bool is_gap(int cursor) const {
    return cursor < std::ssize(problem_.pattern) && problem_.pattern[cursor].gap;
  }

  /// The longest tile that leaves room, below the next given loop, for the parallels before it.
  Count room_below_pattern(int cursor, int dimension) const {
    const Count most = problem_.demanded(cursor + 1, dimension).most;
    const auto later = std::span(problem_.pattern).subspan(cursor + 1);
    const bool all_here = std::ranges::none_of(later, [&](const Given& given) {
      return given.gap || (given.step.kind == Step::Kind::kParallel && given.step.id == dimension);
    });
    const Count instances = nest_.tiling().spread_left(dimension);
    // However ragged, at least half of the instances get a full tile.
    return all_here && instances > 1 ? most / (instances / 2) : most;
  }

  IdSet given_spokes() const {
    IdSet spokes = 0;
    for (const Given& given : problem_.pattern) {
      if (given.gap || given.step.kind != Step::Kind::kParallel) continue;
      spokes |= spoke_of(given.step);
    }
    return spokes;
  }

  IdSet spoke_of(const Step& parallel) const {
    for (const int id : Ids(spokes_across(parallel.level))) {
      if (nest_.tiling().spoke(id).dimension == parallel.id) return only(id);
    }
    return 0;
  }

  void choose(const Context& context) {
    IdSet free_slots = 0;
    for (const int id : Ids(nest_.unplaced())) {
      if (plan_->slots[id].step.given != nullptr) continue;
      free_slots |= only(id);
      if (can_place(id)) choose_keep(id, context);
    }
    const IdSet free_spokes = nest_.tiling().spokes_left() & ~given_spokes();
    if (free_spokes != 0) choose_fanout(free_spokes, context);
    const auto later = problem_.pattern.begin() + context.cursor + 1;
    if ((free_slots | free_spokes) == 0 ||
        std::any_of(later, problem_.pattern.end(), std::mem_fn(&Given::gap))) {
      leave_gap(context);
    }
  }

  void choose_keep(int id, const Context& context) {
    const Slot& slot = plan_->slots[id];
    const Layout& layout = problem_.layouts[slot.step.id];
    Stretch stretch{.end = Stretch::End::kKeep, .slot = id};
    if (slot.retains) stretch.waiting = waiting_above(id);
    Targets targets;
    IdSet required = 0;
    if (problem_.bounds_tiles) {
      for (const int dimension : Ids(layout.plain | layout.windowed)) {
        targets[dimension] = problem_.rules[slot.step.level].extents[dimension];
      }
      stretch.targets = &targets;
      required = below_target(targets);
    }
    if (has(plan_->waiting, id)) required |= layout.plain | layout.windowed;
    for (const int slide : Ids(slot.retains ? layout.windowed & nest_.tiling().unfinished() : 0)) {
      stretch.slide = only(slide);
      stretch.widening =
          required |
          (problem_.widest_gaps[slide] > 1 ? layout.windowed : layout.windowed & ~stretch.slide);
      try_keep(stretch, context);
    }
    stretch.slide = 0;
    stretch.widening = required | wide_windows(slot);
    try_keep(stretch, context);
  }

  /// The dimensions along which a wider tile can save what sliding cannot: where instances share
  /// halos, and where a stride keeps narrow tiles from overlapping.
  IdSet wide_windows(const Slot& slot) const {
    IdSet dimensions = 0;
    for (const Window& window : problem_.layouts[slot.step.id].windows) {
      for (const Spoke& spoke : nest_.tiling().spread()) {
        if (has(window.dimensions, spoke.dimension) && has(slot.views.back().sharing, spoke.fanout))
          dimensions |= window.dimensions;
      }
      for (const auto& [id, gap] : window.parts) dimensions |= gap > 1 ? only(id) : 0;
    }
    return dimensions;
  }

  /// The slots that must wait for a fanout, if this is the last keep before it.
  IdSet waiting_above(int id) const {
    IdSet waiting = 0;
    const IdSet spokes = nest_.tiling().spokes_left();
    if (spokes == 0) return 0;
    const int fanout = nest_.tiling().spoke(*Ids(spokes)).fanout;
    for (const int other : Ids(nest_.unplaced() & ~only(id))) {
      if (plan_->slots[other].step.level > fanout) return 0;
      waiting |= only(other);
    }
    return waiting;
  }

  void try_keep(Stretch stretch, const Context& context) {
    const IdSet running = nest_.now().running;
    stretch.carries = false;
    stretch.ending = running;
    add_loops(stretch, context, 0);

    const Slot& slot = plan_->slots[stretch.slot];
    IdSet served = 0;
    const IdSet serving = problem_.layouts[slot.step.id].foreign | stretch.slide;
    for (const int dimension : Ids(serving & nest_.tiling().unfinished())) {
      stretch.ending &= ~nest_.stayers(dimension);
      served |= nest_.stayers(dimension) | nest_.sliders(dimension);
    }
    stretch.carries = true;
    // Any run may go on past a keep that stands here for its halos or for a constraint.
    const bool needs_no_run =
        is_held_up(stretch.slot) || (stretch.slide == 0 && wide_windows(slot) != 0);
    if (needs_no_run) stretch.ending = 0;
    if (served != 0 || (running != 0 && needs_no_run)) carry_runs(stretch, context);
    if ((context.in_order & ~ids_below(stretch.slot)) == 0 || !problem_.options.pruning.orders) {
      place_keep(stretch, context, false);
    }
  }

  /// The loop above the keep must serve a run from below it, which may leave the keep none.
  void carry_runs(const Stretch& stretch, const Context& context) {
    const PartialNest::Mark mark = nest_.now();
    const Context above{.cursor = context.cursor,
                        .carried = mark.running,
                        .must_slide = stretch.slide != 0 ? only(stretch.slot) : 0};
    const IdSet next = next_loops(above, stretch);
    if (next == 0) return;
    const IdSet foreign = foreign_to(stretch.slot);
    const bool no_run = (next & foreign) == 0;
    if (no_run) nest_.limit_runs(only(stretch.slot), ~foreign);
    if (!no_run || promising()) add_loops(stretch, context, 0);
    nest_.undo(mark);
  }

  IdSet foreign_to(int slot) const { return problem_.layouts[plan_->slots[slot].step.id].foreign; }

  static bool allows_loop(const Context& context, IdSet running, IdSet served) {
    return ((context.needy | (context.must_slide & running)) & ~served) == 0 &&
           (context.carried == 0 || (context.carried & served) != 0);
  }

  /// The dimensions that the next loop may be over, once the stretch's keep is placed. They are all
  /// if there need be none.
  IdSet next_loops(const Context& context, const Stretch& stretch) const {
    const IdSet own = plan_->slots[stretch.slot].retains ? only(stretch.slot) : 0;
    const IdSet running = nest_.now().running | own;
    if (allows_loop(context, running, 0) || context.cursor + 1 < std::ssize(problem_.pattern))
      return ~IdSet{0};
    const IdSet serving = foreign_to(stretch.slot) | stretch.slide;
    IdSet dimensions = 0;
    for (const int id : Ids(nest_.tiling().unfinished())) {
      const IdSet served = nest_.stayers(id) | nest_.sliders(id) | (has(serving, id) ? own : 0);
      if (allows_loop(context, running, served)) dimensions |= only(id);
    }
    return dimensions;
  }

  /// Whether a keep may stand higher than its counts call for: for a constraint, or for a latency.
  bool is_held_up(int id) const {
    return has(plan_->waiting, id) ||
           (problem_.bounds_tiles &&
            std::ranges::any_of(problem_.rules[plan_->slots[id].step.level].extents,
                                [](Bounds bounds) { return bounds.least > 1; }));
  }

  void choose_fanout(IdSet free_spokes, const Context& context) {
    const int fanout = nest_.tiling().spoke(std::countr_zero(free_spokes)).fanout;
    if (!can_cross(fanout)) return;
    Stretch stretch{.end = Stretch::End::kFanout, .spokes = spokes_across(fanout) & free_spokes};
    stretch.ending = slide_below(stretch.spokes, context);
    go_on(stretch, context, 0);
  }

  /// The slots that have yet to slide along a dimension of these spokes.
  IdSet slide_below(IdSet spokes, const Context& context) const {
    IdSet slots = 0;
    for (const int id : Ids(spokes)) slots |= nest_.sliders(nest_.tiling().spoke(id).dimension);
    return slots & context.must_slide;
  }

  void leave_gap(const Context& context) {
    if (context.cursor + 1 == std::ssize(problem_.pattern)) {
      return go_on({.ending = nest_.now().running}, context, 0);
    }
    Targets targets;
    for (const int id : Ids(problem_.dimensions))
      targets[id] = problem_.demanded(context.cursor + 1, id);
    go_on({.end = Stretch::End::kGiven, .widening = problem_.dimensions, .targets = &targets},
          context, 0);
  }

  /// Adds one more loop to the stretch, over a dimension that is not `closed`.
  void add_loops(const Stretch& stretch, const Context& context, IdSet closed) {
    const IdSet running = nest_.now().running;
    if (closed == 0 && context.owed != 0) return;
    const IdSet required = stretch.targets == &kAnyTiles ? 0 : below_target(*stretch.targets);
    for (const int id : Ids(nest_.tiling().unfinished() & ~closed)) {
      const IdSet served = nest_.stayers(id) | nest_.sliders(id);
      IdSet owed = context.owed;
      if (served == 0 && !has(stretch.widening, id)) {
        owed = has(stretch.slide, id) ? 0 : stretch.waiting & plan_->foreign_to[id];
        if (owed == 0) continue;
      }
      if (!allows_loop(context, running, served)) continue;
      if (stretch.carries && nest_.stayers(id) == 0) continue;
      if (served == 0 && stretch.slot != kNone && has(plan_->foreign_to[id], stretch.slot))
        continue;
      const IdSet now_closed = closed | outranked_by(id, ids_below(id), true) | only(id);
      if ((required & now_closed & ~only(id)) != 0) continue;

      Bounds tiles = (*stretch.targets)[id];
      if (problem_.has_pattern()) {
        tiles.most = std::min(tiles.most, room_below_pattern(context.cursor, id));
      }
      IdSet open = ~now_closed;
      for (const int slot : Ids(stretch.carries ? running : 0)) open |= nest_.slides(slot);
      const Context next{
          .cursor = context.cursor,
          .owed = owed,
          .must_slide = context.must_slide,
          .widened = (closed == 0 ? 0 : context.widened) | (served == 0 ? only(id) : 0),
          .last_for = id};
      for_each_loop(id, tiles, {stretch.ending, open}, [&] { go_on(stretch, next, now_closed); });
    }
  }

  void go_on(const Stretch& stretch, const Context& context, IdSet closed) {
    if (stretch.end == Stretch::End::kFanout) {
      if (slide_below(stretch.spokes, context) != 0) return add_loops(stretch, context, closed);
      return cross(stretch.spokes, context);
    }
    add_loops(stretch, context, closed);
    if (stretch.end == Stretch::End::kKeep) return place_keep(stretch, context, true);
    if (stretch.end == Stretch::End::kGiven) {
      if (below_target(*stretch.targets) == 0) follow(context.cursor + 1);
    } else if (allows_loop(context, nest_.now().running, 0)) {
      finish();
    }
  }

  void place_keep(const Stretch& stretch, Context context, bool above_loops) {
    const Slot& slot = plan_->slots[stretch.slot];
    const PartialNest::Mark mark = nest_.now();
    const bool could_be_lower = context.last_for != kNone && (slot.child & context.together) == 0;
    // Any lower, it would part another keep from the loops that widen its window.
    const bool shielded =
        context.together != 0 && (context.widened & ~problem_.layouts[slot.step.id].foreign) != 0;
    if (could_be_lower && !shielded && has(plan_->foreign_to[context.last_for], stretch.slot))
      return;
    if (stretch.slide != 0 && (stretch.slide & nest_.useful_slides(stretch.slot)) == 0) return;
    if (above_loops && stretch.carries) context.carried = mark.running;
    if (above_loops && !stretch.carries) {
      if ((context.must_slide & mark.running) != 0) return;
      nest_.end_runs(mark.running);
    }
    const bool holds_halo =
        stretch.slide == 0 && could_be_lower && has(wide_windows(slot), context.last_for);
    if (could_be_lower && !is_held_up(stretch.slot) && !holds_halo)
      context.needy |= only(stretch.slot);
    if (has(context.owed, stretch.slot)) context.owed = 0;
    if (stretch.slide != 0) context.must_slide |= only(stretch.slot);
    context.together |= only(stretch.slot);
    if (!above_loops) context.in_order |= only(stretch.slot);
    // A keep that retains nothing has no run to need.
    if (!slot.retains) context.needy &= ~only(stretch.slot);
    const IdSet next = next_loops(context, stretch);
    if (next != 0 && nest_.place(stretch.slot, stretch.slide)) {
      for (const int id : Ids(next != ~IdSet{0} ? nest_.now().running : 0)) {
        if ((next & foreign_to(id)) == 0) nest_.limit_runs(only(id), next);
      }
      if (above_loops ? promising_above_floor() : promising()) choose(context);
    }
    nest_.undo(mark);
  }

  Shape most_tiles(int cursor) const {
    Shape most;
    most.fill(kMaxCount);
    if (!problem_.has_pattern()) return most;
    for (const int id : Ids(problem_.dimensions)) most[id] = problem_.demanded(cursor, id).most;
    return most;
  }

  void cross(IdSet spokes, Context context) {
    const PartialNest::Mark mark = nest_.now();
    context.last_for = kNone;
    context.together = context.in_order = 0;
    if (nest_.add_parallels(spokes, most_tiles(context.cursor + 1)) && promising_above_floor()) {
      choose(context);
    }
    nest_.undo(mark);
  }

  /// Adds the pattern's node at `cursor`.
  void follow(int cursor) {
    if (cursor == std::ssize(problem_.pattern)) {
      if ((nest_.unplaced() | nest_.tiling().unfinished()) == 0) finish();
      return;
    }
    if (is_gap(cursor)) return choose({.cursor = cursor});
    const Given& given = problem_.pattern[cursor];
    const Step& step = given.step;
    if (!step.is_keep() && !given.tile.contains(nest_.tiling().tile()[step.id])) return;
    const PartialNest::Mark mark = nest_.now();
    if (step.kind == Step::Kind::kFor) {
      for_each_loop(step.id, problem_.demanded(cursor + 1, step.id), {},
                    [&] { follow(cursor + 1); });
      if (!given.cuts) follow(cursor + 1);
    } else if (step.is_keep() ? place_given(step) : spread_given(step, cursor)) {
      if (promising()) follow(cursor + 1);
    }
    nest_.undo(mark);
  }

  bool place_given(const Step& keep) {
    for (const int id : Ids(nest_.unplaced() & plan_->in_level[keep.level])) {
      if (plan_->slots[id].step.id != keep.id) continue;
      return can_place(id) && nest_.place(id, nest_.useful_slides(id));
    }
    return false;
  }

  bool spread_given(const Step& parallel, int cursor) {
    return can_cross(parallel.level) &&
           nest_.add_parallels(spoke_of(parallel), most_tiles(cursor + 1));
  }
};

}  // namespace

std::unique_ptr<Walk> free_walk(const Problem& problem) {
  return std::make_unique<FreeWalk>(problem);
}

}  // namespace einloom::mapper

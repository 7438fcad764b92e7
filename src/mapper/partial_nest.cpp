#include "mapper/partial_nest.hpp"

#include <cmath>

namespace einloom::mapper {
namespace {

constexpr IdSet kAll = ~IdSet{0};
/// Of the price of the outermost keeps' traffic. Any share from 0 to 1 gives a valid bound.
constexpr double kRebateShare = 0.9;

}  // namespace

PartialNest::PartialNest(const Problem& problem)
    : problem_(problem), tiling_(problem), floors_(problem), solver_(problem) {}

void PartialNest::start(const Plan& plan, const Spread& spread) {
  plan_ = &plan;
  tiling_.start(spread);
  const IdSet slots = ids_below(static_cast<int>(plan.slots.size()));
  now_ = {.placed = slots & ~plan.in_memories};
  nodes_.clear();
  taken_.clear();
  groups_.clear();
  states_.resize(plan.slots.size());
  for (int id = 0; id < problem_.level_count(); ++id) room_[id] = problem_.rules[id].room;

  used_fanouts_ = 0;
  per_instance_.values.fill(1);
  for (const Spoke& spoke : spread) {
    used_fanouts_ |= only(spoke.fanout);
    for (int meter = 1; meter < plan.meter_count; ++meter) {
      if (spoke.fanout < plan.meter_levels[meter]) {
        per_instance_.values[meter] /= static_cast<double>(spoke.count);
      }
    }
  }
  replicated_ = 0;
  for (const int id : Ids(slots)) {
    const Slot& slot = plan.slots[id];
    if ((used_fanouts_ & ids_below(slot.step.level)) != 0) replicated_ |= only(id);
    states_[id].position = 0;
    states_[id].top = has(plan.in_memories, id) ? kAboveAll : 0;
    states_[id].slides = 0;
    if (has(plan.lanes, id)) states_[id].copies = copies(slot);
    price(id, kAll);
  }
  inside_fanouts_ = replicated_;
  if (problem_.architecture.compute.lanes > 1 && (replicated_ & plan.in_memories) == 0) {
    replicated_ = slots;
  }
  changes_.clear();
  learned_ = 0;
  update_steps();
}

PartialNest::State& PartialNest::change(int slot) {
  changes_.emplace_back(slot, states_[slot]);
  ++now_.changes;
  if (has(replicated_, slot)) learned_ = 0;
  return states_[slot];
}

void PartialNest::undo(const Mark& mark) {
  for (; std::ssize(changes_) > mark.changes; changes_.pop_back()) {
    const auto& [slot, state] = changes_.back();
    states_[slot] = state;
    if (has(replicated_, slot)) learned_ = 0;
  }
  for (; std::ssize(nodes_) > mark.nodes; nodes_.pop_back()) {
    const Step& node = nodes_.back();
    if (node.is_keep()) {
      room_[node.level] = taken_.back();
      taken_.pop_back();
    } else {
      tiling_.pop(node.id);
    }
  }
  if ((mark.placed & plan_->in_memories) == 0) learned_ = 0;
  now_ = mark;
}

/// `open` has the dimensions along which the slot's tile or run may still grow.
double PartialNest::entries(int id, const View& view, IdSet open) const {
  const State& state = states_[id];
  const Step& keep = plan_->slots[id].step;
  const Layout& layout = problem_.layouts[keep.id];
  const bool placed = has(now_.placed, id);
  const bool ended = state.top != kAboveAll;
  const int position = placed ? state.position : now_.nodes;
  const int top = ended ? state.top : now_.nodes;
  if (ended) open = 0;
  double product = layout.plain_size;
  for (const int dimension : Ids(layout.foreign)) {
    const bool goes_on = has(open, dimension);
    product *=
        tiling_.visits(dimension, keep.level, position, goes_on ? kAboveAll : top, view.sharing);
    if (goes_on) product *= plan_->slots[id].forced_visits[dimension];
  }
  if (placed) open &= state.slides;
  for (const Window& window : layout.windows) {
    const IdSet slid = ended ? state.slides & window.dimensions : 0;
    // Siblings take in different parts of a sliding window, so only forwarding joins their tiles.
    IdSet joining = slid != 0 ? view.forwarding : view.sharing;
    if (!ended) joining |= view.forwarding;
    product *= window.elements([&](const Window::Part& part) {
      if (has(open, part.dimension)) return tiling_.best_pieces(part, keep.level, joining);
      if (has(slid, part.dimension)) return tiling_.pieces(part, keep.level, top, 0);
      return tiling_.pieces(part, keep.level, position, joining);
    });
  }
  return product;
}

void PartialNest::price(int id, IdSet open) {
  const Slot& slot = plan_->slots[id];
  State& state = states_[id];
  const bool ended = state.top != kAboveAll;
  state.meters = ended ? Meters() : slot.safe_offset;
  std::pair<IdSet, IdSet> counted{kAll, kAll};
  for (const View& view : slot.views) {
    const std::pair effect(view.sharing & used_fanouts_, view.forwarding & used_fanouts_);
    if (effect != std::exchange(counted, effect)) {
      const bool every_operation = effect.first == 0 && !has(plan_->in_memories, id);
      state.supplied = every_operation ? problem_.operations : entries(id, view, open);
    }
    state.meters.add(ended ? view.price : view.safe_price, state.supplied);
  }
}

void PartialNest::price_all() {
  for (const int id : Ids(now_.placed)) {
    change(id);
    price(id, kAll);
  }
}

double PartialNest::count_steps(int position) const {
  double steps = 1;
  for (const int id : Ids(problem_.dimensions)) {
    steps *= tiling_.visits(id, kMaxLevels, position, position, kAll);
  }
  return steps;
}

void PartialNest::update_steps() {
  const Count lanes = problem_.architecture.compute.lanes;
  now_.steps = count_steps(0) * problem_.cycles_per_step;
  if (lanes == 1) return;
  const auto lowest = std::ranges::find_if(nodes_, &Step::is_keep);
  if (lowest == nodes_.end()) return;
  now_.steps = std::max(now_.steps, count_steps(static_cast<int>(lowest - nodes_.begin())) *
                                        problem_.cycles_per_step * static_cast<double>(lanes));
}

IdSet PartialNest::useful_slides(int id) const {
  const Slot& slot = plan_->slots[id];
  if (!slot.retains) return 0;
  const Shape& tile = tiling_.tile();
  const bool forwards = (slot.views.back().forwarding & used_fanouts_) != 0;
  IdSet slides = 0;
  for (const Window& window : problem_.layouts[slot.step.id].windows) {
    for (const Window::Part& part : window.parts) {
      const auto overlaps = [&](const Window::Part& other) {
        return &other != &part && (tile[other.dimension] > other.gap ||
                                   (forwards && has(tiling_.spread_dimensions(), other.dimension)));
      };
      if (2 * tile[part.dimension] > part.gap && std::ranges::any_of(window.parts, overlaps)) {
        slides |= only(part.dimension);
      }
    }
  }
  return slides & tiling_.unfinished();
}

IdSet PartialNest::sliders(int dimension) const {
  IdSet slots = 0;
  for (const int id : Ids(now_.running)) {
    if (has(states_[id].slides, dimension)) slots |= only(id);
  }
  return slots;
}

Count PartialNest::longest_tile(int dimension) const {
  RoomLimit limit(problem_, tiling_.tile(), dimension);
  for (const int id : Ids(unplaced())) {
    const Slot& slot = plan_->slots[id];
    limit.add_keep(slot.step.id, slot.step.level, slot.space);
  }
  return std::min(allowed_tile(dimension), limit.longest(room_));
}

Count PartialNest::allowed_tile(int dimension) const {
  Count most = kMaxCount;
  for (const int id : Ids(unplaced() & ~plan_->foreign_to[dimension])) {
    most = std::min(most, problem_.rules[plan_->slots[id].step.level].extents[dimension].most);
  }
  return most;
}

bool PartialNest::place(int id, IdSet slides) {
  const Slot& slot = plan_->slots[id];
  const Layout& layout = problem_.layouts[slot.step.id];
  double& room = room_[slot.step.level];
  const double needed = slot.space * layout.footprint(tiling_.tile());
  if (needed > room) return false;
  for (const int dimension : Ids(layout.plain | layout.windowed)) {
    const Bounds& bounds = problem_.rules[slot.step.level].extents[dimension];
    if (!bounds.contains(tiling_.tile()[dimension])) return false;
  }
  taken_.push_back(std::exchange(room, room - needed));
  nodes_.push_back(slot.step);
  State& state = change(id);
  state.position = ++now_.nodes;
  state.slides = slides;
  if (has(plan_->lanes, id)) measure_tiles(id);
  const bool lowest = (now_.placed & plan_->in_memories) == 0;
  now_.placed |= only(id);
  if (slot.retains) {
    now_.running |= only(id);
  } else {
    state.top = now_.nodes;
  }
  price(id, kAll);
  if (lowest && problem_.architecture.compute.lanes > 1) update_steps();
  return true;
}

void PartialNest::end_runs(IdSet slots) {
  for (const int id : Ids(slots & now_.running)) {
    State& state = change(id);
    state.top = now_.nodes;
    state.slides = 0;
    price(id, 0);
  }
  now_.running &= ~slots;
}

void PartialNest::limit_runs(IdSet slots, IdSet dimensions) {
  for (const int id : Ids(slots)) {
    change(id);
    price(id, dimensions);
  }
}

void PartialNest::add_for(int dimension, Count tile) {
  const IdSet sliding = sliders(dimension);
  end_runs(now_.running & ~stayers(dimension) & ~sliding);
  nodes_.push_back({Step::Kind::kFor, dimension, kNone, tiling_.tile()[dimension]});
  tiling_.push(dimension, now_.nodes++, tile);
  now_.running &= ~sliding;
  for (const int id : Ids(sliding)) {
    State& state = change(id);
    state.top = now_.nodes;
    state.slides = only(dimension);
    price(id, 0);
  }
  const bool uneven = tiling_.splits_unevenly(dimension);
  if (uneven) price_all();
  if (uneven || tiling_.spread_left(dimension) > 1) update_steps();
  if ((now_.placed & plan_->in_memories) == 0) learned_ = 0;
}

bool PartialNest::add_parallel(int id, Count most_tile) {
  const Spoke& spoke = tiling_.spoke(id);
  const Count inner = tiling_.tile()[spoke.dimension];
  const Count tile = std::min({saturating_mul(inner, spoke.count), most_tile,
                               allowed_tile(spoke.dimension), problem_.sizes[spoke.dimension]});
  if (ceil_div(tile, inner) != spoke.count) return false;
  if (problem_.options.exact_tiles && tile % inner != 0) return false;
  nodes_.push_back({Step::Kind::kParallel, spoke.dimension, spoke.fanout, inner});
  tiling_.push(spoke.dimension, now_.nodes++, tile, id);
  for (const int slot : Ids(sliders(spoke.dimension)))
    change(slot).slides &= ~only(spoke.dimension);
  if (tiling_.splits_unevenly(spoke.dimension)) update_steps();
  return true;
}

bool PartialNest::add_parallels(IdSet spokes, const Shape& most_tiles) {
  bool moved = false;
  for (const int id : Ids(spokes)) {
    const int dimension = tiling_.spoke(id).dimension;
    // Until now each was taken to stand right above the keeps.
    moved = moved || tiling_.tile()[dimension] > 1 || !problem_.goals[dimension].empty();
    if (!add_parallel(id, most_tiles[dimension])) return false;
  }
  if (moved) price_all();
  return true;
}

bool PartialNest::raise_floor() {
  const IdSet open = plan_->outermost & (unplaced() | now_.running);
  const IdSet started = open & now_.running;
  // Once an outer keep is placed, its own count soon says more.
  if (!several(open) || (plan_->outermost & now_.placed & ~inside_fanouts_) != 0) return false;
  auto cached = std::ranges::find_if(groups_, [&](const CachedGroup& each) {
    return each.open == open && each.started == started;
  });
  if (cached == groups_.end()) {
    members_.clear();
    for (const int id : Ids(open)) {
      const Slot& slot = plan_->slots[id];
      double instances = 1;
      for (const Spoke& spoke : tiling_.spread()) {
        if (spoke.fanout < slot.step.level && !has(plan_->foreign_to[spoke.dimension], id)) {
          instances *= static_cast<double>(spoke.count);
        }
      }
      const bool is_started = has(started, id);
      members_.push_back({slot.step.id, slot.step.level, is_started ? 0 : slot.space / instances,
                          slot.weight * problem_.tensor_sizes[slot.step.id], is_started});
    }
    cached = groups_.insert(cached, {open, started, &floors_.group(members_)});
  }
  Shape tile = tiling_.tile();
  for (const int id : Ids(tiling_.spread_dimensions())) {
    tile[id] = std::min(saturating_mul(tile[id], tiling_.spread_left(id)), problem_.sizes[id]);
  }
  const double before = now_.floored == open ? now_.floor : 0;
  now_.floor = floors_.least(*cached->group, tile, before);
  now_.floored = open;
  return now_.floor > before;
}

double PartialNest::outer_shortfall() const {
  double shortfall = now_.floor;
  for (const int id : Ids(now_.floored))
    shortfall -= plan_->slots[id].weight * states_[id].supplied;
  return shortfall;
}

/// A keep can be in both floors, which then cannot both charge its traffic. Where the outer floor
/// has something to add, the inner one leaves most of that price to it, so that the two add up.
double PartialNest::choose_rebate() const {
  if (!(outer_shortfall() > 0)) return 0;
  double price = plan_->floor_price.energy();
  for (const int id : Ids(plan_->outermost)) {
    const Slot& slot = plan_->slots[id];
    price = std::min(price, slot.views.back().safe_price.energy() / slot.weight);
  }
  return kRebateShare * price;
}

double PartialNest::rebated_energy(int id, double rebate) const {
  const State& state = states_[id];
  const double units = has(plan_->outermost, id) ? plan_->slots[id].weight * state.supplied : 0;
  return state.meters.energy() - rebate * units;
}

bool PartialNest::raise_inner_floor() {
  const double rebate = choose_rebate();
  const IdSet spokes = tiling_.spokes_left();
  IdSet open = unplaced() | now_.running;
  members_.clear();
  for (const int id : Ids(open)) {
    const Slot& slot = plan_->slots[id];
    const bool next = spokes != 0 ? slot.step.level > tiling_.spoke(*Ids(spokes)).fanout
                                  : !has(plan_->outermost, id);
    if (!next || slot.safe_offset.energy() != 0) {
      open &= ~only(id);
      continue;
    }
    // A run that was taken to end with its stretch may have a lower cost than it says.
    if (has(now_.running, id)) limit_runs(only(id), kAll);
    double cost = rebated_energy(id, rebate);
    for (const int dimension : Ids(problem_.layouts[slot.step.id].foreign))
      cost /= slot.forced_visits[dimension];
    members_.push_back({slot.step.id, slot.step.level, slot.space, cost, has(now_.running, id)});
  }
  if (members_.size() < 2) return false;
  now_.inner_floor = solver_.least(members_, tiling_.tile(), tiling_.spread_left(), room_, 0);
  now_.inner_floored = open;
  now_.rebate = rebate;
  return true;
}

void PartialNest::learn(const Cost& cost) {
  const int first = used_fanouts_ != 0 ? std::countr_zero(used_fanouts_) : problem_.level_count();
  for (int id = first; id <= problem_.level_count(); ++id) {
    learned_ = std::max(learned_, static_cast<double>(cost.levels[id].cycles) / problem_.runs);
  }
}

Point PartialNest::streaming_bound() const {
  Meters sum = plan_->fixed;
  for (const State& state : states_) sum.add(state.meters);
  const double shortfall = outer_shortfall();
  double inner_shortfall = now_.inner_floor;
  for (const int id : Ids(now_.inner_floored)) inner_shortfall -= rebated_energy(id, now_.rebate);
  if (shortfall == kInfinity || inner_shortfall == kInfinity) return {kInfinity, kInfinity};
  if (shortfall > 0) {
    sum.add(plan_->floor_price, shortfall);
    // One keep's traffic could make up for both.
    if ((now_.floored & now_.inner_floored) != 0)
      inner_shortfall -= (plan_->floor_price.energy() - now_.rebate) * shortfall;
  }
  sum.energy() += std::max(inner_shortfall, 0.0);
  double cycles = now_.steps;
  for (int meter = 1; meter < plan_->meter_count; ++meter) {
    cycles = std::max(cycles, sum.values[meter] * per_instance_.values[meter]);
  }
  return {std::max(sum.energy(), 0.0), std::max(problem_.whole_cycles(cycles), learned_)};
}

Point PartialNest::bound() const {
  Point point = streaming_bound();
  if (plan_->is_timed()) point.cycles = std::max(point.cycles, staged_cycles());
  return point;
}

void PartialNest::complete(Draft& draft) const {
  draft.clear();
  for (const int id : Ids(tiling_.unfinished())) {
    draft.push_back({Step::Kind::kFor, id, kNone, tiling_.tile()[id]});
  }
  draft.insert(draft.end(), nodes_.rbegin(), nodes_.rend());
}

}  // namespace einloom::mapper

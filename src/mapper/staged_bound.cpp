// The part of a partial nest's bound that comes from its stages.

#include <cmath>

#include "mapper/partial_nest.hpp"

namespace einloom::mapper {
namespace {

/// The lanes that are still to share one memory's room. With a share `r` of it, a lane takes at
/// least `busy + need / r` cycles, so no split lets all be quicker than they are on average.
struct Rivals {
  IdSet lanes = 0;
  int level = kNone;
  double need = 0;
  double weighted_busy = 0;
  double least_busy = kInfinity;
  double least_price = kInfinity;  ///< The need that a unit of a floor adds.

  double cycles(double room, double shortfall) const {
    const double more = shortfall > 0 ? shortfall * least_price : 0;
    return (weighted_busy + more * least_busy) / (need + more) + (need + more) / room;
  }
};

}  // namespace

void PartialNest::measure_tiles(int id) {
  const Layout& layout = problem_.layouts[plan_->slots[id].step.id];
  Shape last = tiling_.tile();
  for (const int dimension : Ids(problem_.dimensions)) {
    const bool nested = problem_.goals[dimension].empty() && !has(inside_fanouts_, id);
    last[dimension] = nested ? (problem_.sizes[dimension] - 1) % last[dimension] + 1 : 1;
  }
  states_[id].first_tile = layout.footprint(tiling_.tile());
  states_[id].last_tile = layout.footprint(last);
}

/// How many instances' tiles the parents supply at a step.
double PartialNest::copies(const Slot& slot) const {
  double count = 1;
  for (const Spoke& spoke : tiling_.spread()) {
    const bool shared = has(slot.views.back().sharing, spoke.fanout) &&
                        has(problem_.layouts[slot.step.id].foreign, spoke.dimension);
    if (spoke.fanout < slot.step.level && !shared) count *= static_cast<double>(spoke.count);
  }
  return count;
}

/// No work is done during a lane's first fill or its last write-back, or during any transfer of a
/// lane with one buffer. And a buffer is taken for each tile's transfer, latency and work.
double PartialNest::staged_cycles() const {
  Meters first_fills;
  Meters exposed = plan_->exposed;
  double least_latency = kInfinity;
  double ramp_up = 0;
  double drain = 0;
  double longest = 0;
  Rivals rivals;
  for (const int id : Ids(plan_->lanes)) {
    const Slot& slot = plan_->slots[id];
    const State& state = states_[id];
    const bool placed = has(now_.placed, id);
    const bool output = slot.step.id == problem_.output();
    const double first =
        placed ? state.first_tile : problem_.layouts[slot.step.id].footprint(tiling_.tile());
    const double at_the_end = !output ? first : placed ? state.last_tile : 1;
    const double refills = output && has(plan_->outermost, id)
                               ? std::max(state.supplied - problem_.fresh_outputs, 0.0)
                               : 0;
    double transfers = 0;
    double end_transfer = 0;
    for (int meter = 1; meter < plan_->meter_count; ++meter) {
      const double price = slot.transfer.values[meter];
      const double all = (state.supplied * price + refills * slot.refill.values[meter]) *
                         per_instance_.values[meter];
      transfers = std::max(transfers, all);
      end_transfer = std::max(end_transfer, price * at_the_end);
      if (!output) first_fills.values[meter] += price * first;
      exposed.values[meter] += slot.buffers == 1 ? all : price * at_the_end;
    }
    double& end = output ? drain : ramp_up;
    end = std::max(end, end_transfer + slot.latency);
    if (!output) least_latency = std::min(least_latency, slot.latency);
    const double largest = placed ? first : room_[slot.step.level] / slot.space;
    const double tiles =
        largest > 0 ? std::max((state.supplied + refills) / (largest * state.copies), 1.0) : 1;
    longest = std::max(longest, (now_.steps + transfers + tiles * slot.latency) / slot.buffers);
    if (placed || slot.latency == 0 || largest <= 0) continue;
    if (std::exchange(rivals.level, slot.step.level) != slot.step.level)
      rivals = {.level = slot.step.level};
    const double busy = (now_.steps + transfers) / slot.buffers;
    const double price = slot.latency * slot.space / (slot.buffers * state.copies);
    rivals.lanes |= only(id);
    rivals.need += (state.supplied + refills) * price;
    rivals.weighted_busy += (state.supplied + refills) * price * busy;
    rivals.least_busy = std::min(rivals.least_busy, busy);
    rivals.least_price = std::min(rivals.least_price, price / slot.weight);
  }
  if (rivals.need > 0 && rivals.need < kInfinity) {
    const double shortfall = (now_.floored & ~rivals.lanes) == 0 ? outer_shortfall() : 0;
    longest = std::max(longest, rivals.cycles(room_[rivals.level], shortfall));
  }
  if (least_latency < kInfinity)
    ramp_up = std::max(ramp_up, std::ranges::max(first_fills.values) + least_latency);
  const double idle = std::max(std::ranges::max(exposed.values), ramp_up + drain);
  return problem_.whole_cycles(std::max(longest, now_.steps + idle));
}

}  // namespace einloom::mapper

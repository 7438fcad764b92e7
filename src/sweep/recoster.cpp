#include "sweep/recoster.hpp"

#include <algorithm>

#include "api/evaluate.hpp"
#include "ir/cascade.hpp"

namespace einloom::sweep {
namespace {

std::pair<IdSet, IdSet> metered_levels(const Architecture& architecture) {
  std::pair<IdSet, IdSet> metered;
  for (int id = 0; id < std::ssize(architecture.levels); ++id) {
    const Level& level = architecture.levels[id];
    if (level.bandwidth.limited()) metered.first |= only(id);
    if (level.fanout() != nullptr && level.fanout()->energy != 0) metered.second |= only(id);
  }
  return metered;
}

}  // namespace

void Recoster::changed(std::size_t layers, Reach reach) {
  states_.resize(layers);
  for (State& state : states_) state.stale = std::max(state.stale, reach);
}

const std::optional<Error>& Recoster::update(const Layer& layer, std::size_t id) {
  State& state = states_[id];
  if (layer.error) return layer.error;
  if (state.stale == Reach::kChip) return state.error;
  if (layer.architecture->gpu ||
      is_cascade(layer.workload, *layer.architecture, layer.mapping.get())) {
    LayerResult result = std::move(evaluate({{layer}, {}, {}}).layers.front());
    state.error = std::move(result.error);
    if (result.cost) state.cost = std::move(*result.cost);
    state.stale = Reach::kChip;
    return state.error;
  }
  try {
    cost_anew(layer, state);
    state.stale = Reach::kChip;
  } catch (const Error& error) {
    state.error = error.or_at(layer.mapping->source);
    state.stale = Reach::kCounts;
  }
  return state.error;
}

void Recoster::cost_anew(const Layer& layer, State& state) {
  const std::pair<IdSet, IdSet> metered = metered_levels(*layer.architecture);
  if (std::exchange(state.metered, metered) != metered || state.stale >= Reach::kCounts) {
    resolve(layer.workload, *layer.architecture, *layer.mapping, state.design);
    model_.count(state.design, state.counts);
  }
  price(state.design, state.counts, state.cost);
  if (state.stale >= Reach::kTiming) state.cycles.reset();
  state.error = check_fit(state.design, state.cost);
  if (state.error) return;
  Cost& cost = state.cost;
  if (!state.cycles) {
    const auto time = [&] {
      model_.time(state.design, state.counts, cost);
      return cost.cycles;
    };
    state.cycles = is_staged(state.design) ? timings_.cycles(state.design, time) : cost.cycles;
  }
  cost.utilisation *= real(cost.cycles) / real(*state.cycles);
  cost.cycles = *state.cycles;
}

}  // namespace einloom::sweep

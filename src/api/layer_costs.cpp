#include "api/layer_costs.hpp"

#include "api/notes.hpp"

namespace einloom {
namespace {

void add(const Cost& cost, Totals& total) {
  total.operations = checked_add(total.operations, cost.operations);
  total.compute_cycles = checked_add(total.compute_cycles, cost.compute_cycles);
  total.cycles = checked_add(total.cycles, cost.cycles);
  total.energy += cost.energy;
}

void take_costs(const Cascade& cascade, std::vector<Cost> parts, LayerResult& outcome) {
  outcome.cost = join_costs(cascade, parts);
  outcome.error = check_fit(cascade, parts);
  for (std::size_t id = 0; id < parts.size() && parts.size() > 1; ++id) {
    outcome.einsums.push_back(
        {cascade.workload->einsums[id].tensors.back().name, std::move(parts[id])});
  }
}

}  // namespace

void resolve_layer(const Layer& layer, Resolved& into) {
  if (layer.error || !layer.mapping) {
    into = layer.error ? *layer.error : no_mapping(layer);
    return;
  }
  try {
    if (is_cascade(layer.workload, *layer.architecture, layer.mapping.get())) {
      into = resolve_cascade(layer.workload, *layer.architecture, *layer.mapping);
      return;
    }
    if (!std::holds_alternative<Design>(into)) into.emplace<Design>();
    resolve(layer.workload, *layer.architecture, *layer.mapping, std::get<Design>(into));
  } catch (const Error& error) {
    into = error.or_at(layer.mapping->source);
  }
}

Result cost_layers(const Network& network,
                   const std::function<const Resolved&(std::size_t)>& resolved_at,
                   Costing& costing) {
  Result result;
  result.notes = network.notes;
  result.layers.reserve(network.layers.size());
  for (const Layer& layer : network.layers) {
    const Resolved& resolved = resolved_at(result.layers.size());
    LayerResult& outcome = result.layers.emplace_back();
    outcome.name = layer.name;
    if (!layer.workload.einsums.empty()) outcome.operations = count_points(layer.workload);
    try {
      if (const auto* design = std::get_if<Design>(&resolved)) {
        outcome.error = check_fit(*design, outcome.cost.emplace(costing.cost(*design)));
        note_unused(*design, result.notes);
      } else if (const auto* cascade = std::get_if<Cascade>(&resolved)) {
        take_costs(*cascade, costing.costs(*cascade), outcome);
        for (const Cascade::Part& part : cascade->parts) note_unused(part.design, result.notes);
      } else {
        outcome.error = std::get<Error>(resolved);
      }
      if (!outcome.error) add(*outcome.cost, result.total);
    } catch (const Error& error) {
      outcome.cost.reset();
      outcome.error = error.or_at(layer.mapping->source);
    }
  }
  drop_repeats(result.notes);
  return result;
}

}  // namespace einloom

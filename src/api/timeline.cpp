#include "api/timeline.hpp"

#include <algorithm>

#include "api/layers.hpp"
#include "formats/output_file.hpp"
#include "formats/results/timeline_text.hpp"
#include "model/gpu_kernel.hpp"
#include "sim/kernel_events.hpp"

namespace einloom {
namespace {

/// Each has a timeline of its own.
Count count_einsums(const Network& network) {
  Count einsums = 0;
  for (const Layer& layer : network.layers) einsums += std::ssize(layer.workload.einsums);
  return std::max<Count>(einsums, 1);
}

}  // namespace

void check_timeline_steps(const Network& network, Count max_steps) {
  const Count einsums = count_einsums(network);
  if (saturating_mul(max_steps, einsums) <= kMaxTimelineSteps) return;
  throw Error(
      {}, "the timelines of {} Einsums may have {} steps in all; ask for fewer, or pick a layer",
      einsums, kMaxTimelineSteps);
}

Timeline timeline(const Design& design, Count max_steps, const Poll& poll) {
  Model model;
  Timeline events;
  const sim::EventOptions options{&events, max_steps, poll};
  if (design.architecture->gpu) {
    Counts counts;
    model.count(design, counts);
    Cost cost;
    price(design, counts, cost);
    sim::run_kernel(design, model::describe_kernel(design, counts, cost), options);
  } else {
    const model::ScheduleScript script = model.script(design);
    sim::run_events(design, model.pipeline(), script, options);
  }
  return events;
}

std::vector<LayerTimeline> timelines(const Network& network, const Result& result, Count max_steps,
                                     const Poll& poll) {
  std::vector<LayerTimeline> all;
  check_timeline_steps(network, max_steps);
  Count start = 0;
  for (std::size_t id = 0; id < network.layers.size(); ++id) {
    const Layer& layer = network.layers[id];
    const LayerResult& outcome = result.layers[id];
    if (outcome.error) continue;
    const Cascade cascade = resolved_cascade(layer);
    for (std::size_t part = 0; part < cascade.parts.size(); ++part) {
      const bool alone = outcome.einsums.empty();
      all.push_back(
          {alone ? layer.name : formatted("{}: {}", layer.name, outcome.einsums[part].name), start,
           timeline(cascade.parts[part].design, max_steps, poll)});
      start += (alone ? *outcome.cost : outcome.einsums[part].cost).cycles;
    }
  }
  return all;
}

void write_trace(const Network& network, Result& result, const std::string& path,
                 std::optional<Count> max_steps, const Poll& poll) {
  const Count steps = max_steps.value_or(ceil_div(kTracedSteps, count_einsums(network)));
  const std::vector<LayerTimeline> layers = timelines(network, result, steps, poll);
  write_file(path, to_trace(layers));
  if (std::ranges::all_of(layers, [](const LayerTimeline& layer) { return layer.timeline.whole; }))
    return;
  result.notes.push_back(
      formatted("the trace has a layer's first {} steps; --steps sets how many", steps));
}

}  // namespace einloom

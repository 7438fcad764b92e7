#include "api/evaluate.hpp"
#include "api/layer_costs.hpp"
#include "model/gpu_kernel.hpp"
#include "sim/kernel_events.hpp"
#include "sim/simulator.hpp"

namespace einloom {
namespace {

/// Whether layers have too many elements to execute. That is an Error unless some have stages.
bool is_too_large(std::span<const Resolved> layers, Count max_operations) {
  Bits operations = 0;
  bool any_staged = false;
  std::optional<Error> too_large;
  const auto add = [&](const Design& design) {
    operations += design.operations;
    any_staged = any_staged || is_staged(design) || design.architecture->gpu;
    try {
      if (!too_large) too_large = check_simulable(design);
    } catch (const Error&) {
      return;  // A count that overflows will be reported as the layer's error.
    }
  };
  for (const Resolved& layer : layers) {
    if (const auto* design = std::get_if<Design>(&layer)) add(*design);
    if (const auto* cascade = std::get_if<Cascade>(&layer)) {
      for (const Cascade::Part& part : cascade->parts) add(part.design);
    }
  }
  if (operations > max_operations) {
    too_large =
        Error({},
              "too large to simulate: {} operations, and the limit is {}; 'eval' gives the same "
              "counts at once, or raise the limit (--max-operations)",
              operations, max_operations);
  }
  if (too_large && !any_staged) throw Error(*too_large);
  return too_large.has_value();
}

/// Executes each layer's elements or, if they are too many, just the events of its tiles.
class Simulator : public Costing {
 public:
  Simulator(bool by_tile, Count max_steps, const Poll& poll)
      : by_tile_(by_tile), max_steps_(max_steps), options_{.poll = poll} {}

  Cost cost(const Design& design) override {
    Events events(design, by_tile_);
    return finish(
        design, by_tile_ ? count(design) : simulate(design, options_.poll, events.recording.get()),
        events);
  }

  std::vector<Cost> costs(const Cascade& cascade) override {
    std::deque<Events> events;
    std::vector<sim::Recording*> recordings;
    for (const Cascade::Part& part : cascade.parts)
      recordings.push_back(events.emplace_back(part.design, by_tile_).recording.get());
    const std::vector<Counts> executed =
        by_tile_ ? std::vector<Counts>() : simulate(cascade, options_.poll, recordings);
    std::vector<Cost> costs;
    for (std::size_t id = 0; id < events.size(); ++id) {
      const Design& design = cascade.parts[id].design;
      costs.push_back(finish(design, by_tile_ ? count(design) : executed[id], events[id]));
    }
    return costs;
  }

 private:
  struct Events {
    Events(const Design& design, bool by_tile)
        : staged(is_staged(design) && !design.architecture->gpu) {
      if (staged) pipeline.prepare(design);
      if (staged && !by_tile) recording = std::make_unique<sim::Recording>(design, pipeline);
    }

    bool staged;
    Pipeline pipeline;
    std::unique_ptr<sim::Recording> recording;
  };

  Counts count(const Design& design) {
    Counts counts;
    model_.count(design, counts);
    return counts;
  }

  Cost finish(const Design& design, const Counts& counts, const Events& events) {
    if (options_.poll) options_.poll();
    Cost cost;
    price(design, counts, cost);
    if (design.architecture->gpu) {
      const Kernel kernel = model::describe_kernel(design, counts, cost);
      check_steps(saturating_mul(kernel.blocks, kernel.steps));
      set_time(design, kernel, sim::run_kernel(design, kernel, options_), cost);
    } else if (events.recording) {
      run(design, events.pipeline, *events.recording, cost);
    } else if (events.staged) {
      run(design, events.pipeline, model_.script(design), cost);
    }
    return cost;
  }

  void run(const Design& design, const Pipeline& pipeline, const Script& script, Cost& cost) const {
    check_steps(script.step_count());
    set_time(sim::run_events(design, pipeline, script, options_), cost);
  }

  void check_steps(Count steps) const {
    if (steps <= max_steps_) return;
    throw Error({},
                "too large to simulate: {} steps of tiles, and the limit is {}; use 'eval', or "
                "raise the limit (--max-operations)",
                steps, max_steps_);
  }

  bool by_tile_;
  Count max_steps_;
  sim::EventOptions options_;
  Model model_;
};

}  // namespace

Result simulate(const Network& network, Count max_operations, const Poll& poll) {
  std::vector<Resolved> layers(network.layers.size());
  for (std::size_t id = 0; id < layers.size(); ++id) resolve_layer(network.layers[id], layers[id]);
  const bool by_tile = is_too_large(layers, max_operations);
  Simulator simulator(by_tile, max_operations, poll);
  Result result = cost_layers(
      network, [&](std::size_t id) -> const Resolved& { return layers[id]; }, simulator);
  if (by_tile) {
    result.notes.emplace_back(
        "too many elements to execute (see --max-operations), so the events of whole tiles give "
        "the cycles, and the model gives the counts");
  }
  return result;
}

}  // namespace einloom

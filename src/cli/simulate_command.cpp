#include "api/evaluate.hpp"
#include "api/timeline.hpp"
#include "cli/command.hpp"
#include "cli/view_options.hpp"
#include "formats/numbers.hpp"
#include "formats/results/timeline_text.hpp"

namespace einloom::cli {
namespace {

class Simulate {
 public:
  std::vector<Option> options() {
    std::vector<Option> all = views_.options(shared_);
    all.push_back({"--max-operations", &limit_, "N",
                   "The most operations to execute. Past it, a design with stages is only timed"});
    all.push_back({"--trace", &trace_, "FILE", "Write the timeline, for ui.perfetto.dev"});
    all.push_back(
        {"--timeline", &chart_, "", "Show the start of the timeline", {"--json", "--csv"}});
    all.push_back(
        {"--steps", &steps_, "N",
         formatted("Steps of each Einsum's timeline; by default {} shown, and {} traced in all",
                   kChartedSteps, kTracedSteps)});
    return all;
  }

  ExitStatus run() {
    if (steps_ && !trace_ && !chart_) throw Error({}, "--steps needs --trace or --timeline");
    std::optional<Count> steps;
    if (steps_) steps = parse_count({*steps_}, "--steps", 1, kMaxTimelineSteps);
    if (trace_) shared_.check_output("--trace", *trace_, ".json");
    const Network network = views_.load(shared_);
    if (steps) check_timeline_steps(network, *steps);
    Result result = simulate(network, parse_count({limit_}, "--max-operations"));
    const ExitStatus status = views_.report(shared_, network, result, [&] {
      if (trace_) write_trace(network, result, *trace_, steps);
    });
    if (chart_) print(to_chart(timelines(network, result, steps.value_or(kChartedSteps))));
    return status;
  }

 private:
  SharedOptions shared_{Purpose::kCost};
  ViewOptions views_;
  std::string limit_ = std::to_string(kDefaultSimulationLimit);
  std::optional<std::string> trace_;
  std::optional<std::string> steps_;
  bool chart_ = false;
};

}  // namespace

Command simulate_command() {
  const auto self = std::make_shared<Simulate>();
  return {"simulate", "Cost a mapping by executing it, and check its result", self->options(),
          [self] { return self->run(); }, kLegend};
}

}  // namespace einloom::cli

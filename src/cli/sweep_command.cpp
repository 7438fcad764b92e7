#include <unistd.h>

#include <chrono>

#include "api/convert.hpp"
#include "api/python_child.hpp"
#include "cli/command.hpp"
#include "cli/interrupt.hpp"
#include "cli/progress_bar.hpp"
#include "cli/search_options.hpp"
#include "cli/shared_options.hpp"
#include "formats/numbers.hpp"
#include "formats/results/columns.hpp"
#include "sweep/writers.hpp"

namespace einloom::cli {
namespace {

using sweep::Sweep;

/// Where standard error is no terminal, so many seconds pass between two lines of progress.
constexpr double kProgressPeriod = 10;

struct SweepArguments {
  SharedOptions shared{Purpose::kConvert};
  sweep::Request request;
  std::vector<std::string> vary;
  std::optional<std::string> max_area;
  std::optional<std::string> max_power;
  SearchOptions search;
  std::optional<std::string> results;
  std::optional<std::string> scheduler;
  std::optional<std::string> report;
  std::optional<std::string> design;
  bool json = false;
  bool csv = false;
  bool front = false;
  bool traffic = false;
};

sweep::Request request_of(const SweepArguments& arguments) {
  sweep::Request request = arguments.request;
  request.inputs = arguments.shared.files();
  request.load = arguments.shared.load_options();
  request.layer = arguments.shared.layer();
  for (const std::string& text : arguments.vary) request.axes.push_back(sweep::parse_axis(text));
  if (arguments.max_area) request.max_area = parse_real({*arguments.max_area}, "--max-area");
  if (arguments.max_power) request.max_power = parse_real({*arguments.max_power}, "--max-power");
  request.search = arguments.search.parsed();
  return request;
}

Sweep open_stored(const SweepArguments& arguments, const sweep::Request& request) {
  const std::string& path = request.inputs.front();
  if (arguments.results || arguments.scheduler ||
      to_json(request) != to_json(sweep::Request{{path}})) {
    throw Error(
        {},
        "{} holds a sweep's results, which can only be shown; to go on with it, run its own "
        "command again",
        path);
  }
  return Sweep(sweep::ResultsReader(path));
}

void run_here(Sweep& sweep, int threads) {
  const auto start = std::chrono::steady_clock::now();
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  double next_line = kProgressPeriod;
  ProgressBar bar;
  sweep.run(threads, [&] {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const Count done = sweep.rows().size();
    const Count all = sweep.space().size();
    const std::string text = formatted("{} of {} points", grouped(done), grouped(all));
    bar.show({static_cast<double>(done) / static_cast<double>(all), elapsed.count()}, text);
    if (!on_terminal && elapsed.count() >= next_line) {
      tell("progress", text);
      next_line += kProgressPeriod;
    }
    return !InterruptCatcher::caught();
  });
}

/// Python writes the rows to a results file, from which they are then read.
void run_on_cluster(Sweep& sweep, const SweepArguments& arguments) {
  const File scratch = temporary_file();
  const std::string path =
      arguments.results.value_or(formatted("/dev/fd/{}", fileno(scratch.get())));
  const std::string request = to_json(sweep.request());
  try {
    python_output({.module = "einloom.clusters",
                   .arguments = {*arguments.scheduler, path},
                   .purpose = "--scheduler: Dask is reached",
                   .input = request});
  } catch (const std::logic_error&) {
    if (!InterruptCatcher::caught()) throw;
  }
  sweep.keep_in(path);
}

void work(Sweep& sweep, const SweepArguments& arguments, int threads) {
  const InterruptCatcher catcher;
  if (arguments.scheduler) return run_on_cluster(sweep, arguments);
  if (arguments.results) sweep.keep_in(*arguments.results);
  if (const Count done = sweep.rows().size(); done > 0) {
    tell("note", formatted("{} has {} of the {} points already", *arguments.results, grouped(done),
                           grouped(sweep.space().size())));
  }
  run_here(sweep, threads);
}

void show(const Sweep& sweep, const SweepArguments& arguments, int threads) {
  std::vector<sweep::TrafficCurve> curves;
  if (arguments.traffic || arguments.report) {
    curves = traffic_curves(sweep.request(), sweep.space(), threads, {});
  }
  // The report comes first, as a pipe that closes early ends the program while it prints.
  std::exception_ptr unreported;
  try {
    if (arguments.report) {
      const std::string json = report_json(sweep, curves);
      python_output({.module = "einloom.report.sweep",
                     .arguments = {*arguments.report},
                     .purpose = "--report: the page is made",
                     .input = json});
    }
  } catch (const Error&) {
    unreported = std::current_exception();
  }
  const auto write = arguments.json  ? sweep::write_json
                     : arguments.csv ? sweep::write_csv
                                     : sweep::write_table;
  write(sweep, {.only_front = arguments.front, .traffic = arguments.traffic ? &curves : nullptr},
        print);
  tell_outcome(sweep.notes(), {});
  if (unreported) std::rethrow_exception(unreported);
}

ExitStatus run(const SweepArguments& arguments) {
  sweep::Request request = request_of(arguments);
  // The threads are the sweep's, and no part of the request that its results file records.
  const int threads = std::exchange(request.search.threads, 0);
  const bool stored = sweep::is_results_file(request.inputs.front());
  if (!stored && request.axes.empty() && !arguments.traffic) {
    throw Error({},
                "say what to vary, as in --vary GLB.capacity=64KiB,128KiB, or name a results file");
  }
  if (arguments.report) {
    arguments.shared.check_output("--report", *arguments.report, ".html");
    if (sweep::is_results_file(*arguments.report)) {
      throw Error({}, "the report would replace the results in {}", *arguments.report);
    }
  }
  Sweep sweep = stored ? open_stored(arguments, request) : Sweep(request);
  if (arguments.design) {
    print(convert(sweep.design(parse_count({*arguments.design}, "--design", 0)), "native"));
    return kSuccess;
  }
  if (arguments.csv && arguments.traffic && !arguments.report && !arguments.results) {
    const auto curves = traffic_curves(sweep.request(), sweep.space(), threads, {});
    write_csv(sweep, {.traffic = &curves}, print);
    return kSuccess;
  }
  if (!stored) work(sweep, arguments, threads);
  sweep.close();
  show(sweep, arguments, threads);
  if (!stored && !sweep.complete()) return kInterrupted;
  if (sweep.rows().feasible() > 0) return kSuccess;
  tell("error", "no point is feasible");
  return kLayerFailed;
}

}  // namespace

Command sweep_command() {
  const auto arguments = std::make_shared<SweepArguments>();
  Command command{"sweep", "Map or cost many designs, and find their Pareto front",
                  arguments->shared.options(), [arguments] { return run(*arguments); }};
  std::ranges::copy(arguments->search.options(), std::back_inserter(command.options));
  command.options.insert(
      command.options.end(),
      {{"--vary", &arguments->vary, "NAME=VALUES",
        "LEVEL.KEY, a workload's parameter, sizes.DIM, bits, pes, arch or dataflow. Values are "
        "like 8,16 or 8..64:8 or 64KiB..1MiB:x2"},
       {"--max-area", &arguments->max_area, "MM2", "Larger designs are infeasible"},
       {"--max-power", &arguments->max_power, "MW", "Designs that draw more milliwatts are too"},
       {"--fixed", &arguments->request.fixed, "", "Cost the design's own mapping; do not search"},
       {"--results", &arguments->results, "FILE",
        "Write rows there as they are done, and resume from it. As FILE, it is shown again"},
       {"--scheduler", &arguments->scheduler, "ADDRESS", "Run on this Dask cluster", {"--threads"}},
       {"--json", &arguments->json, "", "Print JSON"},
       {"--csv", &arguments->csv, "", "Print CSV", {"--json"}},
       {"--front", &arguments->front, "", "Print only the Pareto front"},
       {"--traffic", &arguments->traffic, "",
        "Add the least off-chip traffic against buffer size; with --csv, print only that"},
       {"--report", &arguments->report, "FILE", "Also write an HTML page"},
       {"--design",
        &arguments->design,
        "POINT",
        "Only print that point's design, for 'map' or 'eval'",
        {"--json", "--csv", "--front", "--traffic", "--report", "--results", "--scheduler"}}});
  return command;
}

}  // namespace einloom::cli

// Runs a job of everything.py through the C++ library, from its file to the text of its result.
// Usage: einloom_verbs VERB FILE OPTIONS_AS_JSON. It prints the least seconds of its runs, by the
// clock and on the cores.

#include <chrono>
#include <cstdio>
#include <ctime>
#include <nlohmann/json.hpp>

#include "api/convert.hpp"
#include "api/emit.hpp"
#include "api/explain.hpp"
#include "api/load.hpp"
#include "api/map.hpp"
#include "api/timeline.hpp"
#include "formats/results/writers.hpp"
#include "sweep/writers.hpp"

namespace einloom {
namespace {

using Json = nlohmann::ordered_json;

/// Seconds, after which no further run starts.
constexpr double kBudget = 0.3;

std::string run_sweep(sweep::Request request, const Json& vary) {
  for (const auto& [name, values] : vary.items())
    request.axes.push_back(sweep::parse_axis(name + "=" + values.get<std::string>()));
  sweep::Sweep designs(std::move(request));
  designs.run(0, [] { return true; });
  std::string text;
  write_json(designs, {}, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string run(const std::string& verb, const std::vector<std::string>& files,
                const Json& options) {
  LoadOptions loading;
  if (options.contains("arch")) loading.architecture = options["arch"].get<std::string>();
  if (verb == "sweep") return run_sweep({files, loading}, options["vary"]);
  if (verb == "map" || verb == "emit") loading.purpose = Purpose::kSearch;
  Network network = load(files, loading);
  if (verb == "convert") return convert(network, "native");
  if (verb == "emit") return emit_cuda(std::move(network)).source;
  if (verb == "map") {
    MapOptions search;
    search.time_limit = options.value("time_limit", search.time_limit);
    return to_json(map(std::move(network), search).result);
  }
  Result result = verb == "simulate" || verb == "trace" ? simulate(network) : evaluate(network);
  if (verb == "trace") write_trace(network, result, "trace.json", std::nullopt);
  return verb == "explain" ? explain_text(network, result) : to_json(result);
}

void time_runs(const std::string& verb, const std::string& file, const Json& options) {
  using Clock = std::chrono::steady_clock;
  double least_clock = std::numeric_limits<double>::infinity();
  double least_cpu = least_clock;
  for (double spent = 0; spent < kBudget;) {
    const Clock::time_point start = Clock::now();
    const std::clock_t cpu = std::clock();
    run(verb, {file}, options);
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    least_clock = std::min(least_clock, seconds);
    least_cpu = std::min(least_cpu, static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC);
    spent += seconds;
  }
  std::printf("%g %g\n", least_clock, least_cpu);
}

}  // namespace
}  // namespace einloom

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  try {
    einloom::time_runs(argv[1], argv[2], einloom::Json::parse(argv[3]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

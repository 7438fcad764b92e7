// Reads MAESTRO's mapping and hardware files, and costs small layers as `eval`, `einloom maestro`
// and `simulate` do, which must agree. A hardware file may follow a line `---`.

#include <algorithm>
#include <stdexcept>

#include "api/convert.hpp"
#include "api/evaluate.hpp"
#include "api/load_maestro.hpp"
#include "api/maestro_run.hpp"
#include "fuzz.hpp"

namespace einloom {
namespace {

constexpr std::size_t kMostCostedLayers = 4;
constexpr Count kLargestCostedSize = 256;
constexpr Count kMostSimulatedOperations = 300;

bool is_cheap(const Layer& layer) {
  return !layer.error && std::ranges::all_of(layer.workload.dimensions, [](const Dimension& each) {
    return each.size <= kLargestCostedSize;
  });
}

Count cycles_in_the_csv(const Inputs& inputs) {
  std::vector<std::string> notes;
  const maestro::Hardware hardware = load_hardware(inputs, std::nullopt, notes);
  const MaestroResult result = run_maestro(load_layers(inputs, {}, notes), hardware);
  screen_report(result.rows, hardware);
  csv_rows(result.rows, hardware);
  if (!result.failures.empty()) throw Error({}, "a layer has no row");
  Count cycles = 0;
  for (const maestro::Row& row : result.rows) cycles = checked_add(cycles, row.summary.cycles);
  return cycles;
}

void compare(const Network& network, const Inputs& inputs) {
  const Result result = evaluate(network);
  const Count cycles = cycles_in_the_csv(inputs);
  if (std::ranges::any_of(result.layers, [](const auto& x) { return x.error.has_value(); })) return;
  if (cycles != result.total.cycles) throw std::logic_error("the CSV has other cycles");
  if (result.total.operations > kMostSimulatedOperations) return;
  const Result run = simulate(network);
  if (std::ranges::any_of(run.layers, [](const auto& x) { return x.error.has_value(); })) return;
  if (run.total.energy != result.total.energy) throw std::logic_error("the simulator disagrees");
  convert(network, "maestro");
}

}  // namespace

void fuzz(const std::string& text) {
  const std::size_t line = text.find("\n---\n");
  Inputs inputs;
  inputs.add(make_input(text.substr(0, line), "mapping.m"));
  if (line != std::string::npos) inputs.add(make_input(text.substr(line), "hardware.m"));
  const Network network = load_dataflows(inputs, {});
  if (network.layers.size() <= kMostCostedLayers && std::ranges::all_of(network.layers, is_cheap)) {
    compare(network, inputs);
  }
}

}  // namespace einloom

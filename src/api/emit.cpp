#include "api/emit.hpp"

#include <sstream>

#include "api/evaluate.hpp"
#include "api/layers.hpp"
#include "api/map.hpp"
#include "emit/product.hpp"
#include "formats/native/yaml_writer.hpp"
#include "mapper/gpu_candidates.hpp"

namespace einloom {
namespace {

void check_name(const std::string& name) {
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  if (!name.empty() && name.find_first_not_of(kAllowed) == std::string::npos) return;
  throw Error({}, "a kernel's name has only letters, digits and '_', which '{}' does not", name);
}

/// Throws the Errors that no mapping would cure, so that no search is run in vain.
void check_layer(const Network& network) {
  if (network.layers.size() != 1) {
    throw Error({}, "a kernel is that of one layer, and there are {}; choose one with --layer",
                network.layers.size());
  }
  const Layer& layer = network.layers.front();
  if (layer.error) throw Error(*layer.error);
  if (layer.workload.einsums.size() > 1) {
    throw Error({}, "a kernel is that of one Einsum, and '{}' has {}; choose one with --layer{}",
                layer.name, layer.workload.einsums.size(),
                layer.mapping ? ", from a design without a mapping" : "");
  }
  if (!layer.architecture || !layer.architecture->gpu) {
    throw Error(layer.architecture ? layer.architecture->source : Source(),
                "a kernel needs an architecture with a 'gpu' section, such as --arch h100");
  }
  check_workload(layer.workload, *layer.architecture);
  emit::recognise_product(layer.workload);
}

std::vector<std::string> heading(const Design& design, const Occupancy& use) {
  std::vector<std::string> lines;
  std::istringstream yaml(native::write_yaml(normal_mapping(design)));
  for (std::string line; std::getline(yaml, line);) lines.push_back(line);
  lines.emplace_back();
  lines.push_back(formatted("Predicted: {:.4g} ms on {} SMs, with {} registers for each thread.",
                            use.seconds * 1e3, design.architecture->gpu->sms, use.registers));
  return lines;
}

}  // namespace

std::vector<Layer> fastest_kernels(const Network& network, std::size_t count) {
  check_layer(network);
  Layer layer = network.layers.front();
  layer.mapping = nullptr;
  std::vector<Layer> layers;
  for (Mapping& mapping : mapper::fastest_kernels(layer, count)) {
    layers.emplace_back(layer).mapping = std::make_shared<const Mapping>(std::move(mapping));
  }
  return layers;
}

emit::CudaFile emit_cuda(Network network, const EmitOptions& options, const Watch& watch) {
  check_name(options.name);
  check_layer(network);
  Result result;
  if (network.layers.front().mapping && !options.fresh) {
    result = evaluate(network);
  } else {
    Mapped mapped =
        map(std::move(network), {.objective = Objective::kCycles, .fresh = options.fresh}, watch);
    network = std::move(mapped.network);
    result = std::move(mapped.result);
  }
  if (result.layers.front().error) throw Error(*result.layers.front().error);
  const Layer& layer = network.layers.front();
  const Design design = resolved(layer);
  try {
    const Occupancy& use = *result.layers.front().cost->gpu;
    emit::CudaFile file = emit::write_cuda(
        design, {options.name, design.resident.value_or(use.resident), heading(design, use)});
    file.notes.insert(file.notes.begin(), result.notes.begin(), result.notes.end());
    return file;
  } catch (const Error& error) {
    throw error.or_at(layer.mapping->source);
  }
}

}  // namespace einloom

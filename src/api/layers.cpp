#include "api/layers.hpp"

#include <algorithm>

namespace einloom {

void check_mapped(const Layer& layer) {
  if (layer.error) throw Error(*layer.error);
  if (!layer.mapping) throw no_mapping(layer);
  if (!layer.architecture) throw Error(layer.mapping->source, "this mapping needs an architecture");
}

Design resolved(const Layer& layer) {
  check_mapped(layer);
  Design design;
  resolve(layer.workload, *layer.architecture, *layer.mapping, design);
  return design;
}

Cascade resolved_cascade(const Layer& layer) {
  check_mapped(layer);
  return resolve_cascade(layer.workload, *layer.architecture, *layer.mapping);
}

std::vector<Layer> einsum_layers(const Layer& layer) {
  if (layer.workload.einsums.size() < 2) return {layer};
  std::vector<Layer> layers;
  for (int id = 0; id < std::ssize(layer.workload.einsums); ++id) {
    layers.push_back(
        {formatted("{}.{}", layer.name, layer.workload.einsums[id].tensors.back().name),
         workload_of(layer.workload, id), layer.architecture, nullptr, layer.error});
  }
  return layers;
}

Network only_layer(Network network, const std::string& name) {
  if (std::ranges::count(network.layers, name, &Layer::name) != 0) {
    std::erase_if(network.layers, [&](const Layer& layer) { return layer.name != name; });
    return network;
  }
  std::vector<Layer> einsums;
  for (const Layer& layer : network.layers) {
    if (!layer.mapping && layer.workload.einsums.size() > 1) {
      std::ranges::move(einsum_layers(layer), std::back_inserter(einsums));
    }
  }
  std::vector<Layer> chosen;
  std::ranges::copy_if(einsums, std::back_inserter(chosen), [&](const Layer& each) {
    return each.name == name || each.workload.einsums.front().tensors.back().name == name;
  });
  if (chosen.empty()) {
    std::vector<std::string_view> known;
    for (const Layer& layer : network.layers) known.emplace_back(layer.name);
    for (const Layer& layer : einsums) known.emplace_back(layer.name);
    throw unknown_name("layer", {name}, known);
  }
  network.layers = std::move(chosen);
  return network;
}

}  // namespace einloom

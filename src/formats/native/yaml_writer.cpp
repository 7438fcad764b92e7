#include "formats/native/yaml_writer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/native/reader.hpp"
#include "formats/native/writer.hpp"
#include "formats/native/yaml_emitter.hpp"
#include "formats/objective_text.hpp"

namespace einloom::native {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kLongestLine = 96;

/// Short values that hold no list of maps go on one line, except where an Einsum would need quotes.
bool fits_a_line(const Json& json) {
  if (json.contains("einsum")) return false;
  const auto has_maps = [](const Json& value) {
    return value.is_array() && std::any_of(value.begin(), value.end(),
                                           [](const Json& item) { return item.is_structured(); });
  };
  if (has_maps(json) || std::any_of(json.begin(), json.end(), has_maps)) return false;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace).size() <= kLongestLine;
}

void emit(const Json& json, yaml::Emitter& out, bool in_line) {
  if (json.is_string()) return out.text(json.get_ref<const std::string&>());
  if (!json.is_structured()) return out.literal(json.dump());
  json.is_array() ? out.begin_list(in_line) : out.begin_map(in_line);
  for (const auto& item : json.items()) {
    const Json& value = item.value();
    if (json.is_object()) out.text(item.key());
    emit(value, out, in_line || (item.key() != "einsum" && fits_a_line(value)));
  }
  json.is_array() ? out.end_list() : out.end_map();
}

/// Moves `key` from the layers to the design, if all layers have the same value.
void hoist(Json& layers, const char* key, Json& design) {
  const auto same = [&](const Json& layer) {
    return layer.contains(key) && layer[key] == layers.front()[key];
  };
  if (!std::all_of(layers.begin(), layers.end(), same)) return;
  design[key] = layers.front()[key];
  for (Json& layer : layers) layer.erase(key);
}

Json network_json(const Network& network) {
  if (network.layers.empty()) throw Error({}, "there is no layer to write");
  const bool shared =
      network.layers.size() > 1 && std::ranges::all_of(network.layers, [&](const Layer& layer) {
        return layer.architecture == network.layers.front().architecture;
      });
  const bool is_connected = network.connected && network.layers.size() > 1;
  Json layers = Json::array();
  for (const Layer& layer : network.layers) {
    if (layer.workload.einsums.empty() && layer.error) throw Error(*layer.error);
    Json& json = layers.emplace_back(workload_json(layer.workload, layer.name));
    if (is_connected) {
      for (const Name& dimension : layer.whole) json["whole"].push_back(dimension.text);
    }
    if (layer.architecture) {
      json["architecture"] =
          architecture_json(*layer.architecture, shared ? nullptr : &layer.workload);
    }
    if (layer.mapping) json["mapping"] = mapping_json(*layer.mapping);
  }
  Json design{{"version", kFormatVersion}, {"workload", nullptr}};
  hoist(layers, "architecture", design);
  hoist(layers, "mapping", design);
  if (is_connected) design["workload"]["connected"] = true;
  if (layers.size() == 1) {
    design["workload"] = layers.front();
  } else {
    design["workload"]["layers"] = layers;
  }
  if (network.objective) design["objective"] = objective_text(*network.objective);
  return design;
}

std::string yaml_text(const Json& json) {
  yaml::Emitter out;
  emit(json, out, false);
  return std::move(out).finish();
}

}  // namespace

std::string write_yaml(const Mapping& mapping) {
  return yaml_text({{"mapping", mapping_json(mapping)}});
}

std::string write_yaml(const Network& network) { return yaml_text(network_json(network)); }

std::string write_json(const Network& network) {
  return network_json(network).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace einloom::native

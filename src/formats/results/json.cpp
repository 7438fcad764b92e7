#include <algorithm>
#include <cmath>

#include "formats/json_text.hpp"
#include "formats/native/writer.hpp"
#include "formats/objective_text.hpp"
#include "formats/results/writers.hpp"

namespace einloom {
namespace {

using Json = nlohmann::ordered_json;

/// An ordered object copies its members whenever it grows, so make room first.
Json object_with_room(std::size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

Json resource_json(const LevelCost& level) {
  Json json = object_with_room(6);
  const bool memory = level.kind == LevelCost::Kind::kMemory;
  const bool compute = level.kind == LevelCost::Kind::kCompute;
  const bool fanout = level.kind == LevelCost::Kind::kFanout;
  json["kind"] = memory ? "memory" : compute ? "compute" : fanout ? "fanout" : "port";
  json["energy"] = level.energy;
  json["cycles"] = level.cycles;
  if (memory || fanout) json[memory ? "bytes" : "instances"] = level.needed;
  if (level.available) json[memory ? "capacity" : "size"] = *level.available;
  if (level.estimate) {
    json["estimate"] = {{"energy_per_byte", level.estimate->energy},
                        {"area", level.estimate->area}};
  }
  return json;
}

Json time_json(const Cost& cost) {
  Json stalls = Json::array();
  for (const LevelCost& level : cost.levels) {
    const auto add = [&](const char* cause, Count cycles) {
      if (cycles > 0)
        stalls.push_back({{"resource", level.name}, {"cause", cause}, {"cycles", cycles}});
    };
    add("bandwidth", level.bandwidth_stalls);
    add("latency", level.latency_stalls);
  }
  return {{"ramp_up", cost.ramp_up},
          {"compute", computing(cost)},
          {"stalls", std::move(stalls)},
          {"drain", cost.drain}};
}

Json gpu_json(const Occupancy& use) {
  return {{"blocks", use.blocks},
          {"threads", use.threads},
          {"registers", use.registers},
          {"resident", use.resident},
          {"resident_limited_by", use.resident_limit},
          {"occupancy", use.fraction},
          {"seconds", use.seconds}};
}

void add_cost(const Cost& cost, Json& json) {
  json["compute_cycles"] = cost.compute_cycles;
  json["cycles"] = cost.cycles;
  json["energy"] = cost.energy;
  json["utilisation"] = cost.utilisation;
  json["limited_by"] = limit_name(cost);
  json["time"] = time_json(cost);
  if (cost.gpu) json["gpu"] = gpu_json(*cost.gpu);
  Json levels = object_with_room(cost.levels.size());
  Json resources = object_with_room(cost.levels.size());
  for (int id = 0; id < std::ssize(cost.levels); ++id) {
    Json tensors = object_with_room(cost.tensors.size());
    for (const TensorCost& tensor : cost.tensors) {
      if (tensor.level != id) continue;
      Json& counts = tensors[tensor.tensor] = object_with_room(5);
      counts["reads"] = tensor.counts.reads;
      counts["writes"] = tensor.counts.writes;
      counts["tile"] = tensor.counts.tile;
      counts["reuse"] = tensor.reuse;
      counts["energy"] = tensor.energy;
    }
    if (!tensors.empty()) levels[cost.levels[id].name] = std::move(tensors);
    resources[cost.levels[id].name] = resource_json(cost.levels[id]);
  }
  json["levels"] = std::move(levels);
  json["resources"] = std::move(resources);
}

Json gap_json(double gap) { return std::isfinite(gap) ? Json(gap) : Json(); }

void add_front(const std::vector<TradeOff>& front, Json& json) {
  for (const TradeOff& point : front) {
    Json each{{"cycles", point.cycles}, {"energy", point.energy}};
    if (!point.mapping.nest.empty()) each["mapping"] = native::mapping_json(point.mapping);
    json["front"].push_back(std::move(each));
  }
}

void add_layer_search(const LayerSearchReport& search, Json& json) {
  json["search"] = {
      {"optimal", search.optimal}, {"gap", gap_json(search.gap)}, {"mapspace", search.mapspace}};
  add_front(search.front, json);
}

void add_search(const SearchReport& search, const std::vector<LayerResult>& layers, Json& json) {
  const bool found = std::ranges::any_of(
      layers, [](const LayerResult& layer) { return layer.search.has_value(); });
  json["search"] = {{"objective", objective_text(search.objective)},
                    {"optimal", search.optimal},
                    {"gap", found ? gap_json(search.gap) : Json()},
                    {"end", search.end == SearchReport::End::kFinished    ? "finished"
                            : search.end == SearchReport::End::kTimeLimit ? "time_limit"
                                                                          : "interrupted"}};
  if (search.unfused)
    json["search"]["unfused"] = {{"cycles", search.unfused->cycles},
                                 {"energy", search.unfused->energy}};
  // The only layer's front is the same, and has the mappings.
  add_front(layers.size() == 1 && found ? layers.front().search->front : search.front, json);
}

}  // namespace

std::string to_json(const Result& result) {
  Json json = object_with_room(5);
  Json& layers = json["layers"] = Json::array();
  Count failed = 0;
  for (const LayerResult& layer : result.layers) {
    Json& each = layers.emplace_back(object_with_room(15));
    each["name"] = layer.name;
    if (layer.error) {
      each["error"] = layer.error->what();
      ++failed;
    }
    if (layer.operations) each["operations"] = *layer.operations;
    if (layer.cost) add_cost(*layer.cost, each);
    for (const auto& [name, cost] : layer.einsums) {
      add_cost(cost,
               each["einsums"].emplace_back(Json{{"name", name}, {"operations", cost.operations}}));
    }
    if (layer.mapping) each["mapping"] = native::mapping_json(*layer.mapping);
    if (layer.search) add_layer_search(*layer.search, each);
  }
  json["total"] = {{"operations", result.total.operations},
                   {"compute_cycles", result.total.compute_cycles},
                   {"cycles", result.total.cycles},
                   {"energy", result.total.energy},
                   {"layers_left_out", failed}};
  if (result.search) add_search(*result.search, result.layers, json);
  json["notes"] = result.notes;
  return json_text(json, 2) + '\n';
}

}  // namespace einloom

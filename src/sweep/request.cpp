#include "sweep/request.hpp"

#include "formats/objective_text.hpp"
#include "sweep/stored_json.hpp"

namespace einloom::sweep {
namespace {

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename T>
void read_key(const Json& json, const char* key, T& target) {
  if (json.contains(key)) json[key].get_to(target);
}

template <typename T>
void read_key(const Json& json, const char* key, std::optional<T>& target) {
  if (json.contains(key) && !json[key].is_null()) target = json[key].get<T>();
}

Request request_of(const Json& json) {
  Request request;
  read_key(json, "inputs", request.inputs);
  read_key(json, "arch", request.load.architecture);
  read_key(json, "dataflow", request.load.dataflow);
  if (const Json pes = json.value("pes", Json()); !pes.is_null()) request.load.pes = count_of(pes);
  const Json settings = json.value("set", Json::object());
  for (const auto& [name, value] : settings.items()) request.load.settings[name] = count_of(value);
  if (request.load.pes == 0) throw Damaged();
  read_key(json, "layer", request.layer);
  read_key(json, "max-area", request.max_area);
  read_key(json, "max-power", request.max_power);
  read_key(json, "fixed", request.fixed);
  read_key(json, "fresh", request.search.fresh);
  read_key(json, "by-level", request.search.by_level);
  read_key(json, "exact-tiles", request.search.exact_tiles);
  read_key(json, "fusion", request.search.fusion);
  read_key(json, "time-limit", request.search.time_limit);
  read_key(json, "gap", request.search.gap);
  read_key(json, "release", request.release);
  std::optional<std::string> objective;
  read_key(json, "objective", objective);
  if (objective) request.search.objective = parse_objective({*objective});
  for (const Json& each : json.at("vary")) {
    Axis& axis = request.axes.emplace_back();
    for (const Json& varied : each) axis.push_back({varied.at("name"), varied.at("values")});
  }
  for (const auto& [name, parts] : json.at("files").items()) {
    for (const Json& file : parts) {
      request.files[name].push_back(make_input(file.at("text"), file.at("name")));
    }
  }
  return request;
}

}  // namespace

std::string Request::this_release() { return EINLOOM_RELEASE; }

std::string to_json(const Request& request) {
  const MapOptions& search = request.search;
  Json json{{"inputs", request.inputs},
            {"arch", or_null(request.load.architecture)},
            {"dataflow", or_null(request.load.dataflow)},
            {"pes", or_null(request.load.pes)},
            {"set", request.load.settings},
            {"layer", or_null(request.layer)},
            {"max-area", or_null(request.max_area)},
            {"max-power", or_null(request.max_power)},
            {"fixed", request.fixed},
            {"fresh", search.fresh},
            {"by-level", search.by_level},
            {"exact-tiles", search.exact_tiles},
            {"fusion", search.fusion},
            {"time-limit", search.time_limit},
            {"gap", search.gap},
            {"objective", search.objective ? Json(objective_text(*search.objective)) : Json()},
            {"release", request.release},
            {"vary", Json::array()},
            {"files", Json::object()}};
  for (const Axis& axis : request.axes) {
    Json& each = json["vary"].emplace_back();
    for (const auto& [name, items] : axis) each.push_back({{"name", name}, {"values", items}});
  }
  for (const auto& [name, parts] : request.files) {
    for (const InputFile& file : parts) {
      json["files"][name].push_back({{"name", *file.source.file}, {"text", file.text}});
    }
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Request read_request(std::string_view json) {
  if (std::optional<Request> request = read_stored(json, request_of)) return *std::move(request);
  throw Error({}, "the sweep's description has a key that is missing, or of the wrong type");
}

std::string difference(std::string_view json, std::string_view other) {
  const Json first = Json::parse(json);
  const Json second = Json::parse(other);
  if (first["release"] != second["release"]) return "the release of einloom";
  if (first["inputs"] != second["inputs"]) return "the list of files";
  for (const auto& [key, value] : first.items()) {
    if (key != "files" && value != second[key]) return "--" + key;
  }
  for (const auto& [name, parts] : first["files"].items()) {
    if (parts != second["files"].value(name, Json())) return formatted("the content of {}", name);
  }
  return "";
}

}  // namespace einloom::sweep

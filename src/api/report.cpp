#include "api/report.hpp"

#include <algorithm>

#include "api/explain.hpp"
#include "api/python_child.hpp"
#include "api/timeline.hpp"
#include "formats/explain/nest_text.hpp"
#include "formats/json_text.hpp"
#include "formats/output_file.hpp"
#include "formats/report/pictures.hpp"
#include "formats/results/timeline_text.hpp"
#include "formats/results/writers.hpp"
#include "ir/names.hpp"

namespace einloom {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMostPictured = 100;  ///< Einsums, of layers that differ.

std::optional<std::vector<Count>> point_in(const Workload& workload, const ReportWindow& window) {
  std::vector<Count> point(workload.dimensions.size());
  for (const auto& [name, value] : window.at) {
    const std::optional<int> id = find_dimension(workload, name);
    if (!id || !Range{0, workload.dimensions[*id].size}.contains(value)) return {};
    point[*id] = value;
  }
  return point;
}

Json timeline_json(const Timeline& timeline) {
  Json spans = Json::array();
  for (const auto& [track, kind, label, begin, end] : timeline.spans) {
    spans.push_back({{"track", track},
                     {"kind", kind_name(kind)},
                     {"label", label},
                     {"begin", begin},
                     {"end", end}});
  }
  return {{"tracks", timeline.tracks}, {"spans", std::move(spans)}, {"whole", timeline.whole}};
}

/// All that is quick to find.
Json outline_json(const explain::Explanation& explanation) {
  constexpr std::array kTopics{"accounts", "transfer", "time", "least"};
  const Design& design = explanation.design;
  const explain::Focus all(design, {});
  Json json{{"workload", explain::workload_text(*design.workload)},
            {"nest", explain::nest_text(design, explanation.cost)},
            {"explanation", explanation_json(explanation, all)}};
  for (const Tensor& tensor : design.einsum().tensors) json["tensors"].push_back(tensor.name);
  for (int id = 0; id < design.first_compute_keep(); ++id) {
    const Keep& keep = design.keeps[id];
    json["space"][explanation.place(id)][explanation.tensor(id)] =
        real(explanation.derivations[id].tile) * keep.bits / 8 * std::max(keep.stages, 1);
  }
  for (const auto& [topic, title, text] : passages(explanation, all)) {
    json["passages"].push_back(
        {{"topic", kTopics[static_cast<int>(topic)]}, {"title", title}, {"text", text}});
  }
  return json;
}

/// `whole` is the layer's workload, of which an Einsum may lack some dimensions.
void add_window(const explain::Explanation& explanation, const Workload& whole,
                const ReportWindow& window, bool pictured, Json& report) {
  const std::optional<std::vector<Count>> at = point_in(whole, window);
  std::vector<Count> point;
  for (const Dimension& dimension : explanation.design.workload->dimensions) {
    point.push_back(at ? (*at)[dimension_id(whole, {dimension.name})] : 0);
  }
  report["pictures"] =
      pictured ? report::pictures_json(explanation, point, window.steps) : Json::array();
  report["timeline"] = timeline_json(timeline(explanation.design, window.steps));
}

}  // namespace

std::optional<std::string> check_window(const Network& network, const ReportWindow& window) {
  if (window.steps < 1 || window.steps > kMaxWindowSteps) {
    throw Error({}, "a window has from 1 to {} steps, not {}", kMaxWindowSteps, window.steps);
  }
  const auto lacking = std::ranges::count_if(
      network.layers, [&](const Layer& layer) { return !point_in(layer.workload, window); });
  if (lacking == 0) return {};
  if (lacking < std::ssize(network.layers)) {
    return formatted("{} of the layers lack the window's point, and are pictured from their start",
                     lacking);
  }
  const Layer& layer = network.layers.front();
  for (const auto& [name, value] : window.at) {
    const Count size = layer.workload.dimensions[dimension_id(layer.workload, {name})].size;
    if (Range{0, size}.contains(value)) continue;
    throw Error({}, "the window cannot begin at {}={}; in '{}' it goes from 0 to {}", name, value,
                layer.name, size - 1);
  }
  return {};
}

std::string report_json(const Network& network, const Result& result,
                        const std::optional<ReportWindow>& window) {
  const std::optional<std::string> note = check_window(network, window.value_or(ReportWindow()));
  Json whole = Json::parse(to_json(result));
  if (note && std::ranges::count(result.notes, *note) == 0) whole["notes"].push_back(*note);
  std::map<std::string, std::size_t> firsts;
  std::size_t pictured = 0;
  const auto add = [&](std::size_t id, const Cascade& cascade, std::span<const Cost> costs) {
    Json& json = whole["layers"][id];
    Json reported = json;
    reported.erase("name");
    if (costs.size() > 1) {
      reported["report"] = {{"workload", explain::workload_text(*cascade.workload)},
                            {"nest", explain::nest_text(cascade, costs)}};
    }
    std::vector<explain::Explanation> explanations;
    for (std::size_t part = 0; part < costs.size(); ++part) {
      einsum_json(reported, part)["report"] =
          outline_json(explanations.emplace_back(cascade.parts[part].design, costs[part]));
    }
    const auto [first, is_new] = firsts.try_emplace(json_text(reported), id);
    if (!is_new) {
      json["same_as"] = first->second;
      return;
    }
    for (std::size_t part = 0; part < costs.size() && window; ++part) {
      add_window(explanations[part], *cascade.workload, *window, ++pictured <= kMostPictured,
                 einsum_json(reported, part)["report"]);
    }
    json.update(reported);
  };
  for_each_costed(network, result, add);
  return json_text(whole);
}

void write_report(const std::string& path, const std::string& title, std::string_view report,
                  const std::string& beside_title, std::string_view beside) {
  const std::string input = formatted("[{},{}]", report, beside);
  write_file(path, python_output({.module = "einloom.report.hand_over",
                                  .arguments = {title, beside_title},
                                  .purpose = path + ": a report is drawn",
                                  .input = input}));
}

}  // namespace einloom

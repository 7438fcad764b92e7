#include "api/explain.hpp"

#include <algorithm>

#include "api/layers.hpp"
#include "formats/explain/nest_text.hpp"
#include "formats/json_text.hpp"
#include "formats/results/writers.hpp"
#include "formats/text.hpp"
#include "ir/names.hpp"

namespace einloom {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string_view> names_in(const Layer& layer) {
  std::vector<std::string_view> names;
  if (!layer.architecture) return names;
  for (const Level& level : layer.architecture->levels) {
    if (level.memory() != nullptr) names.push_back(level.name.text);
  }
  for (const Einsum& einsum : layer.workload.einsums) {
    for (const Tensor& tensor : einsum.tensors) names.push_back(tensor.name);
  }
  return names;
}

bool has_name(const Layer& layer, const std::string& name) {
  return std::ranges::count(names_in(layer), name) > 0 ||
         std::ranges::any_of(layer.workload.einsums, [&](const Einsum& einsum) {
           return find_tensor(einsum, name).has_value();
         });
}

bool in_focus(const Layer& layer, std::span<const std::string> focus) {
  return focus.empty() ||
         std::ranges::any_of(focus, [&](const std::string& name) { return has_name(layer, name); });
}

/// A focus on some of a cascade's tensors or memories leaves out the Einsums that have none of
/// them.
bool in_focus(const Cascade& cascade, const Design& part, std::span<const std::string> focus) {
  const auto names_tensor_of = [&](const Einsum& einsum) {
    return std::ranges::any_of(
        focus, [&](const std::string& name) { return find_tensor(einsum, name).has_value(); });
  };
  const auto names_level_of = [&](const Architecture& machine) {
    return std::ranges::any_of(machine.levels, [&](const Level& level) {
      return std::ranges::count(focus, level.name.text) > 0;
    });
  };
  return (names_tensor_of(part.einsum()) ||
          std::ranges::none_of(cascade.workload->einsums, names_tensor_of)) &&
         (names_level_of(*part.architecture) || !names_level_of(*cascade.architecture));
}

/// The cost of a layer's only Einsum, without the levels that its compute unit does not reach.
Cost within_reach(Cost cost, const Design& design) {
  const std::string& unit = design.architecture->compute.name.text;
  if (cost.levels.back().name == unit) return cost;
  const LevelCost compute = *std::ranges::find(cost.levels, unit, &LevelCost::name);
  cost.levels.resize(design.compute_level());
  cost.levels.push_back(compute);
  cost.limited_by = std::min(cost.limited_by, design.compute_level());
  return cost;
}

std::string indented(std::string_view text) {
  std::string lines;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    lines += (end == 0 ? "" : "  ") + printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return lines;
}

}  // namespace

void check_focus(const Network& network, std::span<const std::string> focus) {
  for (const std::string& name : focus) {
    const auto has_it = [&](const Layer& layer) { return has_name(layer, name); };
    if (network.layers.empty() || std::ranges::any_of(network.layers, has_it)) continue;
    throw unknown_name("memory or tensor", {name}, names_in(network.layers.front()));
  }
}

void for_each_costed(
    const Network& network, const Result& result,
    const std::function<void(std::size_t, const Cascade&, std::span<const Cost>)>& visit) {
  for (std::size_t id = 0; id < network.layers.size(); ++id) {
    const LayerResult& outcome = result.layers.at(id);
    if (!outcome.cost) continue;
    const Cascade cascade = resolved_cascade(network.layers[id]);
    std::vector<Cost> costs;
    for (const EinsumResult& einsum : outcome.einsums) costs.push_back(einsum.cost);
    if (costs.empty()) costs.push_back(within_reach(*outcome.cost, cascade.parts.front().design));
    visit(id, cascade, costs);
  }
}

Json& einsum_json(Json& layer, std::size_t einsum) {
  return layer.contains("einsums") ? layer["einsums"][einsum] : layer;
}

std::string explain_text(const Network& network, const Result& result,
                         std::span<const std::string> focus) {
  check_focus(network, focus);
  std::string text;
  const auto add = [&](std::size_t id, const Cascade& cascade, std::span<const Cost> costs) {
    const Layer& layer = network.layers[id];
    if (!in_focus(layer, focus)) return;
    text += formatted("\n== Why {} costs this ==\n\n{}", printable(layer.name),
                      indented(explain::nest_text(cascade, costs)));
    for (std::size_t part = 0; part < costs.size(); ++part) {
      const Design& design = cascade.parts[part].design;
      if (!in_focus(cascade, design, focus)) continue;
      if (costs.size() > 1) {
        text +=
            formatted("\n-- The Einsum of {} --\n", printable(design.einsum().tensors.back().name));
      }
      for (const explain::Passage& passage :
           explain::passages({design, costs[part]}, {design, focus})) {
        text += formatted("\n{}\n{}", printable(passage.title), indented(passage.text));
      }
    }
  };
  for_each_costed(network, result, add);
  return text;
}

std::string explain_json(const Network& network, const Result& result,
                         std::span<const std::string> focus) {
  check_focus(network, focus);
  Json json = Json::parse(to_json(result));
  const auto add = [&](std::size_t id, const Cascade& cascade, std::span<const Cost> costs) {
    if (!in_focus(network.layers[id], focus)) return;
    for (std::size_t part = 0; part < costs.size(); ++part) {
      const Design& design = cascade.parts[part].design;
      if (!in_focus(cascade, design, focus)) continue;
      einsum_json(json["layers"][id], part)["explanation"] =
          explain::explanation_json({design, costs[part]}, {design, focus});
    }
  };
  for_each_costed(network, result, add);
  return json_text(json, 2) + '\n';
}

}  // namespace einloom

#include <cmath>
#include <map>

#include "formats/results/writers.hpp"
#include "formats/text.hpp"

namespace einloom {
namespace {

/// A memory and a tensor.
using Column = std::pair<std::string_view, std::string_view>;

/// In the order in which the layers have them. A connected network has thousands.
struct Columns {
  explicit Columns(const Result& result) {
    for (const LayerResult& layer : result.layers) {
      if (!layer.cost) continue;
      for (const TensorCost& tensor : layer.cost->tensors) {
        const Column column{layer.cost->levels[tensor.level].name, tensor.tensor};
        if (positions.try_emplace(column, all.size()).second) all.push_back(column);
      }
    }
  }

  std::vector<Column> all;
  std::map<Column, std::size_t> positions;
};

void add_cost(const Cost& cost, const Columns& columns, std::string& out) {
  out += formatted(",{},{},{},{},{}", cost.compute_cycles, cost.cycles, cost.energy,
                   cost.utilisation, csv_field(limit_name(cost)));
  std::vector<const TensorCost*> cells(columns.all.size());
  for (const TensorCost& tensor : cost.tensors) {
    cells[columns.positions.at({cost.levels[tensor.level].name, tensor.tensor})] = &tensor;
  }
  for (const TensorCost* cell : cells) {
    out += cell == nullptr ? ",,,,"
                           : formatted(",{},{},{},{}", cell->counts.reads, cell->counts.writes,
                                       cell->counts.tile, cell->reuse);
  }
}

std::string proof_fields(const LayerResult& layer) {
  if (!layer.search) return ",,";
  const double gap = layer.search->gap;
  return formatted(",{},{}", layer.search->optimal, std::isfinite(gap) ? formatted("{}", gap) : "");
}

/// The memories whose energy is an estimate.
std::string estimated_in(const LayerResult& layer) {
  std::string names;
  if (!layer.cost) return names;
  for (const LevelCost& level : layer.cost->levels) {
    if (level.estimate) names += (names.empty() ? "" : " ") + level.name;
  }
  return names.empty() ? names : csv_field(names);
}

}  // namespace

std::string to_csv(const Result& result) {
  const Columns columns(result);
  std::string out = "name,operations,compute_cycles,cycles,energy,utilisation,limited_by";
  for (const auto& [memory, tensor] : columns.all) {
    for (const char* figure : {"reads", "writes", "tile", "reuse"}) {
      out += ',' + csv_field(formatted("{}.{}.{}", memory, tensor, figure));
    }
  }
  out += result.search ? ",optimal,gap,estimated,error\n" : ",estimated,error\n";
  for (const LayerResult& layer : result.layers) {
    out += csv_field(layer.name) + ',';
    if (layer.operations) out += std::to_string(*layer.operations);
    if (layer.cost) {
      add_cost(*layer.cost, columns, out);
    } else {
      out.append(5 + 4 * columns.all.size(), ',');
    }
    if (result.search) out += proof_fields(layer);
    out += ',' + estimated_in(layer);
    out += ',' + (layer.error ? csv_field(layer.error->what()) : "") + '\n';
  }
  return out;
}

}  // namespace einloom

#include <algorithm>

#include "formats/native/yaml_writer.hpp"
#include "formats/results/columns.hpp"
#include "formats/results/search_text.hpp"
#include "formats/results/writers.hpp"
#include "formats/text.hpp"

namespace einloom {
namespace {

void add_cost(const Cost& cost, Row& row) {
  row.insert(row.end(), {grouped(cost.cycles), formatted("{:.1f}%", 100 * cost.utilisation),
                         energy_text(cost.energy), limit_name(cost)});
}

std::string overview(const Result& result) {
  std::vector<Row> rows{{"Layer", "Operations", "Cycles", "Utilisation", "Energy", "Limited by"}};
  if (result.search) rows.front().emplace_back("Search");
  Count failed = 0;
  for (const LayerResult& layer : result.layers) {
    Row& row =
        rows.emplace_back(Row{layer.name, layer.operations ? grouped(*layer.operations) : ""});
    if (layer.error) ++failed;
    if (!layer.cost) {
      row.insert(row.end(), {"", "", "", "(error)"});
      continue;
    }
    add_cost(*layer.cost, row);
    if (layer.error) row.back() += " (does not fit)";
    if (layer.search) row.push_back(proof_text(layer.search->optimal, layer.search->gap));
    for (const auto& [name, cost] : layer.einsums)
      add_cost(cost, rows.emplace_back(Row{"  " + name, grouped(cost.operations)}));
  }
  if (result.layers.size() > 1) {
    rows.push_back({"Total", grouped(result.total.operations), grouped(result.total.cycles), "",
                    energy_text(result.total.energy),
                    failed == 0 ? "" : formatted("(leaves out {} with errors)", failed)});
  }
  return lay_out(rows, "<>>>><<");
}

std::string use_text(const LevelCost& level) {
  if (level.kind == LevelCost::Kind::kCompute || level.kind == LevelCost::Kind::kPort) return "";
  return grouped(level.needed) + (level.available ? " of " + grouped(*level.available) : "") +
         (level.kind == LevelCost::Kind::kMemory ? " B" : "  ");
}

/// Where all of it streams, the busy cycles say as much.
std::string time_of(const Cost& cost) {
  if (cost.ramp_up + cost.drain == 0 && cost.cycles == cost.levels[cost.limited_by].cycles)
    return "";
  std::vector<Row> rows{{"Time", "Cycles", "Share"}};
  const auto add = [&](const std::string& name, Count cycles) {
    const double share = real(cycles) / real(cost.cycles);
    if (cycles > 0) rows.push_back({name, grouped(cycles), formatted("{:.1f}%", 100 * share)});
  };
  add("Ramp-up", cost.ramp_up);
  add("Compute", computing(cost));
  for (const LevelCost& level : cost.levels) {
    add("Stalls: " + level.name + (level.kind == LevelCost::Kind::kPort ? "" : " bandwidth"),
        level.bandwidth_stalls);
    add("Stalls: " + level.name + " latency", level.latency_stalls);
  }
  add("Drain", cost.drain);
  return '\n' + lay_out(rows, "<>>");
}

std::string gpu_of(const Cost& cost) {
  if (!cost.gpu) return "";
  const Occupancy& use = *cost.gpu;
  return formatted(
      "\n{} blocks of {} threads, each of about {} registers\n"
      "Blocks on an SM: {}, limited by {}; occupancy {:.0f}%\n{:.4g} ms, {:.4g} TFLOP/s at two for "
      "each operation\n",
      grouped(use.blocks), use.threads, use.registers, use.resident, use.resident_limit,
      100 * use.fraction, use.seconds * 1e3, 2e-12 * real(cost.operations) / use.seconds);
}

std::string details_of(const Cost& cost) {
  std::vector<Row> levels{{"Level", "Uses", "Busy cycles", "Energy"}};
  std::vector<Row> tensors{{"Memory", "Tensor", "Reads", "Writes", "Tile", "Reuse", "Energy"}};
  for (int id = 0; id < std::ssize(cost.levels); ++id) {
    const LevelCost& level = cost.levels[id];
    levels.push_back({level.name, use_text(level), level.cycles == 0 ? "" : grouped(level.cycles),
                      energy_text(level.energy), level.estimate ? "(estimate)" : ""});
    for (const TensorCost& tensor : cost.tensors) {
      if (tensor.level != id) continue;
      tensors.push_back({level.name, tensor.tensor, grouped(tensor.counts.reads),
                         grouped(tensor.counts.writes), grouped(tensor.counts.tile),
                         formatted("{:.2f}", tensor.reuse), energy_text(tensor.energy)});
    }
  }
  return lay_out(levels, "<>>><") + '\n' + lay_out(tensors, "<<>>>>>") + time_of(cost) +
         gpu_of(cost);
}

std::string estimates_of(const Result& result) {
  std::vector<Row> rows{{"Estimated from capacity", "pJ per byte", "mm2 each"}};
  for (const LayerResult& layer : result.layers) {
    if (!layer.cost) continue;
    for (const LevelCost& level : layer.cost->levels) {
      if (!level.estimate) continue;
      const Row row{level.name, formatted("{:.3g}", level.estimate->energy),
                    formatted("{:.3g}", level.estimate->area)};
      if (std::ranges::find(rows, row) == rows.end()) rows.push_back(row);
    }
  }
  return rows.size() == 1 ? "" : '\n' + lay_out(rows, "<>>");
}

}  // namespace

std::string to_table(const Result& result, bool details) {
  std::string out = overview(result);
  for (const LayerResult& layer : result.layers) {
    if (!details || !layer.cost) continue;
    if (result.layers.size() > 1) out += formatted("\n== {} ==\n", printable(layer.name));
    out += '\n' + details_of(*layer.cost);
    if (layer.mapping) out += '\n' + native::write_yaml(*layer.mapping);
    if (layer.search && !layer.search->front.empty() && result.layers.size() > 1) {
      out += '\n' + front_text(layer.search->front, "Front", layer.cost->cycles);
    }
  }
  if (result.search && !result.search->front.empty()) {
    const char* title = result.layers.size() > 1 ? "Hull of the totals" : "Front";
    out += '\n' + front_text(result.search->front, title, result.total.cycles);
  }
  return out + estimates_of(result) + conclusion_text(result);
}

}  // namespace einloom

#include "formats/results/search_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "formats/objective_text.hpp"
#include "formats/results/columns.hpp"

namespace einloom {
namespace {

/// Rounded up, as a gap is a bound.
std::string percent(double gap) { return formatted("{:.2f}%", std::ceil(gap * 1e4) / 100); }

std::string edp_text(double energy, Count cycles) {
  return formatted("{:.4e}", energy * real(cycles));
}

std::string fusion_text(const Result& result) {
  if (!result.search->unfused) return "";
  const auto& [cycles, energy, mapping] = *result.search->unfused;
  const Totals& total = result.total;
  if (cycles == total.cycles && energy <= total.energy * (1 + 1e-12))
    return result.search->optimal ? "No fusion in the mapspace saves anything\n"
                                  : "No fusion was found that saves anything\n";
  const double in_cycles = real(cycles) / real(total.cycles);
  const double in_energy = total.energy > 0 ? energy / total.energy : 1;
  return formatted("Without fusion: {} cycles ({:.2f}x), {} ({:.2f}x), {:.2f}x the EDP\n",
                   grouped(cycles), in_cycles, energy_text(energy), in_energy,
                   in_cycles * in_energy);
}

}  // namespace

std::string proof_text(bool optimal, double gap) {
  if (optimal) return "proven";
  return std::isfinite(gap) ? "gap " + percent(gap) : "gap unknown";
}

std::string front_text(const std::vector<TradeOff>& front, std::string_view title,
                       Count chosen_cycles) {
  std::vector<Row> rows{{std::string(title), "Cycles", "Energy", "EDP"}};
  for (const TradeOff& point : front) {
    rows.push_back({point.cycles == chosen_cycles ? "chosen" : "", grouped(point.cycles),
                    energy_text(point.energy), edp_text(point.energy, point.cycles)});
  }
  return lay_out(rows, "<>>>");
}

std::string conclusion_text(const Result& result) {
  std::vector<std::string_view> mapspaces;
  bool optimal = true;
  bool whole = true;
  for (const LayerResult& layer : result.layers) {
    whole = whole && layer.search;
    if (!layer.search) continue;
    optimal = optimal && layer.search->optimal;
    const std::string_view mapspace = layer.search->mapspace;
    if (std::ranges::count(mapspaces, mapspace) == 0) mapspaces.push_back(mapspace);
  }
  if (!result.search || mapspaces.empty()) return "";
  const double gap = result.search->gap;
  const std::string proof = optimal              ? "proven the best of"
                            : std::isfinite(gap) ? "at most " + percent(gap) + " above the best of"
                                                 : "no bound yet on the gap to the best of";
  return formatted("\nEDP: {} pJ x cycles\n{}Objective {}{}: {} {}\n",
                   edp_text(result.total.energy, result.total.cycles), fusion_text(result),
                   objective_text(result.search->objective),
                   whole ? "" : ", over the layers with a mapping", proof,
                   fmt::join(mapspaces, "; or, by layer, "));
}

}  // namespace einloom

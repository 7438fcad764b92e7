#include <fmt/ranges.h>

#include <cmath>

#include "formats/explain/explanation.hpp"
#include "formats/explain/transfer_text.hpp"
#include "formats/results/columns.hpp"

namespace einloom::explain {
namespace {

std::string bytes_text(double bytes) {
  if (bytes >= 1e18 || bytes != std::floor(bytes)) return formatted("{} B", bytes);
  return grouped(static_cast<Count>(bytes)) + " B";
}

/// The keeps in memories that are in focus, by level.
std::vector<int> keeps_in(const Design& design, const Focus& focus, int level) {
  std::vector<int> ids;
  for (int id = 0; id < design.first_compute_keep(); ++id) {
    if (design.keeps[id].level == level && focus.has_keep(design.keeps[id])) ids.push_back(id);
  }
  return ids;
}

/// "12 to RF", or "20 = 12 to RF + 8 to DRAM".
std::string account(const std::vector<std::pair<Count, std::string>>& parts) {
  if (parts.size() < 2) return parts.empty() ? "" : parts.front().second;
  std::vector<std::string> terms;
  for (const auto& [count, words] : parts) terms.push_back(grouped(count) + ' ' + words);
  return formatted("= {}", fmt::join(terms, " + "));
}

Passage accounts(const Explanation& explanation, const Focus& focus) {
  const Design& design = explanation.design;
  std::vector<Row> rows{{"Memory", "Tensor", "Reads", "", "Writes", ""}};
  for (int level = 0; level < design.compute_level(); ++level) {
    for (const int id : keeps_in(design, focus, level)) {
      std::vector<std::pair<Count, std::string>> reads;
      std::vector<std::pair<Count, std::string>> writes;
      for (const Flow& flow : explanation.flows) {
        if (flow.from == id) {
          reads.emplace_back(flow.reads,
                             "to " + (flow.to == id ? "siblings" : explanation.place(flow.to)));
        } else if (flow.to == id) {
          const bool forwards = explanation.derivations[id].forwarded > 0;
          writes.emplace_back(flow.writes, "from " + explanation.place(flow.from) +
                                               (forwards ? " or siblings" : ""));
        }
      }
      const KeepCounts& counts = explanation.cost.tensors[id].counts;
      rows.push_back({explanation.place(id), explanation.tensor(id), grouped(counts.reads),
                      account(reads), grouped(counts.writes), account(writes)});
    }
  }
  return {Passage::Topic::kAccounts, "Traffic by source and destination", lay_out(rows, "<<><><")};
}

std::vector<Row> busy_rows(const Explanation& explanation, const Focus& focus) {
  const Cost& cost = explanation.cost;
  std::vector<Row> rows{{"Resource", "Busy cycles", "Why"}};
  if (cost.gpu) {
    for (const LevelCost& level : cost.levels) {
      if (level.cycles > 0)
        rows.push_back({level.name, grouped(level.cycles), "on the busiest SM"});
    }
    return rows;
  }
  const Count steps = explanation.derivations.back().steps;
  const Compute& unit = explanation.design.architecture->compute;
  std::string work = formatted("{} steps of {:.4g} operations on average", grouped(steps),
                               real(cost.operations) / real(steps));
  if (unit.lanes != 1) work += formatted(", on {} lanes", unit.lanes);
  if (unit.rate.bytes != unit.rate.cycles) {
    work += formatted(", at a rate of {:g}", real(unit.rate.bytes) / real(unit.rate.cycles));
  }
  rows.push_back({cost.levels.back().name, grouped(cost.levels.back().cycles), work});
  for (const Port& port : explanation.ports) {
    if (!focus.has_level(port.level)) continue;
    rows.push_back({cost.levels[port.level].name, grouped(port.cycles),
                    formatted("{} of {} at {:g} B a cycle", bytes_text(port.bytes), port.carries,
                              port.bandwidth)});
  }
  return rows;
}

Passage time(const Explanation& explanation, const Focus& focus) {
  const Cost& cost = explanation.cost;
  std::vector<Row> sum{{" ", grouped(cost.levels.back().cycles), "cycles of work"}};
  const auto add = [&](Count cycles, const std::string& words) {
    if (cycles > 0) sum.push_back({"+", grouped(cycles), words});
  };
  add(cost.ramp_up, "before the first tiles have arrived");
  for (const LevelCost& level : cost.levels) {
    add(level.bandwidth_stalls, "of waiting for the bandwidth of " + level.name);
    add(level.latency_stalls, "of waiting for the latency of " + level.name);
  }
  add(cost.drain, "until the last results are back");
  sum.push_back({"=", grouped(cost.cycles), "cycles, limited by " + limit_name(cost)});
  return {Passage::Topic::kTime, "Time",
          lay_out(sum, "<><") + '\n' + lay_out(busy_rows(explanation, focus), "<><")};
}

std::string keep_reason(const Design& design, const Keep& keep, const KeepBound& bound) {
  if (const std::optional<Count> sharing = bound.operations_per_access) {
    const char* access = design.is_output(keep) ? "an update" : "a read";
    return *sharing == 1 ? formatted("each operation needs {}", access)
                         : formatted("{} serves at most {} operations", access, grouped(*sharing));
  }
  if (keep.parent != kNone) return "each element must come in and go out";
  return design.is_output(keep) ? "each element must be written" : "each element must be read";
}

Passage least(const Explanation& explanation, const Focus& focus) {
  const Design& design = explanation.design;
  const auto ratio = [](double moved, double least) { return formatted("{:.2f}", moved / least); };
  std::vector<Row> rows{{"Memory", "Tensor", "Accesses", "Least", "Ratio", "Why no fewer"}};
  for (const MemoryBound& memory : explanation.least.memories) {
    const std::vector<int> keeps = keeps_in(design, focus, memory.level);
    for (const int id : keeps) {
      const KeepCounts& counts = explanation.cost.tensors[id].counts;
      const Count accesses = checked_add(counts.reads, counts.writes);
      const KeepBound& bound = explanation.least.keeps[id];
      rows.push_back({explanation.place(id), explanation.tensor(id), grouped(accesses),
                      grouped(bound.accesses), ratio(real(accesses), real(bound.accesses)),
                      keep_reason(design, design.keeps[id], bound)});
    }
    if (keeps.size() < 2) continue;
    rows.push_back({explanation.place(keeps.front()), "(all)", bytes_text(memory.moved),
                    bytes_text(memory.least), ratio(memory.moved, memory.least),
                    memory.room ? formatted("the levels inside hold only {} (Hong and Kung)",
                                            bytes_text(*memory.room))
                                : "the sum of its tensors"});
  }
  return {Passage::Topic::kLeast, "Distance from the least possible traffic",
          lay_out(rows, "<<>>><")};
}

}  // namespace

std::vector<Passage> passages(const Explanation& explanation, const Focus& focus) {
  const Design& design = explanation.design;
  std::vector<Passage> all{accounts(explanation, focus)};
  for (int tensor = 0; tensor <= design.einsum().output(); ++tensor) {
    for (int id = 0; id < std::ssize(design.keeps); ++id) {
      const Keep& keep = design.keeps[id];
      if (keep.tensor != tensor || keep.parent == kNone) continue;
      if (focus.has_keep(keep) || focus.has_keep(design.keeps[keep.parent])) {
        all.push_back(transfer_passage(explanation, id));
      }
    }
  }
  all.push_back(time(explanation, focus));
  all.push_back(least(explanation, focus));
  return all;
}

}  // namespace einloom::explain

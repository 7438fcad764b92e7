#include <algorithm>

#include "formats/maestro/writers.hpp"

namespace einloom::maestro {
namespace {

constexpr std::array<std::string_view, 3> kTensors{"input", "filter", "output"};

class Report {
 public:
  void text(std::string_view line) { (out_ += line) += '\n'; }

  template <typename Number>
  void item(std::string_view label, Number value, std::string_view unit = "") {
    (out_ += label) += ": ";
    append_number(out_, value);
    text(unit);
  }

  void tensor(int id) {
    out_ += "Tensor ";
    text(kTensors[id]);
  }

  /// Warns if a need is over its limit, and says whether it was within it.
  bool check(std::string_view kind, std::string_view what, Count need, std::optional<Count> limit) {
    if (!limit || need <= *limit) return true;
    text(formatted(
        "[WARNING:{0}] Per-layer {1} requirement [{2}] is larger than the given {1} [{3}]", kind,
        what, need, *limit));
    return false;
  }

  std::string take() { return std::move(out_); }

 private:
  std::string out_;
};

void add_speed(const Summary& s, Report& out) {
  out.item("Runtime", s.cycles, " cycles");
  out.item("Throughput", s.throughput(), " MACs/cycle");
}

void add_accesses(const Summary& s, Report& out) {
  out.text("[Buffer Access Analysis]");
  double entries = 0;
  for (int id = 0; id < 3; ++id) {
    out.tensor(id);
    out.item("L2 size requirement", 2 * s.l2[id].tile);
    out.item("L1 size requirement", 2 * s.l1[id].tile);
    out.item("L2 buffer write", s.l2[id].writes);
    out.item("L2 buffer read", s.l2[id].reads);
    out.item("L1 buffer write", s.l1[id].writes);
    out.item("L1 buffer read", s.l1[id].reads);
    out.item("Data reuse factor", s.reuse[id]);
    entries += real(s.l1[id].entries);
  }
  out.item("Overall data reuse factor", 3 * real(s.operations) / entries);
}

void add_energy(const Summary& s, const Constants& constants, Report& out) {
  constexpr std::string_view kUnit = " X MAC energy";
  constexpr std::array<std::string_view, 4> kLabels{
      "L2 buffer write energy", "L2 buffer read energy", "L1 buffer write energy",
      "L1 buffer read energy"};
  out.text("[Energy Analysis]\n-For each data class");
  std::array<double, 4> totals{};
  for (int id = 0; id < 3; ++id) {
    out.tensor(id);
    const std::array energies{
        real(s.l2[id].writes) * constants.l2_energy, real(s.l2[id].reads) * constants.l2_energy,
        real(s.l1[id].writes) * constants.l1_energy, real(s.l1[id].reads) * constants.l1_energy};
    for (std::size_t i = 0; i < energies.size(); ++i) {
      out.item(kLabels[i], energies[i], kUnit);
      totals[i] += energies[i];
    }
  }
  out.text("\n[Summary]");
  out.item("Total L2 buffer requirement", s.l2_needed);
  out.item("Total L1 buffer requirement", s.l1_needed);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    out.item(formatted("Total {}", kLabels[i]), totals[i], kUnit);
  }
  out.item("Total MAC energy", s.operations, kUnit);
  out.item("Peak bandwidth requirement", s.peak_bandwidth);
  out.item("Avg bandwidth requirement", s.mean_bandwidth);
  const double total = s.energy / constants.mac_energy;
  out.item("\nTotal energy consumption", total, kUnit);
  add_speed(s, out);
  out.item("Performance per MAC energy", s.throughput() / total, " MACs/cycle/(MAC_energy)");
}

void add_delay(std::string_view title, const Delay& delay, Report& out) {
  out.text(title);
  out.item("Min", delay.min);
  out.item("Max", delay.max);
  out.item("Avg", delay.mean);
}

Count largest(std::span<const Row> rows, Count Summary::*figure) {
  Count most = 0;
  for (const Row& row : rows) most = std::max(most, row.summary.*figure);
  return most;
}

}  // namespace

std::string screen_report(std::span<const Row> rows, const Hardware& hardware) {
  Report out;
  Count l1_sum = 0;
  Count l2_sum = 0;
  for (const Row& row : rows) {
    const Summary& s = row.summary;
    out.text("\n");
    out.item("Num MACs", s.operations);
    out.text("\n[Performance Analysis]");
    add_speed(s, out);
    add_accesses(s, out);
    add_energy(s, hardware.constants, out);
    add_delay("Ingress Delay", s.ingress, out);
    add_delay("Egress Delay", s.egress, out);
    add_delay("Computation Delay", s.compute, out);
    out.item("Average number of utilized PEs", s.utilised_pes);
    out.item("Arithmetic intensity", s.intensity);
    l1_sum = checked_add(l1_sum, s.l1_needed);
    l2_sum = checked_add(l2_sum, s.l2_needed);
  }
  out.text("Buffer Analysis:");
  const bool l1 =
      out.check("Buffer", "L1 size", largest(rows, &Summary::l1_needed), hardware.l1_size);
  const bool l2 =
      out.check("Buffer", "L2 size", largest(rows, &Summary::l2_needed), hardware.l2_size);
  if (l1 && l2) out.text("[PASS]");
  out.text("[Model-wise Buffer Summary]");
  out.item("Model-wise total L2 size usage", l2_sum);
  out.item("Model-wise total L1 size usage", l1_sum);
  return out.take();
}

std::string bandwidth_report(std::span<const Row> rows, const Hardware& hardware) {
  Report out;
  out.text("BW Analysis:");
  const bool noc =
      out.check("BW", "NoC BW", largest(rows, &Summary::peak_bandwidth), hardware.noc_bandwidth);
  const bool offchip = out.check("BW", "OffChip BW", largest(rows, &Summary::offchip_bandwidth),
                                 hardware.offchip_bandwidth);
  if (noc && offchip) out.text("[PASS]");
  return out.take();
}

}  // namespace einloom::maestro

#include "formats/maestro/summary.hpp"

#include <algorithm>

namespace einloom::maestro {
namespace {

// A lowered design keeps its three tensors in DRAM, then in L2, then in L1.
constexpr int kInL2 = 3;
constexpr int kInL1 = 6;

class DelayMeter {
 public:
  void add(Count delay, Count steps) {
    delay_.min = std::min(delay_.min, delay);
    delay_.max = std::max(delay_.max, delay);
    sum_ += Bits{delay} * steps;
    steps_ += steps;
  }

  Delay result() const { return {delay_.min, delay_.max, static_cast<Count>(sum_ / steps_)}; }

 private:
  Delay delay_;
  Bits sum_ = 0;
  Count steps_ = 0;
};

void add_steps(std::span<const StepProfile> profiles, const Hardware& hardware, Summary& summary) {
  const auto noc_delay = [&](Count elements) {
    return ceil_div(elements, hardware.noc_bandwidth.value_or(kMaxCount));
  };
  DelayMeter ingress;
  DelayMeter egress;
  DelayMeter compute;
  double steps = 0;
  double operands = 0;
  for (const auto& [how_many, cycles, entries] : profiles) {
    const Count inward = checked_add(entries[kInL1], entries[kInL1 + 1]);
    const Count outward = entries[kInL1 + 2];
    const Count offchip =
        std::max(checked_add(entries[kInL2], entries[kInL2 + 1]), entries[kInL2 + 2]);
    ingress.add(noc_delay(inward), how_many);
    egress.add(noc_delay(outward), how_many);
    compute.add(cycles, how_many);
    const Count busier = std::max(inward, outward);
    summary.peak_bandwidth = std::max(summary.peak_bandwidth, ceil_div(busier, cycles));
    summary.offchip_bandwidth = std::max(summary.offchip_bandwidth, ceil_div(offchip, cycles));
    summary.mean_bandwidth += real(how_many) * real(busier) / real(cycles);
    steps += real(how_many);
    operands += real(how_many) * real(inward);
  }
  summary.ingress = ingress.result();
  summary.egress = egress.result();
  summary.compute = compute.result();
  summary.mean_bandwidth /= steps;
  summary.intensity = real(summary.operations) / operands;
}

}  // namespace

// MAESTRO's fitted sizes of a bus and its arbiter, priced by the constants.
void add_area_and_power(const Hardware& hardware, double bus_width, Summary& summary) {
  const Constants& constants = hardware.constants;
  const double pes = real(hardware.pes);
  const double macs = pes * real(hardware.lanes);
  const double bus = (14.662 * pes + 28.895) * bus_width;
  const double arbiter = 1.2886 * pes * pes + 5.5814 * pes - 23.711;
  const double l1 = pes * real(summary.l1_needed);
  const double l2 = real(summary.l2_needed);
  summary.area = constants.mac_area * macs + constants.sram_area * (l1 + l2) +
                 constants.bus_area * bus + constants.arbiter_area * std::max(1.0, arbiter);
  summary.pe_power = constants.mac_power * macs;
  summary.l1_power = constants.sram_power * l1;
  summary.l2_power = constants.sram_power * l2;
  summary.noc_power =
      constants.bus_power * bus + constants.arbiter_power * std::max(1.0, arbiter / 1000);
}

Summary summarise(const Design& design, const Cost& cost, const Hardware& hardware, Model& model) {
  Summary summary;
  summary.operations = cost.operations;
  summary.cycles = cost.cycles;
  summary.energy = cost.energy / 1000;
  for (int tensor = 0; tensor < 3; ++tensor) {
    summary.sizes[tensor] = cost.tensors[tensor].counts.tile;
    summary.l2[tensor] = cost.tensors[kInL2 + tensor].counts;
    summary.l1[tensor] = cost.tensors[kInL1 + tensor].counts;
    summary.reuse[tensor] = cost.tensors[kInL1 + tensor].reuse;
  }
  summary.l2_needed = cost.levels[design.keeps[kInL2].level].needed;
  summary.l1_needed = cost.levels[design.keeps[kInL1].level].needed;
  summary.utilised_pes = real(cost.operations) / real(cost.compute_cycles) / real(hardware.lanes);
  add_steps(model.profile(design, design.keeps[kInL2].depth), hardware, summary);
  add_area_and_power(hardware, real(hardware.noc_bandwidth.value_or(kUnlimited)), summary);
  return summary;
}

}  // namespace einloom::maestro

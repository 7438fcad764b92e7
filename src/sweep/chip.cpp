#include "sweep/chip.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/maestro/summary.hpp"
#include "ir/estimate.hpp"

namespace einloom::sweep {
namespace {

// In NVDLA's primer, 512 more MACs beside the same buffer take 0.7 mm^2 at 28 nm. This is that,
// scaled to 45 nm.
constexpr double kLaneArea = 0.7 / 512 * (45.0 / 28) * (45.0 / 28);
constexpr double kSquareMicrometre = 1e-6;

/// Nothing, for a memory that is off the chip.
std::optional<double> estimated_area(const Memory& memory, Count bytes) {
  Memory bare;
  bare.capacity = bytes;
  estimate_from_capacity(bare);
  const double area = memory.estimate && memory.estimate->area == 0 ? 0 : bare.estimate->area;
  return area > 0 ? std::optional(area) : std::nullopt;
}

bool is_backing_store(const Architecture& architecture, const Level& level) {
  return &level == &architecture.levels.front() && !level.memory()->capacity;
}

std::optional<Count> size_of(const Level& level, const Needs& needs) {
  if (level.memory()->capacity || !needs) return level.memory()->capacity;
  return needs(level.name.text);
}

double unit_area(const Architecture& architecture, const Compute& unit, std::size_t levels_above) {
  double instances = 1;
  for (const Level& level : std::span(architecture.levels).first(levels_above)) {
    if (const Fanout* fanout = level.fanout()) instances *= real(fanout->size);
  }
  return (instances + real(unit.spare)) * real(unit.lanes) * unit.area.value_or(kLaneArea);
}

std::optional<Chip> native_chip(const Architecture& architecture, const Needs& needs) {
  if (architecture.gpu) return std::nullopt;
  Chip chip{.clock = architecture.clock.value_or(kDefaultClock)};
  double instances = 1;
  for (const Level& level : architecture.levels) {
    if (const Fanout* fanout = level.fanout()) instances *= real(fanout->size);
    chip.area += instances * level.area.value_or(0);
    const Memory* memory = level.memory();
    if (memory == nullptr || is_backing_store(architecture, level)) continue;
    const std::optional<Count> bytes = size_of(level, needs);
    if (!bytes) return std::nullopt;
    const std::optional<double> estimate = estimated_area(*memory, *bytes);
    const bool has_own = level.area || memory->area_per_byte;
    const double own = memory->area_per_byte.value_or(0) * real(*bytes);
    chip.area += instances * (has_own ? own : estimate.value_or(0));
    const bool on_chip = has_own ? own + level.area.value_or(0) > 0 : estimate.has_value();
    if (on_chip) chip.bytes += instances * real(*bytes);
  }
  chip.area += unit_area(architecture, architecture.compute, architecture.levels.size());
  if (const std::optional<SecondUnit>& second = architecture.second_unit) {
    chip.area += unit_area(architecture, second->compute, second->levels_above);
  }
  chip.static_power = architecture.leakage * chip.area;
  return chip;
}

/// In elements a cycle; 0 without a limit.
double bus_width(const Level& network) {
  double width = 0;
  for (const auto& rate :
       {network.bandwidth.shared, network.bandwidth.read, network.bandwidth.write}) {
    if (rate) width = std::max(width, real(rate->bytes) / real(rate->cycles));
  }
  return width;
}

std::optional<Chip> maestro_chip(const Architecture& architecture, maestro::Hardware hardware,
                                 const Needs& needs) {
  const std::optional<Count> l2 = size_of(architecture.levels[1], needs);
  const std::optional<Count> l1 = size_of(architecture.levels.back(), needs);
  if (!l1 || !l2) return std::nullopt;
  hardware.lanes = architecture.compute.lanes;
  maestro::Summary summary;
  summary.l1_needed = *l1;
  summary.l2_needed = *l2;
  add_area_and_power(hardware, bus_width(architecture.levels[2]), summary);
  return Chip{summary.area * kSquareMicrometre, real(*l2) + real(*l1) * real(hardware.pes),
              summary.pe_power + summary.l1_power + summary.l2_power + summary.noc_power};
}

bool is_varied(const Space& space, const std::string& level, std::string_view key) {
  return std::ranges::any_of(space.parameters(), [&](const Parameter& each) {
    return each.knob && each.knob->level() == level && each.knob->key() == key;
  });
}

void note_native(const Architecture& architecture, const Space& space,
                 std::vector<std::string>& notes) {
  std::vector<std::string_view> estimated;
  bool all_have_bits = true;
  for (const Level& level : architecture.levels) {
    const Memory* memory = level.memory();
    if (memory == nullptr) continue;
    const std::string& name = level.name.text;
    all_have_bits = all_have_bits && memory->bits.others;
    if (is_backing_store(architecture, level)) continue;
    if (!level.area && !memory->area_per_byte) estimated.emplace_back(name);
    if (!is_varied(space, name, "capacity")) continue;
    if (memory->has_energy && !memory->estimate && !is_varied(space, name, "energy")) {
      notes.push_back(formatted(
          "'{}' has its own energy, which stays as its capacity varies; --vary {}.energy=none "
          "estimates it from the capacity",
          name, name));
    }
    if (level.area && !memory->area_per_byte && !is_varied(space, name, "area")) {
      notes.push_back(formatted(
          "'{}' has its own area, which stays as its capacity varies; give it 'area_per_byte'",
          name));
    }
  }
  if (all_have_bits && space.varies(Parameter::Kind::kBits)) {
    notes.emplace_back("every memory has its own 'bits', so the workload's change nothing");
  }
  if (architecture.gpu) {
    notes.emplace_back("a GPU's area and power are not modelled");
    return;
  }
  if (!architecture.compute.area) estimated.emplace_back(architecture.compute.name.text);
  if (const auto& second = architecture.second_unit; second && !second->compute.area) {
    estimated.emplace_back(second->compute.name.text);
  }
  if (!estimated.empty()) {
    notes.push_back(formatted("areas are estimates at 45 nm for: {}", fmt::join(estimated, ", ")));
  }
  if (!architecture.clock) {
    notes.push_back(formatted("power is at {} GHz, as there is no 'clock'", kDefaultClock));
  }
}

}  // namespace

std::optional<Chip> chip_of(const Designs& designs, const Needs& needs) {
  std::optional<Chip> largest;
  for (const auto& architecture : designs.architectures()) {
    const std::optional<Chip> chip = designs.hardware()
                                         ? maestro_chip(*architecture, *designs.hardware(), needs)
                                         : native_chip(*architecture, needs);
    if (!chip) return std::nullopt;
    if (!largest || chip->area > largest->area) largest = chip;
  }
  return largest;
}

void note_models(const Designs& designs, const Space& space, std::vector<std::string>& notes) {
  const bool drops_limit = std::ranges::any_of(space.parameters(), [](const Parameter& each) {
    return each.reach == Reach::kTiming && std::ranges::count(each.values.samples(), kLeftOut) != 0;
  });
  for (const auto& architecture : designs.architectures()) {
    if (!designs.hardware()) {
      note_native(*architecture, space, notes);
    } else if (drops_limit || bus_width(architecture->levels[2]) == 0) {
      notes.emplace_back("area and power leave out the bus where it has no 'noc_bw_cstr'");
    }
  }
}

}  // namespace einloom::sweep

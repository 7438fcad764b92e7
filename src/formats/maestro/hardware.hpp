#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/input_file.hpp"
#include "ir/architecture.hpp"

namespace einloom::maestro {

/// MAESTRO's stand-in for "no limit".
inline constexpr Count kUnlimited = 2147483647;

/// The defaults are those of MAESTRO (Kwon et al., MICRO 2019), at its commit 4eb08d1.
struct Constants {
  double mac_energy = 0.00023;  ///< nJ.
  double l1_energy = 1.68;      ///< Per access, in MAC energies.
  double l2_energy = 18.61;
  double dram_energy = 0;
  double noc_energy = 0;
  double mac_area = 283;  ///< um^2.
  double sram_area = 0.104;
  double bus_area = 101.7938;
  double arbiter_area = 395.473;
  double mac_power = 1.2223;  ///< mW.
  double sram_power = 0.00345;
  double bus_power = 0.0008;
  double arbiter_power = 0.34;
};

/// Sizes are in elements, and bandwidths in elements per cycle.
struct Hardware {
  Count pes = 1;
  Count lanes = 1;
  std::optional<Count> l1_size;
  std::optional<Count> l2_size;
  std::optional<Count> noc_bandwidth;
  std::optional<Count> offchip_bandwidth;
  Count noc_latency = 0;
  bool multicast = true;
  Constants constants;
  Source source;
};

/// The keys of a hardware file. All but NoC_NumHops are flags of `einloom maestro` too.
std::span<const std::string_view> hardware_keys();

/// Throws Error for an unknown key or a bad value.
void set_hardware_key(Hardware& hardware, const Name& key, const Name& value);

/// Sets the keys that the file has, and returns them.
std::vector<std::string> read_hardware(const InputFile& file, Hardware& hardware);

/// Whether the file begins with a hardware key.
bool starts_like_hardware(const InputFile& file);

/// DRAM, L2, a fanout for each of `units` (outermost first), L1 and the multipliers.
Architecture architecture_of(const Hardware& hardware, std::span<const Count> units);

}  // namespace einloom::maestro

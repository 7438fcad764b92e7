#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/maestro/hardware.hpp"

namespace einloom::cli {

struct MaestroFlags {
  bool help = false;
  std::string mapping_file;
  std::optional<std::string> dataflow;
  bool print_report = true;
  bool write_csv = true;
  /// One for each bandwidth of a sweep.
  std::vector<maestro::Hardware> machines;
  std::vector<std::string> notes;
};

/// Reads MAESTRO's flags, and the hardware file that they name.
MaestroFlags parse_maestro_flags(std::span<const std::string_view> arguments);

std::string_view maestro_help();

}  // namespace einloom::cli

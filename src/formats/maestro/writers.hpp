#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/maestro/hardware.hpp"
#include "formats/maestro/summary.hpp"

namespace einloom::maestro {

struct Row {
  std::string network;
  std::string layer;
  Summary summary;
};

/// As MAESTRO prints numbers: reals have six significant digits.
void append_number(std::string& out, Count value);
void append_number(std::string& out, double value);

/// The name that MAESTRO gives the CSV of a mapping file.
std::string csv_name(std::string_view mapping_path);
std::string_view csv_header();
std::string csv_rows(std::span<const Row> rows, const Hardware& hardware);

/// Each layer's figures under MAESTRO's labels, then the check of buffer sizes.
std::string screen_report(std::span<const Row> rows, const Hardware& hardware);
std::string bandwidth_report(std::span<const Row> rows, const Hardware& hardware);

}  // namespace einloom::maestro

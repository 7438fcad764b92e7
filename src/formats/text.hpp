#pragma once

#include <string>
#include <string_view>

namespace einloom {

/// A user's text as one CSV field that a spreadsheet will not run as a formula.
std::string csv_field(std::string_view text);

/// A user's text with the control characters, which could steer a terminal, replaced.
std::string printable(std::string_view text);

}  // namespace einloom

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace einloom {

inline bool starts_with_digit(std::string_view text) {
  return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

std::string lowercase(std::string_view text);

/// Without the spaces and tabs around it.
std::string_view trimmed(std::string_view text);

/// The parts of `text` between `separator`s, trimmed.
std::vector<std::string> split(std::string_view text, char separator);

// Text that is pasted from a paper or a web page has look-alikes of ASCII.

/// With a space for each no-break or thin one, and without those of no width.
std::string with_plain_spaces(std::string_view text);
/// Also with `*`, `/`, `-`, `...` and straight quotes for their typographic forms.
std::string with_plain_signs(std::string_view text);

/// A user's text as one CSV field that a spreadsheet will not run as a formula.
std::string csv_field(std::string_view text);

/// A user's text with the control characters, which could steer a terminal, replaced.
std::string printable(std::string_view text);

}  // namespace einloom

#include "formats/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

namespace einloom {
namespace {

struct LookAlike {
  std::string_view typographic;
  std::string_view plain;
};

constexpr auto kSpaces = std::to_array<LookAlike>({
    {"\u00a0", " "},
    {"\u2002", " "},
    {"\u2003", " "},
    {"\u2007", " "},
    {"\u2009", " "},
    {"\u202f", " "},
    {"\u3000", " "},
    {"\u200b", ""},
    {"\ufeff", ""},
});

constexpr auto kSigns = std::to_array<LookAlike>({
    {"×", "*"},
    {"·", "*"},
    {"⋅", "*"},
    {"∗", "*"},
    {"÷", "/"},
    {"−", "-"},
    {"–", "-"},
    {"…", "..."},
    {"‘", "'"},
    {"’", "'"},
    {"“", "\""},
    {"”", "\""},
    {"„", "\""},
});

std::string replaced(std::string_view text, std::span<const LookAlike> table) {
  std::string plain;
  for (;;) {
    const auto ascii = std::ranges::find_if(text, [](unsigned char c) { return c > 127; });
    plain.append(text.begin(), ascii);
    text = {ascii, text.end()};
    if (text.empty()) return plain;
    const auto found = std::ranges::find_if(
        table, [&](const LookAlike& each) { return text.starts_with(each.typographic); });
    plain += found == table.end() ? text.substr(0, 1) : found->plain;
    text.remove_prefix(found == table.end() ? 1 : found->typographic.size());
  }
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    parts.emplace_back(trimmed(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return parts;
}

std::string with_plain_spaces(std::string_view text) { return replaced(text, kSpaces); }

std::string with_plain_signs(std::string_view text) {
  return replaced(with_plain_spaces(text), kSigns);
}

std::string csv_field(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) return field += text;
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return '"' + field + '"';
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return shown;
}

}  // namespace einloom

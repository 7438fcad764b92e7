#include "ir/error.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace einloom {
namespace {

constexpr std::size_t kLongestQuotedName = 64;
constexpr std::size_t kMostListedNames = 80;

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Edits from `a` to `b`, ignoring case. Swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        edits[i][j] = i + j;
        continue;
      }
      edits[i][j] = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1,
                              edits[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits[a.size()][b.size()];
}

}  // namespace

std::string located(const Source& source, std::string_view message) {
  if (!source.file) return std::string(message);
  if (source.line == 0) return formatted("{}: {}", *source.file, message);
  return formatted("{}:{}:{}: {}", *source.file, source.line, source.column, message);
}

Error unknown_name(std::string_view kind, const Name& name,
                   std::span<const std::string_view> known) {
  const std::string_view text = std::string_view(name.text).substr(0, kLongestQuotedName);
  std::string_view nearest;
  std::size_t least = (text.size() + 1) / 3 + 1;
  for (const std::string_view candidate : known) {
    const std::size_t distance = edit_distance(text, candidate.substr(0, kLongestQuotedName));
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  if (!nearest.empty()) {
    return {name.source, "unknown {} '{}'; did you mean '{}'?", kind, text, nearest};
  }
  if (known.empty()) return {name.source, "unknown {} '{}'; there are none", kind, text};
  std::vector<std::string_view> listed;
  for (const std::string_view candidate : known) {
    if (std::ranges::count(listed, candidate) != 0) continue;
    listed.push_back(listed.size() < kMostListedNames ? candidate : "...");
    if (listed.size() > kMostListedNames) break;
  }
  return {name.source, "unknown {} '{}'; expected one of: {}", kind, text, fmt::join(listed, ", ")};
}

}  // namespace einloom

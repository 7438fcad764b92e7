#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "ir/count.hpp"

namespace einloom::sweep {

using Json = nlohmann::json;

struct Damaged : std::exception {};

/// The library itself would take any number, and cut it to fit.
inline Count count_of(const Json& json) {
  if (json.is_number_unsigned() && json.get<std::uint64_t>() <= kMaxCount) return json;
  const double number = json;
  if (number < 0 || number > 0x1p53 || number != std::floor(number)) throw Damaged();
  return static_cast<Count>(number);
}

/// What `read` makes of a line of a results file; nothing, if that is damaged.
template <typename Read>
auto read_stored(std::string_view text, const Read& read) -> std::optional<decltype(read(Json()))> {
  // The library copies and writes by recursion.
  constexpr int kMaxDepth = 16;
  const auto check = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > kMaxDepth) throw Damaged();
    return true;
  };
  try {
    return read(Json::parse(text, check));
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const Damaged&) {
    return std::nullopt;
  }
}

}  // namespace einloom::sweep

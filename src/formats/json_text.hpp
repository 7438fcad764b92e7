#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace einloom {

/// On one line, unless it is indented. A user's name that is not UTF-8 gets replacement characters.
inline std::string json_text(const nlohmann::ordered_json& json, int indent = -1) {
  return json.dump(indent, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace einloom

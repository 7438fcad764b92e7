#pragma once

#include <fmt/core.h>

#include <string>

namespace einloom {

std::string vformatted(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, compiled once. Called directly, the header-only library doubles the build's time.
template <typename... Args>
std::string formatted(fmt::format_string<Args...> pattern, Args&&... args) {
  return vformatted(pattern, fmt::make_format_args(args...));
}

}  // namespace einloom

#include "ir/formatted.hpp"

#include <fmt/format.h>

namespace einloom {

std::string vformatted(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace einloom

#pragma once

#include <span>
#include <string_view>

#include "cli/console.hpp"

namespace einloom::cli {

/// `einloom maestro`, given the arguments after its name.
ExitStatus maestro_command(std::span<const std::string_view> arguments);

}  // namespace einloom::cli

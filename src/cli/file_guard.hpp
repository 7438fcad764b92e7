#pragma once

#include "cli/command.hpp"

namespace einloom::cli {

/// Throws Error if the options, which have their values, would write onto a file that the command
/// reads, or twice onto one.
void check_outputs(const Command& command);

}  // namespace einloom::cli

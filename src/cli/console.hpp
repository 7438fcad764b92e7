#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ir/network.hpp"

namespace einloom::cli {

enum ExitStatus {
  kSuccess = 0,
  kLayerFailed = 1,
  kBadInput = 2,
  kOurFault = 70,
  kInterrupted = 130
};

/// Makes a closed pipe end the program quietly, and any other failure to write an error.
void prepare_console();

/// Writes to standard output. Throws Error if that fails.
void print(std::string_view text);

/// Writes one line to standard error.
void tell(std::string_view kind, std::string_view message);

/// Tells the notes and the layers' errors, and returns the exit status that they call for.
ExitStatus tell_outcome(std::span<const std::string> notes, std::span<const LayerResult> layers);

}  // namespace einloom::cli

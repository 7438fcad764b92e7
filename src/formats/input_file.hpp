#pragma once

#include <string>

#include "ir/error.hpp"

namespace einloom {

/// A file's bytes, and its name for messages.
struct InputFile {
  std::string text;
  Source source;
};

InputFile make_input(std::string text, std::string name);

/// Throws Error if the file cannot be read or is past the limit on size.
InputFile read_input(const std::string& path);

}  // namespace einloom

#pragma once

#include <memory>
#include <string>

#include "ir/error.hpp"

namespace einloom {

namespace yaml {
struct Node;
}

/// A file's text, and its name for messages.
struct InputFile {
  std::string text;
  Source source;
  /// In place of `text`: a native design that a program built.
  std::shared_ptr<const yaml::Node> tree = {};
};

InputFile make_input(std::string text, std::string name);

/// Throws Error if the file cannot be read or is past the limit on size.
InputFile read_input(const std::string& path);

}  // namespace einloom

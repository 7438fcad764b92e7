#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "mapper/options.hpp"

namespace einloom::cli {

/// The options of every command that searches for mappings.
class SearchOptions {
 public:
  /// They point into this object.
  std::vector<Option> options();

  /// Throws Error for a value that cannot be read.
  MapOptions parsed() const;

 private:
  MapOptions flags_;
  bool no_fusion_ = false;
  std::optional<std::string> objective_;
  std::optional<std::string> gap_;
  std::optional<std::string> threads_;
  std::string time_limit_ = formatted("{}", flags_.time_limit);
};

}  // namespace einloom::cli

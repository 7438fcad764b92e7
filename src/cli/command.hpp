#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/console.hpp"

namespace einloom::cli {

struct Option {
  /// With dashes in front, or else a positional argument, which is required.
  std::string name;
  /// Where its value goes. A bool makes it a flag, and a vector lets it repeat.
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*> value;
  std::string placeholder;  ///< For the value, in the help.
  std::string help;
  std::vector<std::string> excludes = {};  ///< The names of earlier options.
};

/// A verb of the program. Only main.cpp includes the parser, which is slow to compile.
struct Command {
  std::string name;
  std::string description;
  std::vector<Option> options = {};
  /// Called once the options have their values. It owns what they point to.
  std::function<ExitStatus()> run = {};
  std::string footer = {};  ///< Ends its help.
};

Command eval_command();
Command simulate_command();
Command map_command();
Command sweep_command();
Command convert_command();
Command emit_command();
Command list_command();
Command show_command();

}  // namespace einloom::cli

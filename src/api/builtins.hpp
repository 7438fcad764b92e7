#pragma once

#include <span>
#include <string_view>

namespace einloom {

/// A file of `builtins/`, compiled into the program.
struct Builtin {
  std::string_view folder;
  std::string_view name;
  std::string_view text;
};

std::span<const Builtin> builtins();

}  // namespace einloom

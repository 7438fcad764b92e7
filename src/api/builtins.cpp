#include "api/builtins.hpp"

#include <fmt/ranges.h>

#include <vector>

#include "ir/error.hpp"
#include "ir/unknown_among.hpp"

namespace einloom {

std::string_view Builtin::description() const {
  const std::string_view line = text.substr(0, text.find('\n'));
  return line.substr(line.find_first_not_of("#/ "));
}

const Builtin& find_builtin(const std::string& name) {
  for (const Builtin& builtin : builtins()) {
    if (builtin.name == name) return builtin;
  }
  throw unknown_among("built-in", {name}, builtins(), &Builtin::name);
}

std::string builtin_names(std::string_view kind) {
  std::vector<std::string_view> names;
  for (const Builtin& builtin : builtins()) {
    if (builtin.kind() == kind) names.push_back(builtin.name);
  }
  return formatted("{}", fmt::join(names, ", "));
}

}  // namespace einloom

#pragma once

#include <set>
#include <string>
#include <string_view>

namespace einloom::python {

/// Makes Python variables for users' names, which may hold anything.
class Identifiers {
 public:
  Identifiers();

  /// A new variable, as near to `wanted` as is free.
  std::string fresh(std::string_view wanted);
  /// A new stem for a dimension's loop variables, which add digits to it.
  std::string fresh_stem(std::string_view wanted);

 private:
  bool is_free(const std::string& name) const;

  std::set<std::string, std::less<>> taken_;
  std::set<std::string, std::less<>> stems_;
};

/// A string literal.
std::string literal(std::string_view text);

}  // namespace einloom::python

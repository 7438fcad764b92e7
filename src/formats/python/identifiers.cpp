#include "formats/python/identifiers.hpp"

#include <cctype>

#include "formats/json_text.hpp"

namespace einloom::python {
namespace {

std::string legal(std::string_view wanted) {
  std::string name;
  for (const char c : wanted) {
    const auto byte = static_cast<unsigned char>(c);
    name += c == '\'' ? 'p' : byte < 128 && std::isalnum(byte) != 0 ? c : '_';
  }
  const bool starts_well = !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0;
  return starts_well ? name : 'x' + name;
}

std::string without_suffix(const std::string& name) {
  return name.substr(0, name.find_last_not_of("0123456789_") + 1);
}

}  // namespace

Identifiers::Identifiers()
    : taken_{"False",  "None",     "True",     "and",      "as",          "assert", "async",
             "await",  "break",    "class",    "continue", "def",         "del",    "elif",
             "else",   "except",   "finally",  "for",      "from",        "global", "if",
             "import", "in",       "is",       "lambda",   "nonlocal",    "not",    "or",
             "pass",   "raise",    "return",   "try",      "while",       "with",   "yield",
             "range",  "min",      "nest",     "Tensor",   "MemoryLevel", "Fanout", "Compute",
             "Band",   "annotate", "function", "maximum",  "minimum"} {}

bool Identifiers::is_free(const std::string& name) const {
  return !taken_.contains(name) && !stems_.contains(without_suffix(name));
}

std::string Identifiers::fresh(std::string_view wanted) {
  std::string name = legal(wanted);
  while (!is_free(name)) name += "_v";
  return *taken_.insert(name).first;
}

std::string Identifiers::fresh_stem(std::string_view wanted) {
  std::string stem = legal(wanted);
  if (without_suffix(stem) != stem) stem += 'd';
  while (!is_free(stem)) stem += 'd';
  return *stems_.insert(stem).first;
}

std::string literal(std::string_view text) { return json_text(text); }

}  // namespace einloom::python

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/count.hpp"

namespace einloom::sweep {

/// Stands for a key that is left out.
inline constexpr std::string_view kLeftOut = "none";

/// A parameter's values, as texts. A range takes no memory for its length.
class Values {
 public:
  /// Each item is a value, `FIRST..LAST`, `FIRST..LAST:STEP` or `FIRST..LAST:xFACTOR`. Throws
  /// Error, which names the `parameter`.
  Values(std::span<const std::string> items, std::string_view parameter);

  Count size() const { return ends_.back(); }
  std::string text(Count index) const;
  /// If these are valid, then the others are too, or else only out of range.
  std::vector<std::string> samples() const;

 private:
  /// A single value, or those that are equal steps apart.
  struct Run {
    std::string single;
    double first = 0;
    double step = 0;
    bool in_bytes = false;
  };

  void add(Run run, Count count);
  void add_range(std::string_view item, std::string_view parameter);

  std::vector<Run> runs_;
  std::vector<Count> ends_;
};

/// A value as a plain number, with any unit multiplied out; empty if it is none.
std::string plain_number(const std::string& text);

}  // namespace einloom::sweep

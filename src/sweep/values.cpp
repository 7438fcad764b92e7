#include "sweep/values.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/numbers.hpp"
#include "formats/text.hpp"

namespace einloom::sweep {
namespace {

/// Up to here a double holds every whole number, and prints it without an exponent.
constexpr double kLargestEnd = 1e15;
constexpr Count kMaxMultiples = 10'000;
/// A step that misses the last value by this share of itself still reaches it.
constexpr double kRounding = 1e-9;

bool starts_like_number(std::string_view text) {
  return starts_with_digit(text.substr(text.starts_with('.') ? 1 : 0));
}

/// Whether it is the second of `1,024`, which a comma has made two values.
bool is_digit_group(std::string_view text) {
  return text.starts_with('0') && std::min(text.find_first_not_of("0123456789"), text.size()) == 3;
}

double read_number(std::string_view text, std::string_view what) {
  const Name value{std::string(text)};
  return trimmed(text).ends_with('B') ? static_cast<double>(parse_bytes(value, what))
                                      : parse_real(value, what);
}

std::string number_text(double number, bool in_bytes) {
  if (!in_bytes) {
    return number == std::floor(number) ? std::to_string(static_cast<Count>(number))
                                        : formatted("{:.13g}", number);
  }
  constexpr std::array<std::string_view, 4> kUnits{"B", "KiB", "MiB", "GiB"};
  Count count = std::llround(number);
  std::size_t unit = 0;
  for (; count != 0 && count % 1024 == 0 && unit + 1 < kUnits.size(); ++unit) count /= 1024;
  return std::to_string(count).append(kUnits[unit]);
}

}  // namespace

Values::Values(std::span<const std::string> items, std::string_view parameter) {
  for (const std::string& item : items) {
    if (item.empty()) throw Error({}, "a value of '{}' is empty", parameter);
    const std::string plain(trimmed(with_plain_signs(item)));
    if (!starts_like_number(plain) || plain.find('/') != std::string::npos) {
      add({item}, 1);
    } else if (!runs_.empty() && is_digit_group(plain)) {
      throw Error({}, "the comma before '{}' ends a value of '{}'; {}", item, parameter,
                  kNumberAdvice);
    } else if (plain.find("..") != std::string::npos) {
      add_range(plain, parameter);
    } else {
      add({plain}, 1);
    }
  }
  if (runs_.empty()) throw Error({}, "'{}' has no values", parameter);
}

void Values::add(Run run, Count count) {
  runs_.push_back(std::move(run));
  ends_.push_back(checked_add(ends_.empty() ? 0 : ends_.back(), count));
}

void Values::add_range(std::string_view item, std::string_view parameter) {
  const std::string what = formatted("the range {} of '{}'", item, parameter);
  const std::string part = "each part of " + what;
  const std::size_t dots = item.find("..");
  const std::size_t colon = std::min(item.find(':', dots), item.size());
  if (item.find("...") != std::string_view::npos) {
    throw Error({}, "{} must have two dots, as in 8..64", what);
  }
  const double first = read_number(item.substr(0, dots), part);
  const double last = read_number(item.substr(dots + 2, colon - dots - 2), part);
  const bool in_bytes = item.find('B') != std::string_view::npos;
  if (last < first) throw Error({}, "{} is empty; put the smaller end first", what);
  if (last > kLargestEnd) throw Error({}, "{} passes the limit of {:.0e}", what, kLargestEnd);
  if (in_bytes && colon == item.size()) {
    throw Error({}, "{} needs a step, as in {}:x2 or {}:16KiB", what, item, item);
  }
  const std::string_view step = colon == item.size() ? "1" : trimmed(item.substr(colon + 1));
  if (step.find_first_of("xX*") != 0) {
    const double size = read_number(step, part);
    if (!(size > last / kLargestEnd)) throw Error({}, "{} needs a larger step", what);
    const auto count = static_cast<Count>((last - first) / size + kRounding) + 1;
    return add({"", first, size, in_bytes}, count);
  }
  const double factor = parse_real({std::string(step.substr(1))}, part);
  if (first == 0 || factor <= 1) {
    throw Error({}, "{} must start above 0 and have a factor above 1", what);
  }
  for (Count power = 0;; ++power) {
    const double value = first * std::pow(factor, power);
    if (value > last * (1 + kRounding)) return;
    if (power == kMaxMultiples) {
      throw Error({}, "{} is over the limit of {} values", what, kMaxMultiples);
    }
    add({number_text(value, in_bytes)}, 1);
  }
}

std::string Values::text(Count index) const {
  const auto id = std::ranges::upper_bound(ends_, index) - ends_.begin();
  const Run& run = runs_[id];
  if (!run.single.empty()) return run.single;
  const Count steps = index - (id == 0 ? 0 : ends_[id - 1]);
  return number_text(run.first + run.step * static_cast<double>(steps), run.in_bytes);
}

std::vector<std::string> Values::samples() const {
  std::vector<std::string> texts;
  Count begin = 0;
  for (const Count end : ends_) {
    texts.push_back(text(begin));
    if (end - begin > 1) texts.insert(texts.end(), {text(begin + 1), text(end - 1)});
    begin = end;
  }
  return texts;
}

std::string plain_number(const std::string& text) {
  if (!starts_like_number(text)) return "";
  if (!text.starts_with('0') && text.find_first_not_of("0123456789") == std::string::npos) {
    return text;
  }
  try {
    return formatted("{}", read_number(text, ""));
  } catch (const Error&) {
    return "";
  }
}

}  // namespace einloom::sweep

#include "formats/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "formats/text.hpp"

namespace einloom {
namespace {

constexpr Bits kLargestMantissa = Bits{kMaxCount} * 1000;

/// `mantissa` * 10^`exponent`, and the text after it.
struct Decimal {
  Bits mantissa = 0;
  int exponent = 0;
  std::string rest;
};

Decimal read_decimal(const Name& value, std::string_view what) {
  const std::string plain = with_plain_signs(value.text);
  std::string_view text = trimmed(plain);
  if (text.starts_with('-')) {
    throw Error(value.source, "{} must not be negative, but is {}", what, text);
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  Decimal number;
  bool any_digit = false;
  bool fraction = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (starts_with_digit(text)) {
      any_digit = true;
      if (number.mantissa > kLargestMantissa) {
        throw Error(value.source, "{} has too many digits: the limit is {}", what, kMaxCount);
      }
      number.mantissa = number.mantissa * 10 + (c - '0');
      if (fraction) --number.exponent;
    } else if (c == '.' && !fraction) {
      fraction = true;
    } else if (c != '_' || !any_digit) {
      break;
    }
  }
  if (!any_digit) throw Error(value.source, "{} must be a number, not '{}'", what, value.text);
  if (text.starts_with('e') || text.starts_with('E')) {
    short power = 0;
    const char* begin = text.data() + (text.substr(1).starts_with('+') ? 2 : 1);
    const auto [end, error] = std::from_chars(begin, text.data() + text.size(), power);
    if (error == std::errc()) {
      number.exponent += power;
      text.remove_prefix(end - text.data());
    }
  }
  number.rest = trimmed(text);
  if (number.rest.find_first_of("0123456789,.'") == 0) {
    throw Error(value.source, "{} is not one number: '{}'; {}", what, value.text, kNumberAdvice);
  }
  return number;
}

Decimal read_bare_decimal(const Name& value, std::string_view what) {
  Decimal number = read_decimal(value, what);
  if (!number.rest.empty()) {
    throw Error(value.source, "{} must be a plain number, not '{}'", what, value.text);
  }
  return number;
}

/// The number as a fraction whose denominator is a power of ten, if both parts fit.
std::optional<Rate> as_fraction(Decimal number) {
  if (number.mantissa == 0) return Rate{0};
  for (; number.exponent < 0 && number.mantissa % 10 == 0; ++number.exponent) number.mantissa /= 10;
  Bits denominator = 1;
  for (int i = 0; i < std::abs(number.exponent); ++i) {
    Bits& part = number.exponent > 0 ? number.mantissa : denominator;
    if (part > kMaxCount) return std::nullopt;
    part *= 10;
  }
  if (number.mantissa > kMaxCount || denominator > kMaxCount) return std::nullopt;
  return Rate{static_cast<Count>(number.mantissa), static_cast<Count>(denominator)};
}

Count as_count(const Decimal& number, const Name& value, std::string_view what, Count least,
               Count most) {
  const std::optional<Rate> fraction = as_fraction(number);
  if (fraction ? fraction->cycles != 1 : number.exponent < 0) {
    throw Error(value.source, "{} must be a whole number, not {}", what, value.text);
  }
  if (!fraction || fraction->bytes > most) {
    throw Error(value.source, "{} is too large: {} is over the limit of {}", what, value.text,
                most);
  }
  if (fraction->bytes < least) {
    throw Error(value.source, "{} must be at least {}, not {}", what, least, value.text);
  }
  return fraction->bytes;
}

}  // namespace

Count parse_count(const Name& value, std::string_view what, Count least, Count most) {
  return as_count(read_bare_decimal(value, what), value, what, least, most);
}

double parse_real(const Name& value, std::string_view what) {
  constexpr double kSmallest = 1e-100;
  constexpr double kLargest = 1e100;
  const Decimal number = read_bare_decimal(value, what);
  const std::string plain = formatted("{}e{}", number.mantissa, number.exponent);
  double real = 0;
  if (std::from_chars(plain.data(), plain.data() + plain.size(), real).ec != std::errc() ||
      real > kLargest || (real > 0 && real < kSmallest)) {
    throw Error(value.source, "{} is out of range: {}", what, value.text);
  }
  return real;
}

double parse_share(const Name& value, std::string_view what) {
  const std::string& text = value.text;
  if (text.ends_with('%')) {
    return parse_real({text.substr(0, text.size() - 1), value.source}, what) / 100;
  }
  const double share = parse_real(value, what);
  if (share < 1) return share;
  throw Error(value.source, "{} is a fraction below 1, or a percentage such as {}%", what, text);
}

Count parse_bytes(const Name& value, std::string_view what) {
  constexpr std::string_view kPrefixes = "kmgt";
  Decimal number = read_decimal(value, what);
  const std::string unit = lowercase(number.rest);
  const std::size_t prefix = unit.empty() ? std::string::npos : kPrefixes.find(unit.front());
  const std::string_view suffix =
      std::string_view(unit).substr(prefix == std::string::npos ? 0 : 1);
  // A small b could mean bits.
  const bool in_bytes = number.rest.ends_with('B');
  if (prefix != std::string::npos && in_bytes && suffix == "ib") {
    number.mantissa <<= 10 * (prefix + 1);
  } else if (prefix != std::string::npos && in_bytes && suffix == "b") {
    number.exponent += 3 * static_cast<int>(prefix + 1);
  } else if (!unit.empty() && number.rest != "B" && unit != "byte" && unit != "bytes") {
    throw Error(value.source,
                "unknown unit '{}' in {}; use B, KiB, MiB, GiB or TiB (powers of 1024), or kB, MB, "
                "GB or TB (powers of 1000)",
                number.rest, what);
  }
  return as_count(number, value, formatted("{} in bytes", what), 0, kMaxCount);
}

Rate parse_rate(const Name& value, std::string_view what) {
  const std::optional<Rate> rate = as_fraction(read_bare_decimal(value, what));
  if (!rate) throw Error(value.source, "{} is out of range or too precise: {}", what, value.text);
  if (rate->bytes == 0) {
    throw Error(value.source, "{} must be above 0; leave it out for no limit", what);
  }
  return *rate;
}

bool parse_bool(const Name& value, std::string_view what) {
  const std::string word = lowercase(value.text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw Error(value.source, "{} must be true or false, not '{}'", what, value.text);
}

}  // namespace einloom

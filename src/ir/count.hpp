#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace einloom {

/// A number of elements, operations, steps or cycles.
using Count = std::int64_t;

/// A number of bits. A Count times a width always fits.
__extension__ using Bits = __int128;

inline constexpr Count kMaxCount = std::numeric_limits<Count>::max();

constexpr double real(Count count) { return static_cast<double>(count); }

/// Throws the Error that says a count does not fit in 63 bits.
[[noreturn]] void throw_overflow();

inline Count checked_add(Count a, Count b) {
  Count sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw_overflow();
  return sum;
}

inline Count checked_mul(Count a, Count b) {
  Count product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw_overflow();
  return product;
}

/// For bounds, where "at least kMaxCount" is answer enough.
inline Count saturating_mul(Count a, Count b) {
  Count product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kMaxCount : product;
}

inline Count checked_count(Bits value) {
  if (value > kMaxCount) throw_overflow();
  return static_cast<Count>(value);
}

/// An index's values must leave room to add a few of them.
inline void check_coordinate(Count extent) {
  if (extent > kMaxCount / 8) throw_overflow();
}

/// Rounds up. `b` is positive; `a` may be negative.
template <typename Integer>
constexpr Integer ceil_div(Integer a, Integer b) {
  return a / b + (a % b > 0 ? 1 : 0);
}

/// Rounds down. `b` is positive; `a` may be negative.
constexpr Count floor_div(Count a, Count b) { return a / b - (a % b < 0 ? 1 : 0); }

/// The whole numbers from `begin` up to, but not including, `end`.
struct Range {
  Count begin = 0;
  Count end = 0;

  bool empty() const { return end <= begin; }
  Count size() const { return empty() ? 0 : end - begin; }
  bool contains(Count value) const { return begin <= value && value < end; }
  bool operator==(const Range&) const = default;
};

inline Range overlap(Range a, Range b) {
  return {a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

/// The counts from `least` to `most`, both included.
struct Bounds {
  Count least = 1;
  Count most = kMaxCount;

  bool contains(Count value) const { return least <= value && value <= most; }
  bool operator==(const Bounds&) const = default;
};

/// A set of dimensions, or of levels, by id.
using IdSet = std::uint64_t;
inline constexpr int kMaxIds = 63;

constexpr IdSet only(int id) { return IdSet{1} << id; }
constexpr IdSet ids_below(int id) { return only(id) - 1; }
constexpr bool has(IdSet set, int id) { return (set & only(id)) != 0; }

/// Adds a word to a hash, whose high bits are the best.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  return (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15;
}

/// The ids in a set, in ascending order.
class Ids {
 public:
  explicit Ids(IdSet set) : rest_(set) {}
  Ids begin() const { return *this; }
  static Ids end() { return Ids(0); }
  int operator*() const { return std::countr_zero(rest_); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator==(const Ids&) const = default;

 private:
  IdSet rest_;
};

}  // namespace einloom

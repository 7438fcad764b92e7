#pragma once

#include "mapper/problem.hpp"

namespace einloom::mapper {

/// Finds how long a tile can be along one dimension while some keeps still fit above it.
class RoomLimit {
 public:
  RoomLimit(const Problem& problem, const Shape& tile, int dimension)
      : problem_(problem),
        dimension_(dimension),
        tile_(tile),
        base_(std::max(tile[dimension], problem.widest_gaps[dimension])) {}

  void add_keep(int tensor, int level, double space) {
    const auto [elements, slope] = problem_.layouts[tensor].growth(tile_, dimension_, base_);
    if (!has(levels_, level)) needed_[level] = growth_[level] = 0;
    levels_ |= only(level);
    needed_[level] += space * elements;
    growth_[level] += space * slope;
  }

  /// No longer tile fits.
  Count longest(const Room& room) const {
    auto spare = static_cast<double>(problem_.sizes[dimension_]);
    for (const int level : Ids(levels_)) {
      const double free = room[level] * (1 + 1e-12) - needed_[level];
      if (free < 0) return base_ - 1;
      if (free < spare * growth_[level]) spare = free / growth_[level];
    }
    const auto size = problem_.sizes[dimension_];
    return spare >= static_cast<double>(size - base_) ? size : base_ + static_cast<Count>(spare);
  }

 private:
  const Problem& problem_;
  int dimension_;
  const Shape& tile_;
  Count base_;
  IdSet levels_ = 0;
  Room needed_;
  Room growth_;
};

}  // namespace einloom::mapper

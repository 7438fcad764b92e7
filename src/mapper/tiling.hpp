#pragma once

#include <limits>
#include <span>
#include <vector>

#include "mapper/problem.hpp"

namespace einloom::mapper {

/// One dimension spread across one fanout.
struct Spoke {
  int fanout = 0;
  int dimension = 0;
  Count count = 1;
};

/// A nest's parallels before their tiles are known, innermost fanout first.
using Spread = std::vector<Spoke>;

/// Stands for a position above every loop that is yet to come.
inline constexpr int kAboveAll = std::numeric_limits<int>::max();

/// The loops of a nest that grows from the inside out. A position is a number of nodes from the
/// bottom. Parallels still to come are taken to stand right on top, where they share the most.
class Tiling {
 public:
  explicit Tiling(const Problem& problem) : problem_(problem) {}
  void start(const Spread& spread);

  const Shape& tile() const { return tile_; }
  Count count(int dimension) const { return count_[dimension]; }
  /// The dimensions that still need a loop.
  IdSet unfinished() const { return unfinished_; }
  IdSet spread_dimensions() const { return spread_dimensions_; }
  IdSet spokes_left() const { return spokes_left_; }
  const Spread& spread() const { return *spread_; }
  const Spoke& spoke(int id) const { return (*spread_)[id]; }
  /// Over how many instances a dimension is still to be spread.
  Count spread_left(int dimension) const { return spread_left_[dimension]; }
  const Shape& spread_left() const { return spread_left_; }

  /// Adds a loop that takes a dimension's tile to `tile`: a `for`, or else that spoke's parallel.
  void push(int dimension, int position, Count tile, int spoke = kNone);
  void pop(int dimension);
  /// Whether the last loop left short tiles inside its range, other than at the dimension's end.
  bool splits_unevenly(int dimension) const { return chains_[dimension].back().uneven; }

  /// How often a keep at `position` in `level` meets a new tile of a dimension, if it stays for the
  /// `for`s below `top`. Instances along the `sharing` fanouts count once.
  double visits(int dimension, int level, int position, int top, IdSet sharing) const {
    if (has(spread_dimensions_, dimension) || uneven_[dimension] > 0) {
      return visits_in_parallel(dimension, level, position, top, sharing);
    }
    return top == kAboveAll ? 1 : static_cast<double>(count_at(dimension, top));
  }

  /// A window's tiles at `position`. Neighbours along the `sharing` fanouts make one tile.
  Pieces pieces(const Window::Part& part, int level, int position, IdSet sharing) const;
  /// The fewest and most overlapping that they can become.
  Pieces best_pieces(const Window::Part& part, int level, IdSet sharing) const;

 private:
  struct Loop {
    int position = 0;
    int spoke = kNone;
    Count inner = 1;
    Count inner_count = 1;
    Count trips = 1;
    Count last_trips = 1;  ///< In the dimension's last range, unless some loop is uneven.
    bool uneven = false;
  };
  /// A loop above a keep, as a sum over its tiles sees it.
  struct Rung {
    Count tile = 1;
    bool first_only = false;
  };

  Count count_at(int dimension, int position) const;
  double nested_visits(int dimension, int level, int position, int top, IdSet sharing) const;
  double visits_in_parallel(int dimension, int level, int position, int top, IdSet sharing) const;
  template <typename Visit>
  void for_each_above(int dimension, int level, int position, const Visit& visit) const;
  template <typename Leaf>
  static double sum_over_tiles(std::span<const Rung> rungs, Count length, const Leaf& leaf);

  const Problem& problem_;
  const Spread* spread_ = nullptr;
  std::array<std::vector<Loop>, kMaxDimensions> chains_;
  std::array<IdSet, kMaxDimensions> spokes_ = {};
  std::array<int, kMaxDimensions> uneven_ = {};
  Shape tile_ = {};
  Shape count_ = {};
  Shape spread_left_ = {};
  IdSet unfinished_ = 0;
  IdSet spread_dimensions_ = 0;
  IdSet spokes_left_ = 0;
  mutable std::vector<Rung> rungs_;
};

}  // namespace einloom::mapper

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "ir/count.hpp"
#include "ir/workload.hpp"

namespace einloom::mapper {

inline constexpr int kMaxDimensions = 16;

/// A count for each dimension.
using Shape = std::array<Count, kMaxDimensions>;

/// Without a count of the bits, for which a portable build calls a library.
constexpr bool several(IdSet set) { return (set & (set - 1)) != 0; }

/// A length of one of a window's dimensions, cut into tiles.
struct Pieces {
  double length = 1;
  double count = 1;
  double overlap = 0;  ///< The positions that have another `gap` before them in their tile.
};

/// Dimensions that add up to one index.
struct Window {
  struct Part {
    int dimension = 0;
    Count gap = 1;  ///< How far it moves between two operations on one element.
  };
  std::vector<Part> parts;
  IdSet dimensions = 0;

  /// The sizes of all tiles together: exact for two parts, and a lower bound for more.
  template <typename CutPart>
  double elements(const CutPart& cut) const {
    const Pieces first = cut(parts[0]);
    const Pieces second = cut(parts[1]);
    double sum = first.length * second.length - first.overlap * second.overlap;
    double tiles = first.count * second.count;
    for (std::size_t i = 2; i < parts.size(); ++i) {
      const Pieces more = cut(parts[i]);
      sum = sum * more.count + tiles * (more.length - more.count);
      tiles *= more.count;
    }
    return sum;
  }

  /// Of one tile, in which `dimension` may have another length.
  double footprint(const Shape& tile, int dimension = -1, Count its_length = 0) const {
    return elements([&](const Part& part) {
      const Count length = part.dimension == dimension ? its_length : tile[part.dimension];
      return Pieces{real(length), 1, real(std::max<Count>(length - part.gap, 0))};
    });
  }
};

/// What each dimension is to a tensor. Dimensions of size 1 are in none of the sets.
struct Layout {
  IdSet plain = 0;
  IdSet windowed = 0;
  IdSet foreign = 0;  ///< They do not index it.
  std::vector<Window> windows;
  double plain_size = 1;  ///< The product of the plain dimensions' sizes.

  /// A lower bound on the elements in a tile, exact unless ranks share or add up many dimensions.
  double footprint(const Shape& tile) const {
    double product = 1;
    for (const int id : Ids(plain)) product *= real(tile[id]);
    for (const Window& window : windows) product *= window.footprint(tile);
    return product;
  }

  /// The same with one dimension at `length`, and what one more adds to it.
  std::pair<double, double> growth(const Shape& tile, int dimension, Count length) const {
    double others = 1;
    double here = has(plain, dimension) ? real(length) : 1;
    double more = has(plain, dimension) ? 1 : 0;
    for (const int id : Ids(plain & ~only(dimension))) others *= real(tile[id]);
    for (const Window& window : windows) {
      if (has(window.dimensions, dimension)) {
        here = window.footprint(tile, dimension, length);
        more = window.footprint(tile, dimension, length + 1) - here;
      } else {
        others *= window.footprint(tile);
      }
    }
    return {others * here, others * more};
  }
};

Layout layout_of(const Workload& workload, const Tensor& tensor);

}  // namespace einloom::mapper

#pragma once

#include <array>
#include <vector>

#include "ir/design.hpp"

namespace einloom::model {

inline constexpr int kMaxWindowDimensions = 6;

/// Dimensions that must be counted together for a tensor. Every count is a sum of products with one
/// term from each factor, because different factors are tiled independently.
struct Factor {
  enum class Kind {
    kPlain,    ///< One dimension that an element determines: its tiles are equal or disjoint.
    kForeign,  ///< One dimension that does not index the tensor.
    kWindow,   ///< Dimensions that add up to one coordinate, so that tiles overlap.
  };
  struct Summand {
    int dimension = 0;
    Count coefficient = 0;
  };

  Kind kind = Kind::kPlain;
  IdSet dimensions = 0;
  /// A window's coordinate. For a cut index these are its output and its filter, and otherwise
  /// they are in order of coefficient.
  std::array<Summand, kMaxWindowDimensions> summands = {};
  int summand_count = 0;
  int index = kNone;  ///< Into Design::cut_indices.
  Count stride = 1;   ///< Of that index.
};

/// Replaces `factors` with those of `tensor`, the windows last. Dimensions of size 1 are in none.
void find_factors(const Design& design, int tensor, std::vector<Factor>& factors);

/// A cut index as a factor of a tensor that it does not index.
Factor index_factor(const Design& design, int index);

}  // namespace einloom::model

#pragma once

#include <algorithm>
#include <span>

#include "ir/design.hpp"

namespace einloom::model {

/// How alike the indices of a cut are. Away from the edges, where a range's full tiles end, indices
/// `period` apart differ only by a translation. Within `margin` of an edge each is its own case.
struct Regularity {
  Count margin = 0;
  Count period = 1;
};

inline constexpr Regularity kIrregular{kMaxCount / 2, 1};

Regularity regularity(const Design& design, int cut);

/// Splits `indices` into runs with no edge inside them, and calls `visit(run)`.
template <typename Visit>
void for_each_run(Range indices, std::span<const Count> edges, Count margin, const Visit& visit) {
  for (Count begin = indices.begin; begin < indices.end;) {
    Count end = begin < margin ? begin + 1 : indices.end;
    for (const Count edge : edges) {
      if (begin < edge - margin) {
        end = std::min(end, edge - margin);
      } else if (begin - margin <= edge) {
        end = begin + 1;
      }
    }
    visit(Range{begin, end});
    begin = end;
  }
}

/// Calls `visit(index, how_many)` with one index for each class of alike ones.
template <typename Visit>
void for_each_class(Range indices, std::span<const Count> edges, Regularity regularity,
                    const Visit& visit) {
  for_each_run(indices, edges, regularity.margin, [&](Range run) {
    if (regularity.period == 1) return visit(run.begin, run.size());
    for (Count phase = 0; phase < std::min(regularity.period, run.size()); ++phase) {
      visit(run.begin + phase, ceil_div(run.size() - phase, regularity.period));
    }
  });
}

}  // namespace einloom::model

#pragma once

#include <vector>

#include "ir/design.hpp"
#include "model/selection.hpp"

namespace einloom::model {

/// Sums over one dimension on its own. Only the lengths of its ranges matter there, and each cut
/// adds at most one new length, so the ranges fall into a few classes whatever their number.
class LengthWalk {
 public:
  /// A plain factor's term.
  Count elements(const Design& design, int dimension, const Selection& selection);

  /// A foreign factor's term: the pairs of a step and an instance with work, where instances along
  /// the fanouts in `together` are one.
  Count visits(const Design& design, int dimension, const Selection& selection, IdSet together);

 private:
  struct Class {
    Count length = 0;
    Count leader = 0;  ///< The length in the first instance, which sets how many steps there are.
    Count members = 0;
  };

  void start(Count size) { classes_.assign(1, {size, size, 1}); }
  void split(const Cut& cut, Range indices);
  void add(Class added);

  std::vector<Class> classes_;
  std::vector<Class> next_;
};

}  // namespace einloom::model

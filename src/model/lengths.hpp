#pragma once

#include <span>
#include <vector>

#include "ir/design.hpp"
#include "model/selection.hpp"

namespace einloom::model {

/// Sums over one dimension on its own. Only the lengths of its ranges matter there, and each cut
/// adds at most one new length, so the ranges fall into a few classes whatever their number.
class LengthWalk {
 public:
  void prepare(const Design& design);

  /// A plain factor's term.
  Count elements(int dimension, const Selection& selection);

  /// A foreign factor's term: the pairs of a step and an instance with work, where instances along
  /// the fanouts in `together` are one.
  Count visits(int dimension, const Selection& selection, IdSet together);

 private:
  struct Class {
    Count length = 0;
    Count leader = 0;  ///< The length in the first instance, which sets how many steps there are.
    Count members = 0;
  };

  void start(int dimension);
  void split(const Cut& cut, Range indices);
  std::span<Class> classes() { return {classes_.data(), class_count_}; }

  const Design* design_ = nullptr;
  std::vector<int> first_cut_;  ///< Of each dimension; past all cuts if it has none.
  std::vector<int> next_cut_;   ///< Of the same dimension.
  std::vector<Class> classes_;  ///< With room for one more at each cut.
  std::size_t class_count_ = 0;
};

}  // namespace einloom::model

#pragma once

#include <functional>
#include <span>

#include "mapper/partial_nest.hpp"
#include "mapper/placements.hpp"
#include "mapper/spreads.hpp"

namespace einloom::mapper {

/// Narrows the placements as a spread is decided, by a root's bound without its floors.
///
/// That bound is a sum with one term for each tensor, which depends only on the tensor's **chain**:
/// the memories that keep it. Many placements have few chains between them.
class Sieve {
 public:
  struct Survivor {
    int placement = 0;
    Point bound;
  };
  using PlanOf = std::function<const Plan&(int placement)>;

  /// It works in `nest`.
  Sieve(const Problem& problem, std::span<const BoundedPlacement> placements, PartialNest& nest,
        PlanOf plan_of);

  /// The placements with which the archive may want some completion of the spread. Spreads must
  /// come in the order of `for_each_spread`. The result lasts until the next call.
  std::span<const Survivor> sift(const PartialSpread& spread, const Archive& archive);
  /// In nodes, since the last call.
  Count take_effort();

 private:
  struct Term {
    Meters meters;
    Count round = 0;  ///< Of the spread that it is for.
  };
  /// The survivors of a partial spread.
  struct Pile {
    int depth = kNone;
    std::vector<Survivor> survivors = {};
  };

  Point bound(int placement, const PartialSpread& spread);
  void measure(int placement, const PartialSpread& spread);

  const Problem& problem_;
  PartialNest& nest_;
  PlanOf plan_of_;
  std::vector<int> chains_;  ///< Into `terms_`, for each placement and tensor.
  std::vector<Term> terms_;
  Meters per_instance_;
  Count round_ = 0;
  Count sifted_ = 0;
  Count measured_ = 0;
  std::vector<Pile> piles_;
  int top_ = 0;
};

}  // namespace einloom::mapper

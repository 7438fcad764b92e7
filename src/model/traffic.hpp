#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/design.hpp"
#include "model/factors.hpp"
#include "model/lengths.hpp"
#include "model/selection.hpp"
#include "model/term_cache.hpp"
#include "model/window_tally.hpp"

namespace einloom::model {

/// What enters a keep.
struct Entries {
  Count alone = 0;      ///< Entries.
  Count shared = 0;     ///< Shared entries.
  Count forwarded = 0;  ///< Those of the shared entries that a sibling supplies.
};

/// Multiplies the factors' terms into counts of steps and entries.
///
/// The entries are the tiles of all steps, less what stays from the previous step. What stays is
/// summed by which loop has just advanced, since that fixes how each factor's tile has moved.
class Traffic {
 public:
  void prepare(const Design& design);

  /// A keep's steps and instances, with the fanouts between it and its parent.
  Selection selection(const Keep& keep, std::span<const Count> pins = {}) const;

  Entries entries(const Keep& keep, Selection selection);
  Count steps(const Selection& selection);
  /// Under cut indices, the share of a keep's entries during a pinned step of the loops above
  /// `depth` that are refills, if all loops over other sums are at their first step.
  double refilled_share(const Keep& keep, Selection selection, int depth);
  Count largest_tile(const Keep& keep);
  std::span<const Factor> factors(int tensor) const { return factors_[tensor]; }

 private:
  bool has_same_factors(const Design& design);
  std::optional<Tally> dense_window_term(const Factor& factor, const Selection& selection);
  Tally term(const Factor& factor, const Selection& selection);
  Tally staying(std::span<const Factor> factors, Selection selection);

  const Design* design_ = nullptr;
  std::vector<Count> signature_;
  std::vector<Count> factored_;  ///< The signature of the workload that `factors_` are of.
  IdSet multicasting_ = 0;
  IdSet forwarding_ = 0;
  IdSet spread_ = 0;                          ///< The fanouts that some loop runs across.
  std::vector<IdSet> fanouts_of_;             ///< Those for each dimension.
  std::vector<std::vector<Factor>> factors_;  ///< For each tensor.
  std::vector<std::optional<Tally>> terms_;
  LengthWalk lengths_;
  WindowTally windows_;
  TermCache cache_;
};

}  // namespace einloom::model

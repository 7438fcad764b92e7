#pragma once

#include <vector>

#include "ir/count.hpp"

namespace einloom::model {

/// A set of whole numbers inside `span`: all of it, or pieces that an IndexSets holds.
struct IndexSet {
  Range span;
  int first_piece = 0;
  int piece_count = 0;

  bool empty() const { return span.empty(); }
  bool solid() const { return piece_count == 0; }
};

/// Exact algebra on the coordinates that tiles cover. Strides, dilation and sibling instances make
/// periodic holes, so a set is a few periodic pieces and an operation's cost does not depend on how
/// many elements there are. Sets stay valid until `clear`.
class IndexSets {
 public:
  void clear() { pieces_.clear(); }

  Count size(const IndexSet& set) const {
    return set.solid() ? set.span.size() : count_below(set, set.span.end);
  }

  IndexSet shift(const IndexSet& set, Count by) {
    if (set.solid()) return {{set.span.begin + by, set.span.end + by}};
    return shift_pieces(set, by);
  }

  /// The union of `count` copies of `set`, each `step` beyond the one before.
  IndexSet repeat(const IndexSet& set, Count count, Count step) {
    if (count == 1 || step == 0 || set.empty()) return set;
    if (set.solid() && set.span.size() >= step) {
      return {{set.span.begin, set.span.end + (count - 1) * step}};
    }
    return repeat_with_holes(set, count, step);
  }

  IndexSet unite(const IndexSet& a, const IndexSet& b) {
    if (a.empty()) return b;
    if (b.empty()) return a;
    if (a.solid() && b.solid() && a.span.begin <= b.span.end && b.span.begin <= a.span.end) {
      return {hull(a.span, b.span)};
    }
    return combine(a, b, Operator::kOr);
  }

  IndexSet intersect(const IndexSet& a, const IndexSet& b) {
    const Range common = overlap(a.span, b.span);
    if (common.empty()) return {};
    return a.solid() && b.solid() ? IndexSet{common} : combine(a, b, Operator::kAnd);
  }

  IndexSet subtract(const IndexSet& a, const IndexSet& b) {
    if (overlap(a.span, b.span).empty()) return a;
    if (a.solid() && b.solid()) {
      if (b.span.begin <= a.span.begin) return {{b.span.end, a.span.end}};
      if (b.span.end >= a.span.end) return {{a.span.begin, b.span.begin}};
    }
    return combine(a, b, Operator::kAndNot);
  }

 private:
  enum class Operator { kOr, kAnd, kAndNot };

  /// The x in `span` for which (x - origin) mod period is in `pattern`; all of it if period is 0.
  struct Piece {
    Range span;
    Count period = 0;
    Count origin = 0;
    IndexSet pattern = {};
  };

  static Range hull(Range a, Range b) {
    return {a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
  }
  static int piece_count(const IndexSet& set);
  Piece piece(const IndexSet& set, int i) const;
  Count count_below(const IndexSet& set, Count limit) const;
  Count count_in(const Piece& piece, Range range) const;

  IndexSet shift_pieces(const IndexSet& set, Count by);
  IndexSet repeat_with_holes(const IndexSet& set, Count count, Count step);
  IndexSet combine(const IndexSet& a, const IndexSet& b, Operator op);
  void combine_periodic(const Piece& a, const Piece& b, Range range, Operator op, std::size_t mark);
  IndexSet unroll(const Piece& periodic, Range range);

  // A set is built on `open_` above a mark, so that building one may build others.
  void emit(Piece piece, std::size_t mark);
  void emit_all(const IndexSet& set, Count by, Range within, std::size_t mark);
  bool continues(const Piece& last, const Piece& next);
  IndexSet close(std::size_t mark);
  IndexSet single(const Piece& piece);

  std::vector<Piece> pieces_;
  std::vector<Piece> open_;
};

}  // namespace einloom::model

#include "model/index_set.hpp"

#include <algorithm>
#include <numeric>

#include "ir/error.hpp"

namespace einloom::model {
namespace {

constexpr std::size_t kMaxPieces = std::size_t{1} << 22;

}  // namespace

int IndexSets::piece_count(const IndexSet& set) {
  return set.empty() ? 0 : std::max(set.piece_count, 1);
}

IndexSets::Piece IndexSets::piece(const IndexSet& set, int i) const {
  return set.solid() ? Piece{set.span} : pieces_[set.first_piece + i];
}

Count IndexSets::count_below(const IndexSet& set, Count limit) const {
  Count count = 0;
  for (int i = 0; i < piece_count(set); ++i) {
    const Piece each = piece(set, i);
    if (each.span.begin >= limit) break;
    count += count_in(each, {each.span.begin, std::min(each.span.end, limit)});
  }
  return count;
}

/// `range` may reach outside the piece, whose pattern then goes on.
Count IndexSets::count_in(const Piece& piece, Range range) const {
  if (piece.period == 0 || range.empty()) return range.size();
  const Count first = floor_div(range.begin - piece.origin, piece.period);
  const Count last = floor_div(range.end - piece.origin, piece.period);
  return (last == first ? 0 : (last - first) * size(piece.pattern)) +
         count_below(piece.pattern, range.end - piece.origin - last * piece.period) -
         count_below(piece.pattern, range.begin - piece.origin - first * piece.period);
}

IndexSet IndexSets::shift_pieces(const IndexSet& set, Count by) {
  const std::size_t mark = open_.size();
  for (int i = 0; i < set.piece_count; ++i) {
    Piece moved = piece(set, i);
    moved.span = {moved.span.begin + by, moved.span.end + by};
    moved.origin += by;
    open_.push_back(moved);
  }
  return close(mark);
}

IndexSet IndexSets::repeat_with_holes(const IndexSet& set, Count count, Count step) {
  const Range span{set.span.begin, set.span.end + (count - 1) * step};
  if (set.span.size() <= step) return single({span, step, span.begin, shift(set, -span.begin)});

  const Count overlapping = ceil_div(set.span.size(), step);
  if (count <= 2 * overlapping) {
    const IndexSet half = repeat(set, ceil_div(count, Count{2}), step);
    return unite(half, shift(half, count / 2 * step));
  }
  // Between the ramps at both ends, every point is within reach of equally many copies.
  const IndexSet sample = repeat(set, overlapping, step);
  const Range steady{span.begin + (overlapping - 1) * step, span.begin + count * step};
  const IndexSet one_period = intersect(sample, {{steady.begin, steady.begin + step}});
  const std::size_t mark = open_.size();
  emit_all(sample, 0, {span.begin, steady.begin}, mark);
  emit({steady, step, steady.begin, shift(one_period, -steady.begin)}, mark);
  emit_all(sample, (count - overlapping) * step, {steady.end, span.end}, mark);
  return close(mark);
}

IndexSet IndexSets::combine(const IndexSet& a, const IndexSet& b, Operator op) {
  const auto holds = [op](bool in_a, bool in_b) {
    return op == Operator::kOr ? in_a || in_b : in_a && in_b == (op == Operator::kAnd);
  };
  const std::size_t mark = open_.size();
  const Piece beyond{{kMaxCount, kMaxCount}};
  int i = 0;
  int j = 0;
  for (Count at = -kMaxCount; i < piece_count(a) || j < piece_count(b);) {
    const Piece left = i < piece_count(a) ? piece(a, i) : beyond;
    const Piece right = j < piece_count(b) ? piece(b, j) : beyond;
    at = std::max(at, std::min(left.span.begin, right.span.begin));
    const bool in_left = left.span.begin <= at;
    const bool in_right = right.span.begin <= at;
    const Range range{at, std::min(in_left ? left.span.end : left.span.begin,
                                   in_right ? right.span.end : right.span.begin)};
    const bool left_varies = in_left && left.period != 0;
    const bool right_varies = in_right && right.period != 0;
    const bool on_pattern = holds(in_left, in_right);
    const bool in_holes = holds(in_left && !left_varies, in_right && !right_varies);
    if (left_varies && right_varies) {
      combine_periodic(left, right, range, op, mark);
    } else if (on_pattern && in_holes) {
      emit({range}, mark);
    } else if (on_pattern || in_holes) {
      Piece varying = left_varies ? left : right;
      varying.span = range;
      if (in_holes) varying.pattern = subtract({{0, varying.period}}, varying.pattern);
      emit(varying, mark);
    }
    at = range.end;
    if (left.span.end <= at) ++i;
    if (right.span.end <= at) ++j;
  }
  return close(mark);
}

/// Combines one common period if the range holds several, and otherwise the whole range.
void IndexSets::combine_periodic(const Piece& a, const Piece& b, Range range, Operator op,
                                 std::size_t mark) {
  const Count common = saturating_mul(a.period / std::gcd(a.period, b.period), b.period);
  const bool recurs = common <= range.size() / 2;
  const Range window = recurs ? Range{range.begin, range.begin + common} : range;
  const auto in_window = [&](const Piece& piece, const Piece& other) {
    if (piece.period >= other.period) return unroll(piece, window);
    return single({window, piece.period, piece.origin, piece.pattern});
  };
  const IndexSet left = in_window(a, b);
  const IndexSet combined = combine(left, in_window(b, a), op);
  if (recurs) {
    emit({range, common, range.begin, shift(combined, -range.begin)}, mark);
  } else {
    emit_all(combined, 0, range, mark);
  }
}

IndexSet IndexSets::unroll(const Piece& periodic, Range range) {
  const std::size_t mark = open_.size();
  const Count first = floor_div(range.begin - periodic.origin, periodic.period);
  for (Count at = periodic.origin + first * periodic.period; at < range.end;
       at += periodic.period) {
    emit_all(periodic.pattern, at, range, mark);
  }
  return close(mark);
}

void IndexSets::emit(Piece piece, std::size_t mark) {
  const Count count = count_in(piece, piece.span);
  if (count == 0) return;
  if (count == piece.span.size()) piece = {piece.span};
  if (open_.size() > mark && continues(Piece(open_.back()), piece)) {
    open_.back().span.end = piece.span.end;
    return;
  }
  if (open_.size() + pieces_.size() > kMaxPieces) {
    open_.clear();
    throw Error({}, "a tile's holes are too irregular to count: they need over {} pieces",
                kMaxPieces);
  }
  open_.push_back(piece);
}

void IndexSets::emit_all(const IndexSet& set, Count by, Range within, std::size_t mark) {
  for (int i = 0; i < piece_count(set); ++i) {
    Piece each = piece(set, i);
    each.span = overlap({each.span.begin + by, each.span.end + by}, within);
    each.origin += by;
    emit(each, mark);
  }
}

/// Whether `last`, stretched to the end of `next`, is the two together.
bool IndexSets::continues(const Piece& last, const Piece& next) {
  if (count_in(last, {last.span.end, next.span.begin}) != 0) return false;
  if (next.period == 0) return count_in(last, next.span) == next.span.size();
  if (last.period != next.period) return false;
  const Range one{next.origin, next.origin + next.period};
  const Count each = size(next.pattern);
  return size(last.pattern) == each &&
         size(intersect(unroll(last, one), shift(next.pattern, next.origin))) == each;
}

IndexSet IndexSets::close(std::size_t mark) {
  const int count = static_cast<int>(open_.size() - mark);
  if (count == 0) return {};
  IndexSet set{{open_[mark].span.begin, open_.back().span.end}};
  if (count > 1 || open_.back().period != 0) {
    set.first_piece = static_cast<int>(pieces_.size());
    set.piece_count = count;
    pieces_.insert(pieces_.end(), open_.end() - count, open_.end());
  }
  open_.resize(mark);
  return set;
}

IndexSet IndexSets::single(const Piece& piece) {
  const std::size_t mark = open_.size();
  emit(piece, mark);
  return close(mark);
}

}  // namespace einloom::model

#include "mapper/tiling.hpp"

#include <cmath>

namespace einloom::mapper {

void Tiling::start(const Spread& spread) {
  spread_ = &spread;
  for (std::vector<Loop>& chain : chains_) chain.clear();
  spokes_.fill(0);
  uneven_.fill(0);
  tile_.fill(1);
  spread_left_.fill(1);
  count_ = problem_.sizes;
  unfinished_ = problem_.dimensions;
  spread_dimensions_ = 0;
  spokes_left_ = ids_below(static_cast<int>(spread.size()));
  for (const int id : Ids(spokes_left_)) {
    spokes_[spread[id].dimension] |= only(id);
    spread_left_[spread[id].dimension] *= spread[id].count;
    spread_dimensions_ |= only(spread[id].dimension);
  }
}

void Tiling::push(int dimension, int position, Count tile, int spoke) {
  const Count size = problem_.sizes[dimension];
  const bool uneven =
      !problem_.goals[dimension].empty() && tile < size && tile % tile_[dimension] != 0;
  const Count trips = ceil_div(tile, tile_[dimension]);
  const Count count = ceil_div(size, tile);
  chains_[dimension].push_back({position, spoke, tile_[dimension], count_[dimension], trips,
                                count_[dimension] - (count - 1) * trips, uneven});
  uneven_[dimension] += uneven ? 1 : 0;
  tile_[dimension] = tile;
  count_[dimension] = count;
  if (tile >= size) unfinished_ &= ~only(dimension);
  if (spoke == kNone) return;
  spokes_left_ &= ~only(spoke);
  spread_left_[dimension] /= (*spread_)[spoke].count;
}

void Tiling::pop(int dimension) {
  const Loop loop = chains_[dimension].back();
  chains_[dimension].pop_back();
  uneven_[dimension] -= loop.uneven ? 1 : 0;
  tile_[dimension] = loop.inner;
  count_[dimension] = loop.inner_count;
  if (loop.inner_count > 1) unfinished_ |= only(dimension);
  if (loop.spoke == kNone) return;
  spokes_left_ |= only(loop.spoke);
  spread_left_[dimension] *= (*spread_)[loop.spoke].count;
}

Count Tiling::count_at(int dimension, int position) const {
  const std::vector<Loop>& chain = chains_[dimension];
  Count count = count_[dimension];
  for (auto loop = chain.rbegin(); loop != chain.rend() && loop->position >= position; ++loop) {
    count = loop->inner_count;
  }
  return count;
}

/// Calls `visit(tile, fanout, position)` for each loop above a keep, from the inside out, and last
/// for the one that finishes the dimension. A `for` has no fanout.
template <typename Visit>
void Tiling::for_each_above(int dimension, int level, int position, const Visit& visit) const {
  for (const Loop& loop : chains_[dimension]) {
    if (loop.position < position) continue;
    visit(loop.inner, loop.spoke == kNone ? kNone : spoke(loop.spoke).fanout, loop.position);
  }
  Count tile = tile_[dimension];
  for (const int id : Ids(spokes_left_ & spokes_[dimension])) {
    if (spoke(id).fanout < level) visit(tile, spoke(id).fanout, kAboveAll);
    tile = saturating_mul(tile, spoke(id).count);
  }
  visit(tile, kNone, kAboveAll - 1);
}

template <typename Leaf>
double Tiling::sum_over_tiles(std::span<const Rung> rungs, Count length, const Leaf& leaf) {
  for (; !rungs.empty(); rungs = rungs.first(rungs.size() - 1)) {
    const auto [tile, first_only] = rungs.back();
    if (length <= tile) continue;
    if (first_only) {
      length = tile;
      continue;
    }
    const std::span<const Rung> inner = rungs.first(rungs.size() - 1);
    const Count full = length / tile;
    const Count rest = length % tile;
    return static_cast<double>(full) * sum_over_tiles(inner, tile, leaf) +
           (rest > 0 ? sum_over_tiles(inner, rest, leaf) : 0);
  }
  return leaf(length);
}

/// Where each tile is a multiple of the next, all ranges of a loop are alike but for the last.
double Tiling::nested_visits(int dimension, int level, int position, int top, IdSet sharing) const {
  Count in_full = 1;
  Count in_last = 1;
  const auto pass = [&](bool first_only, Count trips, Count last_trips) {
    if (first_only) {
      if (last_trips > 1) in_last = in_full;
    } else {
      in_last += (last_trips - 1) * in_full;
      in_full = saturating_mul(in_full, trips);
    }
  };
  for (const Loop& loop : chains_[dimension]) {
    if (loop.position < position) continue;
    pass(loop.spoke == kNone ? loop.position < top : has(sharing, spoke(loop.spoke).fanout),
         loop.trips, loop.last_trips);
  }
  Count left = count_[dimension];
  for (const int id : Ids(spokes_left_ & spokes_[dimension])) {
    const auto& [fanout, its_dimension, count] = spoke(id);
    pass(fanout >= level || has(sharing, fanout), count, (left - 1) % count + 1);
    left = ceil_div(left, count);
  }
  pass(top == kAboveAll, left, left);
  return real(in_last);
}

double Tiling::visits_in_parallel(int dimension, int level, int position, int top,
                                  IdSet sharing) const {
  if (uneven_[dimension] == 0) {
    if (top != kAboveAll || several(spokes_[dimension]))
      return nested_visits(dimension, level, position, top, sharing);
    const auto& [fanout, id, count] = spoke(*Ids(spokes_[dimension]));
    return fanout < level && !has(sharing, fanout) ? real(count) : 1;
  }
  rungs_.clear();
  for_each_above(dimension, level, position, [&](Count tile, int fanout, int at) {
    const bool first_only = fanout == kNone ? at < top : has(sharing, fanout);
    const bool joins = first_only && !rungs_.empty() && rungs_.back().first_only;
    if (!joins) rungs_.push_back({tile, first_only});
  });
  return sum_over_tiles(rungs_, problem_.sizes[dimension], [](Count) { return 1.0; });
}

Pieces Tiling::pieces(const Window::Part& part, int level, int position, IdSet sharing) const {
  const Count size = problem_.sizes[part.dimension];
  const auto overlap = [&](Count length) { return real(std::max<Count>(length - part.gap, 0)); };
  const auto is_shared = [&](int fanout) { return fanout != kNone && has(sharing, fanout); };
  if (uneven_[part.dimension] == 0) {
    Count piece = 0;
    for_each_above(part.dimension, level, position, [&](Count tile, int fanout, int) {
      if (piece == 0 && !is_shared(fanout)) piece = tile;
    });
    const Count full = (size - 1) / piece;
    return {real(size), real(full + 1), real(full) * overlap(piece) + overlap(size - full * piece)};
  }
  rungs_.clear();
  for_each_above(part.dimension, level, position, [&](Count tile, int fanout, int) {
    if (!rungs_.empty() || !is_shared(fanout)) rungs_.push_back({tile});
  });
  return {real(size), sum_over_tiles(rungs_, size, [](Count) { return 1.0; }),
          sum_over_tiles(rungs_, size, overlap)};
}

Pieces Tiling::best_pieces(const Window::Part& part, int level, IdSet sharing) const {
  double count = 1;
  for (const int id : Ids(spokes_[part.dimension])) {
    const Spoke& each = spoke(id);
    if (each.fanout < level && !has(sharing, each.fanout)) count *= static_cast<double>(each.count);
  }
  const auto length = static_cast<double>(problem_.sizes[part.dimension]);
  const auto gap = static_cast<double>(part.gap);
  // A spread of several spokes may leave some instances of the last ones without a tile.
  if (several(spokes_[part.dimension])) count = std::floor(count / 2) + 1;
  return {length, count, std::max(length - (count == 1 ? gap : (count - 1) * gap + 1), 0.0)};
}

}  // namespace einloom::mapper

#include "mapper/floors.hpp"

#include <limits>

namespace einloom::mapper {
namespace {

constexpr std::size_t kMaxStored = 200'000;

}  // namespace

double FloorSolver::least(std::span<const Member> members, const Shape& tile,
                          const Shape& instances, const Room& room, double at_least) {
  members_ = members;
  tile_ = tile;
  instances_ = instances;
  room_ = room;
  for (const int id : Ids(problem_.dimensions)) visits_[id] = visits(id, tile[id]);
  best_ = std::numeric_limits<double>::infinity();
  enough_ = at_least * (1 + 1e-12);
  choose(ids_below(static_cast<int>(members.size())), 0);
  return best_;
}

/// Under a parallel, the instances that a short tile leaves idle take nothing in.
double FloorSolver::visits(int dimension, Count tile) const {
  const Count size = problem_.sizes[dimension];
  if (instances_[dimension] == 1) return static_cast<double>(ceil_div(size, tile));
  return std::max(1.0, static_cast<double>(size) / static_cast<double>(tile) /
                           static_cast<double>(instances_[dimension]));
}

/// Places one member, and goes on to the loops over which it stays.
void FloorSolver::choose(IdSet left, double cost) {
  if (left == 0) {
    best_ = std::min(best_, cost);
    return;
  }
  bool waiting = false;
  for (const int id : Ids(left)) waiting = waiting || members_[id].started;
  for (const int id : Ids(left)) {
    const Member& member = members_[id];
    const Layout& layout = problem_.layouts[member.tensor];
    const double room = room_[member.level];
    const double needed = member.started ? 0 : member.space * layout.footprint(tile_);
    if (needed > room * (1 + 1e-12)) return;
    // Loops that a later member could share are taken to be free.
    const IdSet later = left & ~only(id);
    IdSet own = later == 0 ? 0 : layout.foreign;
    for (const int other : Ids(later)) own &= ~problem_.layouts[members_[other].tensor].foreign;
    double own_cost = member.cost;
    if (waiting && !member.started) {
      for (const int dimension : Ids(std::exchange(own, 0))) own_cost *= visits_[dimension];
    }
    room_[member.level] -= needed;
    grow(later, own, cost, own_cost);
    room_[member.level] = room;
    if (best_ <= enough_) return;
  }
}

void FloorSolver::grow(IdSet left, IdSet dimensions, double cost, double own_cost) {
  double others = cost;
  for (const int id : Ids(left)) others += members_[id].cost;
  if (others + own_cost >= best_) return;
  while (dimensions != 0 && visits_[*Ids(dimensions)] == 1) dimensions &= dimensions - 1;
  if (dimensions == 0) return choose(left, cost + own_cost);

  const int id = *Ids(dimensions);
  const IdSet rest = dimensions & ~only(id);
  const Count size = ceil_div(problem_.sizes[id], instances_[id]);
  const Count shortest = tile_[id];
  const double most_visits = visits_[id];
  // The last member stays for all its loops whatever is below it, so only its room matters.
  const bool only_longest =
      rest == 0 && left != 0 && !several(left) && problem_.widest_gaps[id] < 2;
  // Each step takes a range of tiles: the traffic of the longest, and the room of the shortest.
  for (Count tile = std::clamp(longest_tile(left, id), shortest, size);
       tile >= shortest && best_ > enough_; tile = tile_[id] - 1) {
    visits_[id] = visits(id, tile);
    const Count alike =
        instances_[id] > 1
            ? tile - tile / 8
            : std::min(ceil_div(size, static_cast<Count>(visits_[id])), tile - tile / 2048);
    tile_[id] = std::max(alike, shortest);
    if (others + own_cost * visits_[id] >= best_) break;
    grow(left, rest, cost, own_cost * visits_[id]);
    if (only_longest) break;
  }
  tile_[id] = shortest;
  visits_[id] = most_visits;
}

Count FloorSolver::longest_tile(IdSet left, int dimension) const {
  RoomLimit limit(problem_, tile_, dimension);
  for (const int id : Ids(left)) {
    const Member& member = members_[id];
    if (!member.started) limit.add_keep(member.tensor, member.level, member.space);
  }
  return limit.longest(room_);
}

Floors::Floors(const Problem& problem) : problem_(problem), solver_(problem) {
  ones_.fill(1);
  for (int id = 0; id < problem.level_count(); ++id) room_[id] = problem.rules[id].room;
}

double Floors::least(Group& group, Shape tile, double at_least) {
  Count key = 0;
  for (const int id : Ids(problem_.dimensions)) {
    tile[id] = ceil_div(problem_.sizes[id], tile[id]);
    key = key * problem_.sizes[id] + tile[id] - 1;
  }
  if (stored_ > kMaxStored) {
    for (auto& [members, known] : groups_) known.clear();
    stored_ = 0;
  }
  const auto [floor, is_new] = group.second.at(key + 1);
  if (!is_new) return floor;
  ++stored_;
  // From the counts back to the shortest tiles that have them.
  for (const int id : Ids(problem_.dimensions)) tile[id] = ceil_div(problem_.sizes[id], tile[id]);
  return floor = solver_.least(group.first, tile, ones_, room_, at_least);
}

}  // namespace einloom::mapper

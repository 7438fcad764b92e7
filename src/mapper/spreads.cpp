#include "mapper/spreads.hpp"

#include "mapper/symmetries.hpp"
#include "mapper/trips.hpp"

namespace einloom::mapper {
namespace {

/// Past this many ways to spread one dimension, those at hand go on, to free their memory.
constexpr std::size_t kMaxWays = 50'000;
/// With fewer instances still to gain, a partial spread has too few completions to be worth a look.
constexpr double kWorthVisiting = 4;

/// Neighbouring fanouts that no count can tell apart act as one.
bool acts_as_one(const Level& outer, const Level& inner) {
  const Fanout* first = outer.fanout();
  const Fanout* second = inner.fanout();
  return first != nullptr && second != nullptr && first->multicast == second->multicast &&
         first->forward == second->forward && first->energy == 0 && !inner.bandwidth.limited();
}

/// Whether a partial nest can tell the parallels of two fanouts apart.
bool pattern_parts_fanouts(const Problem& problem) {
  const auto is_parallel = [](const Given& given) {
    return given.step.kind == Step::Kind::kParallel;
  };
  return std::ranges::count(problem.pattern, true, &Given::gap) > 1 ||
         std::ranges::any_of(problem.pattern, is_parallel);
}

/// Fanouts that act as one are a **bank**. Spreads with the same total for each bank and dimension
/// are twins, so they are followed together, as **ways** that differ only in the room they leave.
class Spreader {
 public:
  Spreader(const Problem& problem, const std::function<bool(double)>& allows_cycles,
           const std::function<Verdict(const PartialSpread&)>& visit)
      : problem_(problem), allows_cycles_(allows_cycles), visit_(visit) {
    const bool twins = problem.options.pruning.twins && !pattern_parts_fanouts(problem);
    if (twins && !problem.has_pattern()) swaps_ = find_symmetries(problem);
    for (int level = problem.level_count() - 1; level >= 0; --level) {
      const Fanout* fanout = problem.level(level).fanout();
      if (fanout == nullptr) continue;
      const bool joins = twins && !axes_.empty() && axes_.back().level == level + 1 &&
                         acts_as_one(problem.level(level), problem.level(level + 1));
      axes_.push_back({level, joins ? axes_.back().bank : static_cast<int>(axes_.size()),
                       fanout->size, fanout->least_used});
      spreadable_ |= problem.rules[level].may_spread;
    }
    stages_.resize(std::popcount(spreadable_) + 1);
    IdSet undecided = spreadable_;
    for (Stage& stage : stages_) {
      if (&stage != stages_.data()) undecided &= ~only(stage.dimension = *Ids(undecided));
      stage.undecided = undecided;
      stage.points = points_of(undecided);
      for (std::size_t axis = 0; axis < axes_.size(); ++axis)
        stage.axis_points[axis] = points_of(undecided & rules(axis).may_spread);
      stage.trial.resize(axes_.size());
    }
  }

  bool run() {
    Stage& start = stages_.front();
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      for (int id = 0; id < kMaxDimensions; ++id) {
        if (rules(axis).extents[id].least > 1 && !has(rules(axis).may_spread, id)) return true;
      }
      start.trial[axis].room = axes_[axis].size;
    }
    start.cycles_above = points_of(problem_.dimensions & ~spreadable_) * problem_.cycles_per_step;
    return try_axis(0, kNone, axes_.size(), 1) && flush(0);
  }

 private:
  struct Axis {
    int level = 0;
    int bank = 0;
    Count size = 1;
    Count least_used = 1;
  };

  /// What a way has on one axis.
  struct Share {
    Count count = 1;  ///< Of the last dimension.
    Count total = 1;  ///< Of that dimension over the bank, if this is the bank's first axis.
    Count used = 1;   ///< By all dimensions so far.
    Count room = 1;
  };

  struct Way {
    int parent = kNone;  ///< Among the ways of the stage before.
    int spokes = 0;
    std::size_t first_share = 0;
    double instances = 1;  ///< Of the last dimension.
    double further = 1;
    Count tiles = 1;  ///< That each instance is left with.
  };

  /// The choice for one dimension. The first stage has none.
  struct Stage {
    int dimension = kNone;
    IdSet undecided = 0;  ///< After it.
    double points = 1;    ///< Of those dimensions, and then of those that each axis may spread.
    std::array<double, kMaxLevels> axis_points = {};
    double cycles_above = 1;  ///< For the decided dimensions before it.
    std::vector<Share> trial;
    std::vector<Share> shares;
    std::vector<Way> ways;
    std::span<const Way> twins;  ///< The ways that the next stage goes on from.
  };

  const Rules& rules(std::size_t axis) const { return problem_.rules[axes_[axis].level]; }

  double points_of(IdSet dimensions) const {
    double points = 1;
    for (const int id : Ids(dimensions)) points *= real(problem_.sizes[id]);
    return points;
  }

  std::span<const Share> shares_of(const Stage& stage, const Way& way) const {
    return std::span(stage.shares).subspan(way.first_share, axes_.size());
  }

  std::strong_ordering compare_totals(const Stage& a, const Way& x, const Stage& b,
                                      const Way& y) const {
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const auto order =
          a.shares[x.first_share + axis].total <=> b.shares[y.first_share + axis].total;
      if (order != std::strong_ordering::equal) return order;
    }
    return std::strong_ordering::equal;
  }

  static double least_cycles(const Stage& stage, Count tiles, double further) {
    return stage.cycles_above * real(tiles) * stage.points / further * (1 - 1e-13);
  }

  /// The factor by which the instances in use can still grow, if the stage's dimension has `tiles`
  /// for the axes from `next` on. It is 0 if some axis cannot get its `min_used`.
  double further(const Stage& stage, std::size_t next, Count tiles) const {
    double product = 1;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const bool open = axis >= next && has(rules(axis).may_spread, stage.dimension);
      const double most =
          std::min(real(stage.trial[axis].room), stage.axis_points[axis] * real(open ? tiles : 1));
      if (most * real(stage.trial[axis].used) < real(axes_[axis].least_used)) return 0;
      product *= most;
    }
    return std::min(product, stage.points * real(next < axes_.size() ? tiles : 1));
  }

  /// Chooses the counts of a stage's dimension on the axes from `axis` outward.
  bool try_axis(int depth, int parent, std::size_t axis, Count tiles) {
    Stage& stage = stages_[depth];
    const int id = stage.dimension;
    while (axis < axes_.size() && !has(rules(axis).may_spread, id)) ++axis;
    const double more = further(stage, axis, tiles);
    if (more == 0 || !allows_cycles_(least_cycles(stage, tiles, more))) return true;
    if (axis == axes_.size())
      return add_way(depth, {.parent = parent, .further = more, .tiles = tiles});

    const int level = axes_[axis].level;
    const Share before = stage.trial[axis];
    const Bounds bounds = rules(axis).extents[id];
    // Timeloop puts a dimension on one axis of a mesh.
    const bool taken = problem_.options.for_timeloop && axis > 0 &&
                       axes_[axis - 1].level == level + 1 && stage.trial[axis - 1].count > 1;
    Count count = taken ? 1 : std::min({before.room, tiles, bounds.most});
    for (; (count = count_at_most(id, tiles, count, axis)) >= bounds.least; --count) {
      stage.trial[axis] = {
          .count = count, .used = before.used * count, .room = before.room / count};
      if (!try_axis(depth, parent, axis + 1, ceil_div(tiles, count))) return false;
    }
    stage.trial[axis] = before;
    return true;
  }

  Count count_at_most(int dimension, Count tiles, Count most, std::size_t axis) const {
    if (problem_.options.exact_tiles) return trips_at_most(tiles, most, true);
    // A constraint may call for a count that leaves no fewer tiles than a smaller one.
    if (!problem_.goals[dimension].empty() || axes_[axis].least_used > 1) return most;
    const Count least = rules(axis).extents[dimension].least;
    return std::max(trips_at_most(tiles, most, false), std::min(least, most));
  }

  bool add_way(int depth, Way way) {
    Stage& stage = stages_[depth];
    way.spokes = depth > 0 ? stages_[depth - 1].ways[way.parent].spokes : 0;
    way.first_share = stage.shares.size();
    stage.shares.insert(stage.shares.end(), stage.trial.begin(), stage.trial.end());
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const Count count = stage.trial[axis].count;
      Count& total = stage.shares[way.first_share + axes_[axis].bank].total;
      total = saturating_mul(total, count);
      way.instances *= real(count);
      way.spokes += count > 1 ? 1 : 0;
    }
    stage.ways.push_back(way);
    return stage.ways.size() < kMaxWays || flush(depth);
  }

  /// Follows each group of twins among a stage's ways.
  bool flush(int depth) {
    Stage& stage = stages_[depth];
    std::ranges::sort(stage.ways, [&](const Way& a, const Way& b) {
      if (a.instances != b.instances) return a.instances > b.instances;
      const auto order = compare_totals(stage, a, stage, b);
      if (order != std::strong_ordering::equal) return std::is_gt(order);
      return std::tuple(b.further, a.spokes, a.first_share) <
             std::tuple(a.further, b.spokes, b.first_share);
    });
    for (auto first = stage.ways.begin(), next = first; first != stage.ways.end(); first = next) {
      auto kept = ++next;
      for (; next != stage.ways.end() && std::is_eq(compare_totals(stage, *first, stage, *next));
           ++next) {
        const auto serves_as_well = [&](const Way& other) {
          return has_room_of(stage, other, *next);
        };
        if (std::none_of(first, kept, serves_as_well)) *kept++ = *next;
      }
      stage.twins = {first, kept};
      if (!is_mirror_image(depth) && !follow(depth)) return false;
    }
    stage.ways.clear();
    stage.shares.clear();
    return true;
  }

  /// Whether a way can be completed however the other can.
  bool has_room_of(const Stage& stage, const Way& way, const Way& other) const {
    for (std::size_t axis = 0; axis < axes_.size() && stage.undecided != 0; ++axis) {
      const Share& own = shares_of(stage, way)[axis];
      const Share& its = shares_of(stage, other)[axis];
      if (axes_[axis].least_used > 1 && own.used != its.used) return false;
      if (own.room < its.room && real(own.room) < stage.axis_points[axis]) return false;
    }
    return true;
  }

  /// Of spreads that differ by a swap of dimensions, the one with the larger totals first is tried.
  bool is_mirror_image(int depth) const {
    return std::ranges::any_of(swaps_, [&](const Swap& swap) {
      for (const Stage& own : std::span(stages_).subspan(1, depth)) {
        const int image = swap[own.dimension];
        if (image == own.dimension) continue;
        if (has(stages_[depth].undecided, image)) return false;
        const Stage& its = *std::ranges::find(stages_, image, &Stage::dimension);
        const auto order = compare_totals(own, own.twins.front(), its, its.twins.front());
        if (order != std::strong_ordering::equal) return std::is_lt(order);
      }
      return false;
    });
  }

  bool follow(int depth) {
    const Stage& stage = stages_[depth];
    const Way& first = stage.twins.front();
    if (stage.undecided == 0 || (depth > 0 && first.further >= kWorthVisiting)) {
      write_spokes(depth, first);
      const Verdict verdict = visit_({spread_, depth, stage.undecided, first.further,
                                      least_cycles(stage, first.tiles, first.further)});
      if (verdict != Verdict::kGoOn || stage.undecided == 0) return verdict != Verdict::kStop;
    }
    Stage& next = stages_[depth + 1];
    next.cycles_above = stage.cycles_above * real(first.tiles);
    for (const Way& way : stage.twins) {
      std::ranges::transform(shares_of(stage, way), next.trial.begin(), [](const Share& share) {
        return Share{.used = share.used, .room = share.room};
      });
      const int parent = static_cast<int>(&way - stage.ways.data());
      if (!try_axis(depth + 1, parent, 0, problem_.sizes[next.dimension])) return false;
    }
    return flush(depth + 1);
  }

  void write_spokes(int depth, const Way& last) {
    std::array<const Way*, kMaxDimensions + 1> path = {};
    path[depth] = &last;
    for (int id = depth; id > 1; --id) path[id - 1] = &stages_[id - 1].ways[path[id]->parent];
    spread_.clear();
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      for (int id = 1; id <= depth; ++id) {
        const Count count = shares_of(stages_[id], *path[id])[axis].count;
        if (count > 1) spread_.push_back({axes_[axis].level, stages_[id].dimension, count});
      }
    }
  }

  const Problem& problem_;
  const std::function<bool(double)>& allows_cycles_;
  const std::function<Verdict(const PartialSpread&)>& visit_;
  std::vector<Axis> axes_;  ///< The fanouts, innermost first.
  IdSet spreadable_ = 0;
  std::vector<Swap> swaps_;
  std::vector<Stage> stages_;
  Spread spread_;
};

}  // namespace

bool for_each_spread(const Problem& problem, const std::function<bool(double)>& allows_cycles,
                     const std::function<Verdict(const PartialSpread&)>& visit) {
  return Spreader(problem, allows_cycles, visit).run();
}

}  // namespace einloom::mapper

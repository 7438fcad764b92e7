#include "mapper/layer_search.hpp"

#include "mapper/gpu_candidates.hpp"
#include "mapper/pattern.hpp"
#include "mapper/sieve.hpp"

namespace einloom::mapper {
namespace {

constexpr std::size_t kMaxPlans = 2048;
/// Past this many roots or spreads, those at hand are searched to the end to free their memory.
constexpr std::size_t kMaxRoots = 200'000;
constexpr Count kNodesInARoot = 8;
constexpr std::size_t kFirstBatch = 16;
constexpr std::size_t kLargestBatch = 4096;
constexpr std::size_t kMaxUnbounded = 65'536;
/// A sample walks this many of a batch's best roots, each for so many nodes, with so much slack.
constexpr std::size_t kSampledRoots = 4;
constexpr Count kSampledNodes = 1500;
constexpr Count kSampledTimedNodes = 5000;
/// Until there is a first mapping no spread can be ruled out, so the first few samples go further.
constexpr Count kFirstSampledNodes = 50'000;
constexpr double kSampleSlack = 0.05;
/// Timing is slow, and polishing finds the small gains sooner.
constexpr double kTimedSampleSlack = 1;
/// A dive tries this many spreads, or nodes, before it leaves the first mapping to the survey.
constexpr std::size_t kDiveSpreads = 4096;
constexpr Count kDiveEffort = 500'000;
constexpr Count kTimedDiveEffort = 100'000;
/// With more instances than this, the survey starts with the spreads that nearly fill them.
constexpr double kManyInstances = 1000;
constexpr double kNearlyFull = 1.02;

int keep_count(const BoundedPlacement& each) {
  int count = 0;
  for (const std::uint8_t tensors : each.placement.tensors) count += std::popcount(tensors);
  return count;
}

}  // namespace

LayerSearch::LayerSearch(Problem problem, const std::atomic<bool>& stop)
    : problem_(std::move(problem)), stop_(stop) {}

void LayerSearch::aim_at(const Aim& aim) {
  aim_ = aim;
  archive_.aim_at(aim, 0);
}

std::unique_ptr<LayerSearch::Worker> LayerSearch::hire() {
  const std::scoped_lock lock(idle_mutex_);
  if (idle_.empty()) {
    const bool by_level = problem_.options.by_level;
    return std::make_unique<Worker>(by_level ? level_walk(problem_) : free_walk(problem_));
  }
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

void LayerSearch::release(std::unique_ptr<Worker> worker) {
  const std::scoped_lock lock(idle_mutex_);
  idle_.push_back(std::move(worker));
}

const Plan& LayerSearch::plan(Worker& worker, int placement) const {
  if (worker.plans.size() > kMaxPlans) worker.plans.clear();
  return worker.plans.try_emplace(placement, problem_, placements_[placement].placement)
      .first->second;
}

bool LayerSearch::wants(Point bound) const {
  return !problem_.options.pruning.bounds || archive_.wants(bound);
}

bool LayerSearch::walk(Worker& worker, const Root& root, Archive& archive, Patience& patience) {
  if (problem_.options.pruning.bounds && !archive.wants(root.bound)) return true;
  const Count before = patience.nodes;
  const bool complete =
      worker.walk->run(plan(worker, root.placement), spreads_[root.spread], archive, patience);
  effort_ += before - patience.nodes;
  return complete;
}

void LayerSearch::try_draft(const Draft& draft) {
  Draft tidied = draft;
  if (!tidy(problem_, tidied)) return;
  if (const std::optional<Point> point = Judge(problem_)(draft)) archive_.add(*point, draft);
}

void LayerSearch::try_kernels() {
  if (problem_.has_pattern()) {
    try_draft(bare_pattern(problem_));
  } else {
    for (const auto& [point, draft] : score_kernels(problem_, [&] { return stop_.load(); })) {
      archive_.add(point, draft);
    }
  }
  if (!stop_) slack_ = 0;
}

void LayerSearch::dive() {
  if (problem_.architecture.gpu) return try_kernels();
  std::unique_ptr<Worker> worker = hire();
  placements_ = list_placements(problem_, worker->walk->nest().floors(), stop_);
  if (!stop_)
    std::ranges::stable_sort(placements_, {}, [&](const BoundedPlacement& each) {
      return archive_.promise(each.bound);
    });
  const Count effort = problem_.timed ? kTimedDiveEffort : kDiveEffort;
  dive_end_ = effort;
  list_roots(*worker, true, kInfinity);
  if (archive_.front().empty() && effort_ > dive_end_) {
    // The best placements have many keeps, among which a short walk gets lost.
    std::vector<BoundedPlacement> best_first = placements_;
    std::ranges::stable_sort(placements_, {}, keep_count);
    worker->plans.clear();
    dive_end_ = effort_ + effort;
    list_roots(*worker, true, kInfinity);
    placements_ = std::move(best_first);
    worker->plans.clear();
  }
  if (problem_.has_pattern() && !placements_.empty()) try_draft(bare_pattern(problem_));
  release(std::move(worker));
}

void LayerSearch::survey(double slack, Count effort) {
  if (problem_.architecture.gpu) return;
  std::unique_ptr<Worker> worker = hire();
  // Spreads that fill the fanouts are few, and the best of them rules out most of the others.
  const double instances = most_instances(problem_, ~IdSet{0}, problem_.dimensions);
  if (instances * real(problem_.architecture.compute.lanes) > kManyInstances && surveys_ == 0) {
    const double fewest_cycles = problem_.operations / instances * problem_.cycles_per_step;
    list_roots(*worker, false, fewest_cycles * kNearlyFull);
  }
  ++surveys_;
  archive_.aim_at(aim_, slack);
  surveyed_ = list_roots(*worker, false, kInfinity, effort) ? slack : kInfinity;
  archive_.aim_at(aim_, 0);
  // Time may have run out before any walk came to its end.
  if (archive_.front().empty() && stop_ && !optional_ && !placements_.empty())
    try_draft(plainest_draft(problem_));
  std::erase_if(roots_, [&](const Root& root) { return !wants(root.bound); });
  sort_roots(0);
  release(std::move(worker));
}

/// A dive goes on even once stopped, since it has nothing to return yet.
bool LayerSearch::gives_up(bool diving) const {
  return diving ? effort_ > dive_end_ : stop_.load();
}

bool LayerSearch::list_roots(Worker& worker, bool until_found, double most_cycles, Count effort) {
  roots_.clear();
  spreads_.clear();
  if (placements_.empty()) return true;
  Point least{kInfinity, kInfinity};
  for (const BoundedPlacement& each : placements_) {
    least = {std::min(least.energy, each.bound.energy), std::min(least.cycles, each.bound.cycles)};
  }

  const auto allows_cycles = [&](double cycles) {
    return cycles <= most_cycles && (until_found || !stop_) &&
           wants({least.energy, std::max(least.cycles, cycles)});
  };
  Sieve sieve(problem_, placements_, worker.walk->nest(),
              [&](int placement) -> const Plan& { return plan(worker, placement); });
  const bool sampling = until_found || most_cycles < kInfinity;
  std::vector<Root> unbounded;
  std::size_t first = 0;
  std::size_t batch = kFirstBatch;
  const Count effort_before = effort_;
  bool complete = true;
  const auto visit = [&](const PartialSpread& spread) {
    complete = effort_ - effort_before <= effort || archive_.front().empty();
    if (!complete || gives_up(until_found)) return Verdict::kStop;
    const std::span<const Sieve::Survivor> survivors = sieve.sift(spread, archive_);
    effort_ += sieve.take_effort();
    if (survivors.empty()) return Verdict::kSkip;
    if (spread.undecided != 0) return Verdict::kGoOn;
    for (const auto& [placement, bound] : survivors)
      unbounded.push_back({placement, static_cast<int>(spreads_.size()), bound});
    spreads_.push_back(spread.spokes);
    if (spreads_.size() - first < batch && unbounded.size() < kMaxUnbounded) return Verdict::kGoOn;
    add_roots(worker, std::exchange(unbounded, {}), until_found);
    batch = std::min(2 * batch, kLargestBatch);
    if (until_found && !archive_.front().empty()) return Verdict::kStop;
    if (sampling && spreads_.size() > kDiveSpreads) return Verdict::kStop;
    if (std::max(roots_.size(), spreads_.size()) > kMaxRoots) {
      complete = effort == kMaxCount || archive_.front().empty();
      if (!complete) return Verdict::kStop;
      sort_roots(0);
      Patience patience{&stop_};
      for (const Root& root : roots_) walk(worker, root, archive_, patience);
      roots_.clear();
      spreads_.clear();
    }
    first = spreads_.size();
    return Verdict::kGoOn;
  };
  if (for_each_spread(problem_, allows_cycles, visit))
    add_roots(worker, std::move(unbounded), until_found);
  return complete && !stop_;
}

/// Adds those of the roots that their floors do not rule out, and samples the best of them.
void LayerSearch::add_roots(Worker& worker, std::vector<Root> unbounded, bool until_found) {
  std::size_t first = roots_.size();
  const auto sample = [&] {
    sort_roots(first);
    const double slack = archive_.slack();
    archive_.aim_at(aim_, problem_.timed ? kTimedSampleSlack : kSampleSlack);
    for (std::size_t id = first; id < std::min(first + kSampledRoots, roots_.size()); ++id) {
      Patience patience{nullptr, problem_.timed ? kSampledTimedNodes : kSampledNodes};
      if (!problem_.timed && archive_.front().empty() && long_samples_-- > 0) {
        patience.nodes = kFirstSampledNodes;
      }
      walk(worker, roots_[id], archive_, patience);
      if (problem_.timed && until_found && !archive_.front().empty()) break;
    }
    archive_.aim_at(aim_, slack);
    first = roots_.size();
  };
  std::ranges::stable_sort(unbounded, {}, &Root::placement);
  for (auto root = unbounded.begin(); root != unbounded.end();) {
    if ((until_found && !archive_.front().empty()) || gives_up(until_found)) return;
    for (const int placement = root->placement;
         root != unbounded.end() && root->placement == placement; ++root) {
      if (!wants(root->bound)) continue;
      effort_ += kNodesInARoot;
      const auto bound =
          worker.walk->bound(plan(worker, placement), spreads_[root->spread], archive_);
      if (bound) roots_.push_back({placement, root->spread, *bound});
    }
    if (archive_.front().empty() || roots_.size() - first > kLargestBatch) sample();
  }
  sample();
}

void LayerSearch::sort_roots(std::size_t first) {
  std::ranges::stable_sort(roots_.begin() + static_cast<std::ptrdiff_t>(first), roots_.end(), {},
                           [&](const Root& root) { return archive_.promise(root.bound); });
}

void LayerSearch::run_shard(int shard, int shards, double slack, Count effort) {
  Patience patience{&stop_, optional_ || !archive_.front().empty() ? effort / shards : kMaxCount};
  Shard& own = shards_[shard];
  own.archive = archive_;
  own.archive.aim_at(aim_, slack);
  own.complete = surveyed_ <= slack;
  std::unique_ptr<Worker> worker = hire();
  for (std::size_t id = shard; id < roots_.size() && own.complete; id += shards) {
    Root& root = roots_[id];
    own.complete = root.slack <= slack || walk(*worker, root, own.archive, patience);
    if (own.complete) root.slack = std::min(root.slack, slack);
  }
  release(std::move(worker));
}

void LayerSearch::end_pass(int shards, double slack) {
  bool complete = true;
  for (const Shard& shard : std::span(shards_).first(shards)) {
    for (const Found& found : shard.archive.front()) archive_.add(found.point, found.draft);
    complete = complete && shard.complete;
  }
  if (complete) slack_ = archive_.front().empty() ? 0 : slack;
  std::erase_if(roots_, [&](const Root& root) {
    return slack_ == 0 || root.slack == 0 || !wants(root.bound);
  });
}

void LayerSearch::polish(int random_steps) {
  if (!problem_.options.polish || problem_.has_pattern() || problem_.architecture.gpu) return;
  if (!problem_.options.by_level) polisher_.wander(random_steps);
  polisher_.climb();
}

void LayerSearch::open_up(Count effort) {
  if (!problem_.timed || problem_.has_pattern() || problem_.options.by_level || surveyed_ > 0 ||
      !problem_.options.polish || !problem_.is_small()) {
    return;
  }
  // The passes have dropped the roots that hold no gain among their own nests.
  std::vector<Root> unfinished = std::move(roots_);
  std::vector<Spread> spreads = std::move(spreads_);
  std::unique_ptr<Worker> worker = hire();
  exhausted_ = list_roots(*worker, false, kInfinity);
  sort_roots(0);
  Patience patience{&stop_, effort};
  const auto pass = [&](bool exact_tiles, double slack) {
    worker->walk = open_walk(problem_, exact_tiles);
    archive_.aim_at(aim_, slack);
    for (const Root& root : roots_)
      exhausted_ = exhausted_ && walk(*worker, root, archive_, patience);
  };
  // Large gains, and tiles that divide their ranges, are the quickest to find.
  for (const double slack : {0.2, 0.05, 0.02, 0.0}) pass(true, slack);
  for (const double slack : {0.05, 0.0}) pass(false, slack);
  roots_ = std::move(unfinished);
  spreads_ = std::move(spreads);
  if (!exhausted_) return;
  roots_.clear();
  slack_ = 0;
}

std::vector<Point> LayerSearch::open_bounds() const {
  std::vector<Point> bounds;
  if (problem_.architecture.gpu && slack_ > 0) return {Point()};
  if (slack_ == 0) return {};
  if (surveyed_ == 0) {
    for (const Root& root : roots_) bounds.push_back(root.bound);
  } else {
    for (const BoundedPlacement& each : placements_) bounds.push_back(each.bound);
  }
  std::erase_if(bounds, [&](Point bound) { return !wants(bound); });
  return bounds;
}

bool LayerSearch::may_gain(double slack) const {
  if (slack_ <= slack) return false;
  Archive demanding = archive_;
  demanding.aim_at(aim_, slack);
  return std::ranges::any_of(open_bounds(), [&](Point bound) { return demanding.wants(bound); });
}

}  // namespace einloom::mapper

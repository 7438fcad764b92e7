#include "mapper/search.hpp"

#include <cmath>
#include <deque>

#include "mapper/crew.hpp"
#include "mapper/layer_search.hpp"
#include "mapper/mapspace.hpp"
#include "mapper/obstacle.hpp"
#include "mapper/timings.hpp"
#include "mapper/totals.hpp"

namespace einloom::mapper {
namespace {

/// Each pass proves a smaller gap, so a search that is cut short still has one.
constexpr std::array kSlacks{0.12, 0.05, 0.009};
/// The later passes each cost nearly what the last does, so that one is first tried by itself.
constexpr Count kShortcutEffort = 32'000'000;
/// Each nest within a gap must be timed to close it, so with stages it narrows more slowly. The
/// last pass is given up soon, as it seldom gains what it costs.
constexpr std::array kTimedSlacks{1.5, 0.5, 0.2, 0.1, 0.05, 0.02, 0.009};
constexpr Count kTimedEffort = 60'000'000;
constexpr Count kLastTimedEffort = 3'000'000;
constexpr Count kOpenEffort = 8'000'000;
/// Shared among the layers, as are those three.
constexpr int kRandomSteps = 40'000;
/// With a wider gap than this, a timed layer of any size takes so many times the random steps.
constexpr double kWideGap = 0.02;
constexpr int kStepsWhenLost = 10;
/// A better nest shortens a timed pass more than anything, so after so many nodes the pass pauses
/// for a random walk, with one step for so many of them.
constexpr std::array<Count, 2> kPauses{200'000, 1'500'000};
constexpr Count kNodesForAStep = 800;

/// A layer whose roots take longer to list first gets a proof of a wider gap.
constexpr Count kSurveyEffort = 3'000'000;
constexpr double kCoarseSlack = kSlacks.front();

/// The search for all the layers that are alike.
struct Task {
  Task(Problem problem, const Layer& first, const std::atomic<bool>& stop)
      : search(std::move(problem), stop), layer(first) {}

  bool found() const { return !search.archive().front().empty(); }
  bool can_narrow_to(double slack) const { return !error && !tired && search.slack() > slack; }

  LayerSearch search;
  const Layer& layer;
  double times = 0;
  std::optional<Error> error;
  bool tired = false;  ///< A timed pass has given up, as a further one would.
  int pick = 0;        ///< Into its front.
  double gap = 0;
  std::shared_ptr<const Searched> searched;
};

class NetworkSearch {
 public:
  NetworkSearch(const Network& network, std::span<const Setting* const> settings,
                const MapOptions& options, Crew& crew)
      : network_(network),
        settings_(settings),
        options_(options),
        objective_(options.objective.value_or(network.objective.value_or(Objective::kEdp))),
        crew_(crew) {}

  Outcome run() && {
    outcome_.layers.resize(network_.layers.size());
    for (std::size_t id = 0; id < network_.layers.size(); ++id) add_layer(id);
    for (Task& task : tasks_) task.search.aim_at(aim_);
    for_each_task(0.05, [](Task& task) { task.search.dive(); });
    narrow_rates(true);
    for_each_task(0.15, [](Task& task) { task.search.survey(0, kSurveyEffort); });
    const bool timed =
        std::ranges::any_of(tasks_, [](const Task& task) { return task.search.problem().timed; });
    std::vector<double> slacks;
    std::ranges::copy_if(timed ? std::span<const double>(kTimedSlacks) : kSlacks,
                         std::back_inserter(slacks),
                         [&](double slack) { return slack > options_.gap; });
    slacks.push_back(options_.gap);
    for (const double slack : slacks) {
      const bool first = slack == slacks.front();
      survey_again(slack);
      run_pass(slack, first ? 1 : LayerSearch::kShards, 0.75 / real(std::ssize(slacks)));
      if (first || (timed && slack > 0)) polish(0);
      if (first && !timed) run_pass(options_.gap, LayerSearch::kShards, 0, kShortcutEffort);
    }
    polish(kRandomSteps / std::max<int>(tasks_.size(), timed ? 4 : 2));
    if (timed && options_.gap == 0) {
      for_each_task(0, [&](Task& task) { task.search.open_up(kOpenEffort / std::ssize(tasks_)); });
      polish(0);
    }
    for_each_task(0, [&](Task& task) { explain_failure(task); });
    pick();
    for (std::size_t id = 0; id < network_.layers.size(); ++id) report_layer(id);
    outcome_.aim = aim_;
    for (const Task& task : tasks_) outcome_.effort += task.search.effort();
    outcome_.report.objective = objective_;
    outcome_.report.end = crew_.end();
    return std::move(outcome_);
  }

 private:
  static Aim first_aim(Objective objective, bool front) {
    if (front) return {Aim::Kind::kFront};
    return {objective == Objective::kEdp      ? Aim::Kind::kEdp
            : objective == Objective::kEnergy ? Aim::Kind::kEnergy
                                              : Aim::Kind::kCycles};
  }

  void add_layer(std::size_t id) {
    const Layer& layer = network_.layers[id];
    Task*& task = task_of_.emplace_back();
    outcome_.layers[id].error = layer.error;
    if (layer.error) return;
    try {
      Problem problem(layer, options_, settings_[id]);
      const auto alike = std::ranges::find_if(
          tasks_, [&](const Task& each) { return each.search.problem().same_as(problem); });
      task = alike != tasks_.end() ? &*alike
                                   : &tasks_.emplace_back(std::move(problem), layer, crew_.stop());
      ++task->times;
    } catch (const Error& error) {
      outcome_.layers[id].error = error;
    }
  }

  void for_each_task(double share, const std::function<void(Task&)>& work) {
    crew_.run(static_cast<int>(tasks_.size()), share, [&](int id) {
      Task& task = tasks_[id];
      try {
        if (!task.error) work(task);
      } catch (const Error& error) {
        task.error = error;
      }
    });
  }

  void polish(int random_steps) {
    for_each_task(0.025, [&](Task& task) {
      const LayerSearch& search = task.search;
      const bool lost = search.problem().timed && search.may_gain(std::max(kWideGap, options_.gap));
      task.search.polish(random_steps * (lost                          ? kStepsWhenLost
                                         : search.problem().is_small() ? 1
                                                                       : 0));
    });
  }

  void survey_again(double slack) {
    const auto lacks_roots = [&](const Task& task) {
      return !task.search.is_surveyed(slack) && task.can_narrow_to(slack);
    };
    if (std::ranges::none_of(tasks_, lacks_roots)) return;
    const double listed = std::max(slack >= kCoarseSlack ? kCoarseSlack : 0, options_.gap);
    for_each_task(0, [&](Task& task) {
      if (lacks_roots(task)) task.search.survey(listed);
    });
  }

  void run_pass(double slack, int shards, double share, Count untimed_effort = kMaxCount) {
    narrow_rates(false);
    std::vector<Task*> open;
    for (Task& task : tasks_) {
      if (task.can_narrow_to(slack) && task.search.is_surveyed(slack)) open.push_back(&task);
    }
    if (open.empty()) return;
    const auto sharers = std::max<Count>(std::ssize(open), 4);
    Count effort = slack > 0 ? kTimedEffort / sharers : kLastTimedEffort / std::ssize(tasks_);
    const auto run_until = [&](Count nodes, int its_shards) {
      const int count = static_cast<int>(open.size());
      crew_.run(count * its_shards, std::exchange(share, 0), [&](int id) {
        LayerSearch& search = open[id % count]->search;
        search.run_shard(id / count, its_shards, slack,
                         search.problem().timed ? nodes : untimed_effort / sharers);
      });
      for (Task* task : open) task->search.end_pass(its_shards, slack);
      std::erase_if(open, [&](const Task* task) {
        return !task->search.problem().timed || task->search.slack() <= slack;
      });
    };
    const auto is_timed = [](const Task* task) { return task->search.problem().timed; };
    for (const Count pause : kPauses) {
      if (2 * pause > effort || open.empty() || !std::ranges::all_of(open, is_timed)) break;
      run_until(pause, pause == kPauses.front() ? 1 : shards);
      crew_.run(static_cast<int>(open.size()), 0,
                [&](int id) { open[id]->search.polish(static_cast<int>(pause / kNodesForAStep)); });
      effort -= pause;
    }
    run_until(effort, shards);
    for (Task* task : open) task->tired = true;
  }

  /// With `bounds`, they include what may yet be found.
  std::vector<Choices> choices(bool bounds) const {
    std::vector<Choices> all;
    for (const Task& task : tasks_) {
      if (!task.found()) continue;
      std::vector<Point> points = task.search.archive().points();
      if (bounds) std::ranges::copy(task.search.open_bounds(), std::back_inserter(points));
      all.push_back({front_of(std::move(points)), task.times});
    }
    return all;
  }

  /// The least EDP of a total has the least `energy + rate * cycles` in each layer, where `rate` is
  /// that total's energy over its cycles. Bounds on the total thus bound the rates that matter.
  void narrow_rates(bool first) {
    if (objective_ != Objective::kEdp || options_.front || tasks_.size() < 2) return;
    if (first) aim_all({Aim::Kind::kFront});
    const auto unknown = [](const Task& task) {
      return !task.error && !task.found() && task.search.slack() > 0;
    };
    if (std::ranges::any_of(tasks_, unknown)) return;
    const TotalHull found(choices(false));
    const TotalHull bounds(choices(true));
    const double product = found.corners()[found.least_product()].product();
    const double energy = bounds.corners().back().energy;
    const double cycles = bounds.corners().front().cycles;
    // Where energy is free, any positive rate gives the fewest cycles.
    if (product == 0) return aim_all({Aim::Kind::kEnergy});
    Aim aim{Aim::Kind::kHull, energy * energy / product, product / (cycles * cycles)};
    if (aim_.kind == Aim::Kind::kHull) {
      aim.least_rate = std::max(aim.least_rate, aim_.least_rate);
      aim.most_rate = std::min(aim.most_rate, aim_.most_rate);
    }
    aim_all(aim);
  }

  void aim_all(const Aim& aim) {
    aim_ = aim;
    for (Task& task : tasks_) task.search.aim_at(aim);
  }

  void explain_failure(Task& task) const {
    if (task.found()) return;
    if (task.search.slack() == 0) {
      task.error = name_obstacle(task.layer, options_, crew_.stop());
    } else {
      task.error = Error(task.layer.workload.einsums.front().source,
                         "the search {} before it found a mapping; one may still exist",
                         crew_.end() == SearchReport::End::kInterrupted
                             ? "was interrupted"
                             : "ran out of time (see --time-limit)");
    }
  }

  double value(Point point) const {
    if (objective_ == Objective::kEdp) return point.product();
    return objective_ == Objective::kEnergy ? point.energy : point.cycles;
  }

  static double gap_between(double found, double bound, double slack) {
    return std::min(found <= bound ? 0 : found / bound - 1, slack);
  }

  void pick() {
    const TotalHull found(choices(false));
    const int last = static_cast<int>(found.corners().size()) - 1;
    const int corner = objective_ == Objective::kEdp      ? found.least_product()
                       : objective_ == Objective::kEnergy ? last
                                                          : 0;
    const Point total = found.corners()[corner];
    const std::vector<int> picks = found.picks(corner);
    // One layer of several has its share in the total's EDP.
    const auto share = [&](Point point) {
      if (objective_ != Objective::kEdp || picks.size() == 1) return value(point);
      return point.energy * total.cycles + point.cycles * total.energy;
    };
    auto next_pick = picks.begin();
    double most_slack = 0;
    for (Task& task : tasks_) {
      if (!task.found()) continue;
      task.pick = *next_pick++;
      task.searched = std::make_shared<const Searched>(task.search.archive().front(), task.pick,
                                                       task.search.proof());
      const double own = share(task.search.archive().front()[task.pick].point);
      double least = own;
      for (const Point bound : task.search.open_bounds()) least = std::min(least, share(bound));
      task.gap = gap_between(own, least, task.search.slack());
      most_slack = std::max(most_slack, task.search.slack());
    }
    const TotalHull bounds(choices(true));
    double least = value(total);
    for (const Point bound : bounds.corners()) least = std::min(least, value(bound));
    outcome_.report.gap = gap_between(value(total), least, most_slack);
    if (options_.front && !picks.empty()) report_front(found);
  }

  /// All sums of the layers' fronts would be too many, so several layers give their hull.
  void report_front(const TotalHull& hull) {
    const bool alone = network_.layers.size() == 1;
    for (const Point point : alone ? tasks_.front().search.archive().points() : hull.corners()) {
      outcome_.report.front.push_back({static_cast<Count>(point.cycles), point.energy, {}});
    }
  }

  void report_layer(std::size_t id) {
    const Task* task = task_of_[id];
    LayerOutcome& outcome = outcome_.layers[id];
    if (task == nullptr) return;
    outcome.error = task->error;
    if (task->error) return;
    outcome.searched = task->searched;
    const Problem problem(network_.layers[id], options_, settings_[id]);
    const std::vector<Found>& front = task->search.archive().front();
    problem.write(front[task->pick].draft, outcome.mapping);
    outcome.report = {.optimal = task->search.open_bounds().empty(),
                      .gap = task->gap,
                      .mapspace = describe_mapspace(problem, task->search.is_exhausted())};
    if (!options_.front) return;
    for (const auto& [point, draft] : front) {
      TradeOff& each = outcome.report.front.emplace_back();
      each = {static_cast<Count>(point.cycles), point.energy, {}};
      problem.write(draft, each.mapping);
    }
  }

  const Network& network_;
  std::span<const Setting* const> settings_;
  const MapOptions& options_;
  Objective objective_;
  Aim aim_ = first_aim(objective_, options_.front);
  Crew& crew_;
  std::deque<Task> tasks_;
  std::vector<Task*> task_of_;  ///< For each layer.
  Outcome outcome_;
};

}  // namespace

Outcome search(const Network& network, const MapOptions& options, const Watch& watch) {
  MapOptions own = options;
  if (!own.timings) own.timings = std::make_shared<Timings>();
  Crew crew(own, watch);
  return search_layers(network, std::vector<const Setting*>(network.layers.size()), own, crew);
}

Outcome search_layers(const Network& network, std::span<const Setting* const> settings,
                      const MapOptions& options, Crew& crew) {
  return NetworkSearch(network, settings, options, crew).run();
}

}  // namespace einloom::mapper

#pragma once

#include <mutex>
#include <unordered_map>

#include "mapper/placements.hpp"
#include "mapper/polish.hpp"
#include "mapper/walk.hpp"

namespace einloom::mapper {

/// One layer's search, in stages between which it can be re-aimed. A **root** is a placement with a
/// spread; a walk searches one root.
class LayerSearch {
 public:
  /// A pass is split in the same way on any machine, so that its result is the same.
  static constexpr int kShards = 16;

  /// Throws Error for a layer that cannot be searched.
  LayerSearch(Problem problem, const std::atomic<bool>& stop);

  void aim_at(const Aim& aim);
  /// Lets a pass give up even if it has found no mapping.
  void make_optional() { optional_ = true; }
  /// Finds a first mapping quickly, if that is easy. It does so even once stopped.
  void dive();
  /// Lists the roots that may hold a gain of more than `slack`, and samples the best. Once it has a
  /// mapping, it gives up after so many nodes.
  void survey(double slack = 0, Count effort = kMaxCount);
  /// Searches every `shards`-th root for gains of more than `slack`. Shards may run at once.
  /// They give up after so many nodes together, and a further pass goes on from there.
  void run_shard(int shard, int shards, double slack, Count effort);
  /// Takes in what the shards have found.
  void end_pass(int shards, double slack);
  /// Tries small changes to the best nests, after so many at random.
  void polish(int random_steps);

  /// Where nests are timed, searches all of them, if that takes no more than this many nodes.
  void open_up(Count effort);

  /// Whether no nest of any shape is a gain.
  bool is_exhausted() const { return exhausted_; }
  /// Whether a pass with this slack has all its roots.
  bool is_surveyed(double slack) const { return surveyed_ <= slack; }
  const Problem& problem() const { return problem_; }
  const Archive& archive() const { return archive_; }
  /// No mapping in the mapspace gains more than this fraction. It is infinite until a pass ends.
  double slack() const { return slack_; }
  /// Each mapping in the mapspace that would be a gain costs at least one of these.
  std::vector<Point> open_bounds() const;
  /// Whether neither a pass nor those bounds rule out a gain of more than this fraction.
  bool may_gain(double slack) const;
  Proof proof() const { return {archive_.points(), open_bounds(), margin_for(aim_, slack_)}; }
  /// The nodes that it has visited.
  Count effort() const { return effort_; }

 private:
  struct Root {
    int placement = 0;
    int spread = 0;
    Point bound;
    double slack = kInfinity;  ///< With which it has been searched to the end.
  };
  /// What one thread needs.
  struct Worker {
    std::unique_ptr<Walk> walk;
    std::unordered_map<int, Plan> plans;
  };
  struct Shard {
    Archive archive;
    bool complete = false;
  };

  std::unique_ptr<Worker> hire();
  void release(std::unique_ptr<Worker> worker);
  const Plan& plan(Worker& worker, int placement) const;
  bool wants(Point bound) const;
  bool gives_up(bool diving) const;
  void try_draft(const Draft& draft);
  void try_kernels();
  bool list_roots(Worker& worker, bool until_found, double most_cycles, Count effort = kMaxCount);
  void add_roots(Worker& worker, std::vector<Root> unbounded, bool until_found);
  void sort_roots(std::size_t first);
  bool walk(Worker& worker, const Root& root, Archive& archive, Patience& patience);

  Problem problem_;
  const std::atomic<bool>& stop_;
  Aim aim_;
  Archive archive_;
  std::vector<BoundedPlacement> placements_;
  std::vector<Spread> spreads_;
  std::vector<Root> roots_;
  double surveyed_ = kInfinity;  ///< The slack for which `roots_` are complete.
  int surveys_ = 0;
  bool optional_ = false;
  bool exhausted_ = false;
  std::atomic<Count> effort_ = 0;
  Count dive_end_ = 0;  ///< The effort at which a dive gives up.
  int long_samples_ = 8;
  double slack_ = kInfinity;
  std::array<Shard, kShards> shards_;
  Polisher polisher_{problem_, archive_, stop_};
  std::mutex idle_mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

}  // namespace einloom::mapper

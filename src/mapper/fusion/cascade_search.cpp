#include "mapper/fusion/cascade_search.hpp"

#include <cmath>

#include "ir/names.hpp"
#include "ir/nests.hpp"
#include "model/scorer.hpp"

namespace einloom::mapper {
namespace {

constexpr int kFirstBeam = 8;
constexpr int kWidestBeam = 2048;
/// Each sequence takes three of the levels that a file may have.
constexpr int kMaxNesting = 18;
/// A look at so many edges takes as long as one search of a branch.
constexpr Count kEdgesInASearch = 1500;
constexpr Count kEdgesInANode = 4;
constexpr Count kNodesInAScore = 100;

void ask(std::vector<Request>& requests, Request request) {
  if (std::ranges::find(requests, request) == requests.end()) requests.push_back(request);
}

/// A base bounds all its branches, so it comes first. Returns whether it is still to be searched.
bool ask_for_base(std::vector<Request>& requests, const Branch& branch) {
  if (branch.base == nullptr || branch.setting->loops.empty() || !branch.base->findings.empty())
    return false;
  ask(requests, {branch.base, kInfinity});
  return true;
}

/// Asks for the branches of the edges that are most nearly on a shortest route.
void ask_ahead(const Graph& graph, const Routes& routes, double rate, double limit,
               std::vector<Request>& requests) {
  const auto count = static_cast<std::size_t>(graph.edge_count() / kEdgesInASearch);
  if (count == 0) return;
  std::vector<std::tuple<double, int, int>> open;
  for (int part = 0; part < std::ssize(graph.stages); ++part) {
    for (int id = 0; id < std::ssize(graph.stages[part].edges); ++id) {
      const double least = routes.least_through(part, id);
      if (is_below(least, limit)) open.emplace_back(least, id, part);
    }
  }
  std::ranges::make_heap(open, std::greater());
  std::vector<const Branch*> seen;
  for (; !open.empty() && seen.size() < count; open.pop_back()) {
    std::ranges::pop_heap(open, std::greater());
    const Edge& edge = graph.stages[std::get<2>(open.back())].edges[std::get<1>(open.back())];
    if (std::ranges::count(seen, edge.branch) != 0 || edge.branch->is_settled(rate, edge.room))
      continue;
    seen.push_back(edge.branch);
    if (!ask_for_base(requests, *edge.branch)) ask(requests, {edge.branch, edge.room});
  }
}

/// Few routes are nearly as short as the bound, so the limit starts there and widens.
Routes::Shortest deepen(const Routes& routes, double capacity, double bound, double limit, int beam,
                        Count& effort) {
  double step = std::max((std::min(limit, 2 * bound) - bound) / 64, bound * 1e-9);
  for (;; step *= 4) {
    const double tried = step > 0 && step < bound ? std::min(bound + step, limit) : limit;
    Routes::Shortest shortest = routes.shortest(capacity, tried, beam, effort);
    if (!shortest.moves.empty() || tried == limit || !is_below(shortest.least, limit))
      return shortest;
    bound = std::max(bound, shortest.least);
  }
}

/// Returns the most of them that stand above one sequence.
int list_shared_loops(const Workload& workload, const Nest& nest,
                      std::vector<Setting::Loop>& loops) {
  const SequenceNode* sequence = last_sequence(nest);
  if (sequence == nullptr) return 0;
  int own = 0;
  for (const Node& node : nest) {
    const auto* loop = std::get_if<LoopNode>(&node.kind);
    if (loop == nullptr) continue;
    loops.push_back({dimension_id(workload, loop->dimension), loop->tile});
    ++own;
  }
  int below = 0;
  for (const Nest& branch : sequence->branches)
    below = std::max(below, list_shared_loops(workload, branch, loops));
  return own + below;
}

}  // namespace

CascadeSearch::CascadeSearch(const Lineup& lineup, Branches& branches, const MapOptions& options,
                             const std::atomic<bool>& stop)
    : lineup_(lineup), options_(options), stop_(stop) {
  std::vector<int> levels = Sharing::levels_of(lineup);
  if (levels.empty()) levels.push_back(kNone);
  for (const int level : levels) {
    spaces_.push_back({Sharing(lineup, level, branches, options)});
    most_loops_ = std::max(most_loops_, spaces_.back().sharing.most_loops);
  }
}

void CascadeSearch::seed(std::span<const LayerOutcome> apart, const Aim& aim, Branches& branches) {
  for (int part = 0; part < lineup_.part_count(); ++part) {
    if (apart[part].error) continue;
    const Searched& searched = *apart[part].searched;
    const Setting* setting = lineup_.parts[part].setting();
    for (const Space& space : spaces_) {
      Branch& branch = space.sharing.branch(part, {}, {});
      if (setting == nullptr || *branch.setting == *setting)
        branches.seed(branch, space.sharing.capacity, aim, searched);
    }
  }
}

std::optional<Error> CascadeSearch::take_unfused(Mapping mapping) {
  std::optional<Error> error = offer(std::move(mapping));
  if (!error) unfused_ = solutions_.front().point;
  return error;
}

bool CascadeSearch::begin_pass(int loops, const Aim& aim, Count& effort) {
  if (loops > most_loops_) return false;
  std::vector<Sample> limits;
  for (const double rate : rates(aim)) limits.push_back({rate, best_value(rate)});
  const auto wants = [&](Ends ends) {
    const std::array<Sample, 2> chord{{{aim.least_rate, ends.low}, {aim.most_rate, ends.high}}};
    return std::ranges::any_of(limits, [&](Sample limit) {
      return is_below(interpolate(chord, limit.rate), limit.value);
    });
  };
  std::vector<std::unique_ptr<Graph>> graphs;
  for (const Space& space : spaces_) {
    graphs.push_back(
        build_graph(space.sharing, {loops, loops == 0 ? kMaxCount : effort, aim, wants, &stop_}));
    if (graphs.back() == nullptr) {
      if (!stop_) most_loops_ = loops_;
      return false;
    }
  }
  loops_ = loops;
  for (std::size_t id = 0; id < graphs.size(); ++id) {
    Space& space = spaces_[id];
    effort -= graphs[id]->effort / 2;
    space.graph = std::move(graphs[id]);
    space.earlier_bounds = std::exchange(space.bounds, {});
    space.beam = kFirstBeam;
    space.hopeful = false;
  }
  return true;
}

/// A third loop seldom gains, so it is tried only after a proof for two, which it must not cost.
void CascadeSearch::end_pass(const Aim& aim) {
  const int most_loops = std::exchange(most_loops_, loops_);
  const bool proven = is_proven(aim);
  if (proven || loops_ < kMaxShared - 1) most_loops_ = most_loops;
  for (Space& space : spaces_) {
    space.graph.reset();
    if (!proven && loops_ == kMaxShared) space.bounds = std::move(space.earlier_bounds);
  }
  if (!proven && loops_ == kMaxShared) most_loops_ = --loops_;
}

bool CascadeSearch::begin_refining(const Aim& aim, Count& effort) {
  std::vector<Setting::Loop> loops;
  int depth = 0;
  for (const double rate : rates(aim)) {
    const auto best = std::ranges::min_element(
        solutions_, {}, [&](const Solution& each) { return value_at(rate, each.point); });
    if (best != solutions_.end())
      depth = std::max(depth, list_shared_loops(lineup_.layer.workload, best->mapping.nest, loops));
  }
  if (depth == 0) return false;
  for (Space& space : spaces_) space.sharing.keep_tiles_near(loops);
  proven_loops_ = {loops_, most_loops_};
  most_loops_ = depth;
  if (begin_pass(depth, aim, effort)) return true;
  std::tie(loops_, most_loops_) = proven_loops_;
  return false;
}

void CascadeSearch::end_refining() {
  std::tie(loops_, most_loops_) = proven_loops_;
  for (Space& space : spaces_) {
    space.graph.reset();
    space.bounds = std::move(space.earlier_bounds);
  }
}

bool CascadeSearch::look(const Aim& aim, double focus, std::vector<Request>& requests,
                         Count& effort) {
  std::vector<double> all = rates(aim);
  std::erase(all, focus);
  all.insert(all.begin(), focus);
  bool goes_on = false;
  for (Space& space : spaces_) goes_on = look_into(space, all, requests, effort) || goes_on;
  return goes_on;
}

/// An edge that is on no gainful route at any of these rates is on none between them.
bool CascadeSearch::look_into(Space& space, std::span<const double> rates,
                              std::vector<Request>& requests, Count& effort) {
  Graph& graph = *space.graph;
  std::vector<std::vector<bool>> useful;
  for (const Graph::Stage& stage : graph.stages) useful.emplace_back(stage.edges.size());
  std::vector<Sample> bounds;
  bool goes_on = false;
  bool focused = false;
  for (const double rate : rates) {
    const double limit = best_value(rate);
    Sample& bound = bounds.emplace_back(rate, interpolate(space.bounds, rate));
    if (is_below(bound.value, limit)) {
      effort -= graph.edge_count() / kEdgesInANode;
      const Routes routes(graph, {rate}, stop_);
      bound.value = std::max(bound.value, routes.least());
      for (int part = 0; part < std::ssize(useful); ++part) {
        for (int id = 0; id < std::ssize(useful[part]); ++id) {
          if (is_below(routes.least_through(part, id), limit)) useful[part][id] = true;
        }
      }
      if (!focused && is_below(bound.value * std::sqrt(1 + options_.gap), limit))
        goes_on = pursue(space, routes, bound, requests, effort) || goes_on;
      focused = focused || (goes_on && rate == rates.front());
    }
    bound.value = std::min(bound.value, limit);
  }
  std::ranges::sort(bounds, {}, &Sample::rate);
  space.bounds = std::move(bounds);
  for (std::size_t part = 0; part < useful.size(); ++part) {
    std::vector<Edge>& edges = graph.stages[part].edges;
    std::size_t kept = 0;
    for (std::size_t id = 0; id < edges.size(); ++id) {
      if (useful[part][id]) edges[kept++] = edges[id];
    }
    edges.resize(kept);
  }
  return goes_on;
}

bool CascadeSearch::pursue(Space& space, const Routes& routes, Sample& bound,
                           std::vector<Request>& requests, Count& effort) {
  const double rate = bound.rate;
  const double limit = best_value(rate);
  const double capacity = space.sharing.capacity;
  std::optional<Routes> by_hope;
  const Routes& followed =
      space.hopeful ? by_hope.emplace(*space.graph, Gauge{rate, true}, stop_) : routes;
  Count spent = 0;
  const Routes::Shortest shortest =
      deepen(followed, capacity, std::max(bound.value, followed.least()), limit, space.beam, spent);
  effort -= spent;
  if (!space.hopeful) bound.value = std::max(bound.value, shortest.least);

  bool unsettled = false;
  double value = kInfinity;
  if (!shortest.moves.empty()) {
    Candidate& candidate =
        candidates_.emplace_back(&space.sharing, rate, tree_of(space.sharing, shortest.moves));
    const std::vector<double> rooms = rooms_in(candidate.tree, capacity);
    value = 0;
    for (std::size_t part = 0; part < rooms.size(); ++part) {
      const Edge& edge = *shortest.moves[part].edge;
      Branch& branch = *edge.branch;
      candidate.branches.push_back({&branch, rooms[part]});
      const Option* option = branch.best(rate, rooms[part]);
      value += option != nullptr ? value_at(rate, option->point) : kInfinity;
      if (branch.is_settled(rate, rooms[part])) continue;
      unsettled = true;
      ask_for_base(requests, branch);
      ask(requests, {&branch, rooms[part]});
    }
  }
  if (unsettled) {
    ask_ahead(*space.graph, followed, rate, limit, requests);
    return true;
  }
  if (is_below(value, limit) && !tried_.contains(value)) return true;
  if (!shortest.moves.empty() && !std::exchange(space.hopeful, true)) return true;
  if (!shortest.thinned || space.beam >= kWidestBeam) return false;
  space.beam *= 4;
  return true;
}

void CascadeSearch::harvest(Count& effort) {
  for (Candidate& candidate : std::exchange(candidates_, {})) {
    std::vector<Pick> picks;
    double value = 0;
    for (const auto [branch, room] : candidate.branches) {
      const Option* option = branch->best(candidate.rate, room);
      value += option != nullptr ? value_at(candidate.rate, option->point) : kInfinity;
      if (option != nullptr) picks.push_back({branch->setting, &option->draft, option->space});
    }
    if (!is_below(value, best_value(candidate.rate)) || !tried_.insert(value).second) continue;
    effort -= kNodesInAScore * lineup_.part_count();
    if (flatten(candidate.tree, picks, candidate.sharing->capacity) <= kMaxNesting)
      offer(write_tree(lineup_, candidate.tree, candidate.sharing->level, picks, options_));
  }
}

std::optional<Error> CascadeSearch::offer(Mapping mapping) {
  const Layer& layer = lineup_.layer;
  const Score score = Scorer()(layer.workload, *layer.architecture, mapping);
  if (score.error) return score.error;
  const Point point{score.energy, static_cast<double>(score.cycles)};
  const auto beats = [](Point one, Point other) {
    return one.cycles <= other.cycles && !is_below(other.energy, one.energy);
  };
  if (std::ranges::any_of(points(), [&](Point each) { return beats(each, point); })) return {};
  std::erase_if(solutions_, [&](const Solution& each) { return beats(point, each.point); });
  const auto slower = std::ranges::find_if(
      solutions_, [&](const Solution& each) { return each.point.cycles > point.cycles; });
  solutions_.insert(slower, {point, std::move(mapping)});
  return {};
}

std::vector<Point> CascadeSearch::points() const {
  std::vector<Point> points;
  points.reserve(solutions_.size());
  for (const Solution& each : solutions_) points.push_back(each.point);
  return points;
}

double CascadeSearch::least(double rate) const {
  double least = kInfinity;
  for (const Space& space : spaces_) {
    double ideal = 0;
    for (int part = 0; part < lineup_.part_count(); ++part)
      ideal += ideal_value(space.sharing, part, rate);
    least = std::min(least,
                     std::max(ideal, loops_ == most_loops_ ? interpolate(space.bounds, rate) : 0));
  }
  return std::min(least, best_value(rate));
}

std::vector<double> CascadeSearch::rates(const Aim& aim) const {
  std::vector<double> rates{aim.least_rate};
  const std::vector<Point> front = points();
  const std::vector<int> hull = hull_of(front);
  for (int i = static_cast<int>(hull.size()) - 1; i > 0; --i) {
    const double rate = rate_between(front[hull[i - 1]], front[hull[i]]);
    if (rate > aim.least_rate && rate < aim.most_rate) rates.push_back(rate);
  }
  if (aim.most_rate > aim.least_rate) rates.push_back(aim.most_rate);
  return rates;
}

bool CascadeSearch::is_proven(const Aim& aim) const {
  return std::ranges::none_of(rates(aim),
                              [&](double rate) { return is_below(least(rate), best_value(rate)); });
}

std::optional<int> CascadeSearch::shared_loops() const {
  const auto can_fuse = [](const Space& space) {
    return std::ranges::any_of(space.sharing.rights, &Sharing::Rights::holdable);
  };
  return std::ranges::any_of(spaces_, can_fuse) ? std::optional(most_loops_) : std::nullopt;
}

}  // namespace einloom::mapper

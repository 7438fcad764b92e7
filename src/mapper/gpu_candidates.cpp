#include "mapper/gpu_candidates.hpp"

#include <bit>

#include "emit/cuda.hpp"
#include "mapper/judge.hpp"

namespace einloom::mapper {
namespace {

using Pair = std::array<Count, 2>;

constexpr auto kThreadTiles =
    std::to_array<Pair>({{8, 8}, {16, 8}, {8, 16}, {8, 4}, {4, 8}, {4, 4}, {1, 4}, {4, 1}, {1, 1}});
constexpr std::array<Count, 3> kWarpCounts{1, 2, 4};
constexpr std::array<Count, 3> kDepths{8, 16, 32};
constexpr int kVector = 16;
constexpr Count kVectorElements = 4;
constexpr int kProducers = 4;

constexpr Technique kPlain{.vector = kVector};
constexpr Technique kHoisted{.hoist = true, .vector = kVector};
constexpr Technique kAsync{.async = true, .vector = kVector};
constexpr Technique kSpecialised{.vector = kVector, .producers = kProducers};

/// One of those techniques, at 4 bytes or more. Drafts point to the keep, so it lasts.
const KeepNode* keep_with(Technique technique, Count bytes = kVector) {
  static const std::vector<KeepNode> kKeeps = [] {
    std::vector<KeepNode> keeps;
    for (Technique each : {kPlain, kHoisted, kAsync, kSpecialised}) {
      for (const int vector : {kVector, kVector / 2, 0}) {
        each.vector = vector;
        keeps.push_back(
            {.tensors = {}, .memory = {}, .barrier = each.producers > 0, .technique = each});
      }
    }
    return keeps;
  }();
  technique.vector = bytes > emit::kFloatBytes ? static_cast<int>(bytes) : 0;
  return &*std::ranges::find(kKeeps, technique, &KeepNode::technique);
}

/// With no wider accesses than its kernel can have.
Draft narrowed(Draft draft, const emit::Plan& plan) {
  for (Step& step : draft) {
    if (step.is_keep())
      step.given = keep_with(step.given->technique, plan.bytes(step.id, step.level));
  }
  return draft;
}

bool is_ragged(const Problem& problem, const Draft& draft) {
  return std::ranges::any_of(draft, [&](const Step& step) {
    return !step.is_keep() && step.tile < problem.sizes[step.id] &&
           problem.sizes[step.id] % step.tile != 0;
  });
}

/// Whether each thread could have a few more registers. The tests at a ragged edge may take them,
/// and without them the compiler would spill.
bool has_spare_registers(const Problem& problem, const Occupancy& use) {
  constexpr Count kSpare = 8;
  const Gpu& gpu = *problem.architecture.gpu;
  const Count warp = problem.level(Gpu::kThreads).fanout()->size;
  const Count threads = ceil_div(use.resident * use.threads / warp, gpu.schedulers) * warp;
  const Count needed = (ceil_div(use.registers, kSpare) + 1) * kSpare;
  const std::optional<Count>& bytes = problem.level(Gpu::kRegisters).memory()->capacity;
  return needed * threads * gpu.schedulers <= gpu.registers &&
         (use.registers + kSpare) * 4 <= bytes.value_or(kMaxCount);
}

/// The output's dimensions fall into two sides, such as a matmul's rows and columns, and the rest.
class Kernels {
 public:
  Kernels(const Problem& problem, const std::function<bool(const Draft&)>& visit)
      : problem_(problem), visit_(visit) {
    for (const Layout& layout : problem.layouts) windowed_ |= layout.windowed;
    const std::vector<Term>& output = problem.workload.einsums.front().tensors.back().terms;
    for (auto term = output.rbegin(); term != output.rend(); ++term) {
      if (!has(problem.dimensions, term->dimension)) continue;
      const bool row =
          has(problem.layouts[std::max(problem.output() - 1, 0)].foreign, term->dimension);
      const bool column = has(problem.layouts.front().foreign, term->dimension);
      std::vector<int>& side = sides_[row ? 0 : 1];
      const bool joins = side.empty() || windowed_ != 0 || precedes(term->dimension, side.back());
      ((row || column) && joins ? side : batch_).push_back(term->dimension);
    }
    if (sides_[0].empty() && sides_[1].empty()) {
      // A transposed operand is read along another dimension than the output is written.
      sides_[1].swap(batch_);
      const std::vector<Term>& read = problem.workload.einsums.front().tensors.front().terms;
      const auto along =
          read.empty() ? sides_[1].end() : std::ranges::find(sides_[1], read.back().dimension);
      if (along != sides_[1].end() && along != sides_[1].begin()) {
        sides_[0] = {*along};
        sides_[1].erase(along);
      }
    }
    for (const int side : {0, 1}) {
      for (const int id : sides_[side]) extents_[side] = saturating_mul(extents_[side], padded(id));
    }
    for (const int id : Ids(problem.layouts.back().foreign)) {
      if (deepest_ == kNone || problem.sizes[id] > problem.sizes[deepest_]) deepest_ = id;
    }
  }

  void run() {
    const Count warp = problem_.level(Gpu::kThreads).fanout()->size;
    for (const Pair tile : kThreadTiles) {
      for (Count rows = 1; rows <= warp; rows *= 2) {
        const Pair threads{rows, warp / rows};
        if (!is_balanced(tile, threads)) continue;
        for (const Count down : kWarpCounts) {
          for (const Count across : kWarpCounts) try_shape(tile, threads, {down, across});
        }
      }
    }
  }

 private:
  /// A tensor's dimensions that are longer than 1, in order.
  std::vector<int> ranks(int tensor) const {
    std::vector<int> ids;
    for (const Term& term : problem_.workload.einsums.front().tensors[tensor].terms) {
      if (has(problem_.dimensions, term.dimension)) ids.push_back(term.dimension);
    }
    return ids;
  }

  /// Whether two dimensions are neighbours wherever they occur, and so can act as one.
  bool precedes(int outer, int inner) const {
    for (int tensor = 0; tensor < problem_.tensor_count(); ++tensor) {
      const std::vector<int> ids = ranks(tensor);
      const auto place = std::ranges::find(ids, inner);
      if (place != ids.end() && (place == ids.begin() || place[-1] != outer)) return false;
    }
    return true;
  }

  /// Sorts the operands whose rows run along the sum by whether a thread has a vector across them.
  void sort_operands() {
    transposed_ = deep_ = 0;
    for (int tensor = 0; tensor < problem_.output(); ++tensor) {
      const std::vector<int> ids = ranks(tensor);
      if (ids.empty() || ids.back() != deepest_ || has(windowed_, deepest_)) continue;
      Count owned = 1;
      for (const int id : ids) owned *= std::min(thread_[id], problem_.sizes[id]);
      (owned % kVectorElements == 0 ? transposed_ : deep_) |= only(tensor);
    }
  }

  Count padded(int id) const {
    return static_cast<Count>(
        std::bit_ceil<std::uint64_t>(std::min<Count>(problem_.sizes[id], 1 << 20)));
  }

  /// A warp's threads stand in a near square, unless one side is too short for that.
  bool is_balanced(Pair tile, Pair threads) const {
    const int longer = threads[1] > threads[0] ? 1 : 0;
    return threads[longer] <= 2 * threads[1 - longer] ||
           tile[1 - longer] * threads[1 - longer] >= extents_[1 - longer];
  }

  /// Widens a side's tile by a factor, its last dimension first.
  void widen(int side, Count factor, Shape& tile) const {
    for (const int id : sides_[side]) {
      const Count taken = std::min(factor, padded(id) / tile[id]);
      tile[id] *= taken;
      factor /= taken;
    }
  }

  void add_parallels(int fanout, const Shape& outer, const Shape& inner) {
    for (const std::vector<int>* group : {&batch_, &sides_[0], &sides_[1]}) {
      for (auto id = group->rbegin(); id != group->rend(); ++id) {
        if (inner[*id] < std::min(outer[*id], problem_.sizes[*id])) {
          draft_.push_back({Step::Kind::kParallel, *id, fanout, inner[*id]});
        }
      }
    }
  }

  void try_shape(Pair tile, Pair threads, Pair warps) {
    const bool smallest = tile == Pair{1, 1} && warps == Pair{1, 1};
    thread_.fill(1);
    for (const int side : {0, 1}) {
      if (tile[side] * threads[side] * warps[side] > extents_[side] && !smallest) return;
      widen(side, tile[side], thread_);
    }
    sort_operands();
    warp_ = thread_;
    for (const int side : {0, 1}) widen(side, threads[side], warp_);
    block_ = warp_;
    for (const int side : {0, 1}) widen(side, warps[side], block_);
    for (const Count depth : kDepths) {
      if (depth != kDepths.front() && (deepest_ == kNone || depth >= 2 * problem_.sizes[deepest_]))
        break;
      try_techniques(depth);
    }
  }

  void try_techniques(Count depth) {
    static const std::vector<int> kUsual{1, 2, 3, 4};
    const std::vector<int>& listed = problem_.level(Gpu::kShared).memory()->stages;
    for (const int stages : listed.empty() ? kUsual : listed) {
      if (stages > 1) try_kernel(depth, kAsync, stages);
      if (stages <= 2) try_kernel(depth, kHoisted, stages);
      if (stages == 2) try_kernel(depth, kSpecialised, stages);
      if (stages == 1) try_kernel(depth, kPlain, stages);
    }
  }

  void add_operands(int level, IdSet tensors, Technique technique, int stages) {
    for (const int tensor :
         Ids(problem_.rules[level].may_keep & tensors & ~only(problem_.output()))) {
      const bool narrow = technique.async && has(transposed_, tensor);
      draft_.push_back({Step::Kind::kKeep, tensor, level, 1,
                        keep_with(technique, narrow ? emit::kFloatBytes : kVector), stages});
    }
  }

  void try_kernel(Count depth, Technique copies, int stages) {
    if (stopped_) return;
    draft_.clear();
    add_parallels(Gpu::kBlocks, problem_.sizes, block_);
    // A filter stays whole in the shared memory, where its windows overlap.
    const IdSet summed = problem_.layouts.back().foreign;
    for (const int id : Ids(summed & ~windowed_)) {
      if (id != deepest_) draft_.push_back({Step::Kind::kFor, id, kNone, 1});
    }
    if (deepest_ != kNone) draft_.push_back({Step::Kind::kFor, deepest_, kNone, depth});
    add_operands(Gpu::kShared, ~IdSet{0}, copies, stages);
    add_parallels(Gpu::kWarps, block_, warp_);
    add_parallels(Gpu::kThreads, warp_, thread_);
    draft_.push_back({Step::Kind::kKeep, problem_.output(), Gpu::kRegisters, 1, keep_with(kPlain)});
    for (const int id : Ids(summed)) {
      if (id != deepest_) draft_.push_back({Step::Kind::kFor, id, kNone, 1});
    }
    if (deep_ != 0) draft_.push_back({Step::Kind::kFor, deepest_, kNone, kVectorElements});
    add_operands(Gpu::kRegisters, deep_, kHoisted, 0);
    if (deepest_ != kNone) draft_.push_back({Step::Kind::kFor, deepest_, kNone, 1});
    add_operands(Gpu::kRegisters, ~deep_, kHoisted, 0);
    stopped_ = !(problem_.options.exact_tiles && is_ragged(problem_, draft_)) && !visit_(draft_);
  }

  const Problem& problem_;
  const std::function<bool(const Draft&)>& visit_;
  std::array<std::vector<int>, 2> sides_;  ///< The last rank first.
  std::vector<int> batch_;
  Pair extents_{1, 1};
  IdSet windowed_ = 0;
  int deepest_ = kNone;   ///< The longest dimension that is summed.
  IdSet transposed_ = 0;  ///< Operands that are read across their rows,
  IdSet deep_ = 0;        ///< and those read in vectors along the sum.
  Shape thread_ = {};
  Shape warp_ = {};
  Shape block_ = {};
  Draft draft_;
  bool stopped_ = false;
};

}  // namespace

std::vector<Found> score_kernels(const Problem& problem, const std::function<bool()>& is_stopped) {
  Judge judge(problem);
  std::vector<Found> emittable;
  std::vector<Found> others;
  const auto add = [&](const Draft& wide) {
    std::optional<Point> point = judge(wide);
    if (!point) return;
    const auto plan = emit::fitting_plan(judge.design(), judge.cost().gpu->resident);
    const Draft draft = plan ? narrowed(wide, *plan) : wide;
    if (draft != wide) point = judge(draft);
    if (!point) return;
    const bool emits =
        plan && (!is_ragged(problem, draft) || has_spare_registers(problem, *judge.cost().gpu));
    (emits ? emittable : others).push_back({*point, draft});
  };
  const std::function<bool(const Draft&)> visit = [&](const Draft& draft) {
    add(draft);
    return !is_stopped() || (emittable.empty() && others.empty());
  };
  Kernels(problem, visit).run();
  return emittable.empty() ? others : emittable;
}

std::vector<Mapping> fastest_kernels(const Layer& layer, std::size_t count) {
  const Problem problem(layer, {});
  std::vector<Found> all = score_kernels(problem, [] { return false; });
  std::ranges::stable_sort(
      all, {}, [](const Found& each) { return std::pair(each.point.cycles, each.point.energy); });
  const auto ties =
      std::ranges::unique(all, {}, [](const Found& each) { return each.point.cycles; });
  all.erase(ties.begin(), ties.end());
  std::vector<Mapping> mappings(std::min(count, all.size()));
  for (std::size_t id = 0; id < mappings.size(); ++id) problem.write(all[id].draft, mappings[id]);
  return mappings;
}

}  // namespace einloom::mapper

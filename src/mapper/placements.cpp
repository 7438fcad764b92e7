#include "mapper/placements.hpp"

#include <cmath>

#include "mapper/trips.hpp"

namespace einloom::mapper {
namespace {

constexpr int kMaxPlacements = 1 << 18;
constexpr std::size_t kAlwaysBounded = 512;

double least_for_compute(const Problem& problem, int tensor, const View& view) {
  const double sharers = most_instances(problem, view.sharing, ~problem.layouts[tensor].plain);
  return std::max(problem.tensor_sizes[tensor], problem.operations / sharers);
}

/// Tensors that share along different dimensions divide the instances between them. This is the
/// least that it adds to the energy of the compute unit's traffic, by the inequality of the means.
double rivalry(const Problem& problem, const Plan& plan) {
  IdSet taken = 0;
  IdSet fanouts = 0;
  double product = 1;
  double unrivalled = 0;
  int rivals = 0;
  for (int tensor = problem.output(); tensor >= 0; --tensor) {
    const View& view = plan.slots[tensor].views.back();
    const IdSet dimensions = problem.dimensions & ~problem.layouts[tensor].plain;
    if (view.sharing == 0 || view.safe_price.energy() == 0 || (dimensions & taken) != 0) continue;
    taken |= dimensions;
    fanouts |= view.sharing;
    product *= view.safe_price.energy();
    unrivalled += view.safe_price.energy() * least_for_compute(problem, tensor, view);
    ++rivals;
  }
  if (rivals < 2) return 0;
  const double mean = std::pow(product / most_instances(problem, fanouts, taken), 1.0 / rivals);
  return std::max(rivals * mean * problem.operations * (1 - 1e-12) - unrivalled, 0.0);
}

Point bound_of(const Problem& problem, const Plan& plan, Floors& floors) {
  Meters sum = plan.fixed;
  sum.energy() += rivalry(problem, plan);
  std::vector<Floors::Member> members;
  double floored = 0;
  for (int id = 0; id < std::ssize(plan.slots); ++id) {
    const Slot& slot = plan.slots[id];
    const Layout& layout = problem.layouts[slot.step.id];
    const double size = problem.tensor_sizes[slot.step.id];
    sum.add(slot.safe_offset);
    for (const View& view : slot.views) {
      sum.add(view.safe_price,
              has(plan.in_memories, id) ? size : least_for_compute(problem, id, view));
    }
    if (!has(plan.outermost, id)) continue;
    const double instances = most_instances(problem, ids_below(slot.step.level), ~layout.foreign);
    members.push_back({slot.step.id, slot.step.level, slot.space / instances, slot.weight * size});
    floored += slot.weight * size;
  }
  const double units = most_instances(problem, ~IdSet{0}, problem.dimensions);
  if (problem.options.pruning.floors && members.size() > 1) {
    Shape ones;
    ones.fill(1);
    const double floor = floors.least(floors.group(members), ones, 0);
    if (floor == kInfinity) return {kInfinity, kInfinity};
    sum.add(plan.floor_price, std::max(floor - floored, 0.0));
  }
  double cycles = problem.operations / units * problem.cycles_per_step;
  for (int meter = 1; meter < plan.meter_count; ++meter) {
    const IdSet outside = ids_below(plan.meter_levels[meter]);
    cycles = std::max(cycles, sum.values[meter] / most_instances(problem, outside, ~IdSet{0}));
  }
  return {std::max(sum.energy(), 0.0), problem.whole_cycles(cycles)};
}

/// The room of the smallest tile that the constraints leave a keep; infinite if they leave none.
double least_space(const Problem& problem, int tensor, int level) {
  Step keep{Step::Kind::kKeep, tensor, level};
  const auto given = std::ranges::find_if(problem.pattern, [&](const Given& each) {
    return !each.gap && each.step.is_keep() && each.step.id == tensor && each.step.level == level;
  });
  Shape tile;
  tile.fill(1);
  for (const Term& term : problem.workload.einsums.front().tensors[tensor].terms) {
    const int id = term.dimension;
    Bounds bounds = problem.rules[level].extents[id];
    if (given != problem.pattern.end()) {
      const Bounds demanded =
          problem.demanded(static_cast<int>(given - problem.pattern.begin()), id);
      bounds = {std::max(bounds.least, demanded.least), std::min(bounds.most, demanded.most)};
      keep = given->step;
    }
    const Count size = problem.sizes[id];
    const Count most = std::min(bounds.most, size);
    if ((problem.options.exact_tiles ? trips_at_most(size, most, true) : most) < bounds.least)
      return kInfinity;
    tile[id] = bounds.least;
  }
  return problem.space(keep) * problem.layouts[tensor].footprint(tile);
}

std::uint32_t depth_choices(const Problem& problem, int tensor, int level) {
  return std::max<std::uint32_t>(problem.depths(keep_step(problem, tensor, level)).size(), 1);
}

/// Some tensors that a memory can keep together.
struct Choice {
  IdSet tensors = 0;
  double ways = 1;  ///< To stage them.
};

std::vector<Choice> choices_at(const Problem& problem, int level) {
  const Rules& rules = problem.rules[level];
  if ((rules.must_keep & ~rules.may_keep) != 0) return {};
  std::vector<Choice> choices;
  const IdSet open = rules.may_keep & ~rules.must_keep;
  for (IdSet chosen = open;; chosen = (chosen - 1) & open) {
    Choice choice{chosen | rules.must_keep};
    double needed = 0;
    for (const int tensor : Ids(choice.tensors)) {
      needed += least_space(problem, tensor, level);
      choice.ways *= depth_choices(problem, tensor, level);
    }
    if (needed <= rules.room && needed < kInfinity) choices.push_back(choice);
    if (chosen == 0) return choices;
  }
}

using ChoicesByLevel = std::vector<std::vector<Choice>>;

ChoicesByLevel all_choices(const Problem& problem) {
  ChoicesByLevel choices(problem.level_count());
  for (int level = 0; level < problem.level_count(); ++level)
    choices[level] = choices_at(problem, level);
  return choices;
}

double count_ways(const ChoicesByLevel& choices) {
  double ways = 1;
  for (const std::vector<Choice>& level : choices) {
    double here = 0;
    for (const Choice& choice : level) here += choice.ways;
    ways *= here;
  }
  return ways;
}

/// Leaves each memory its fullest choice and its emptiest, which is the last.
void narrow(ChoicesByLevel& choices) {
  for (std::vector<Choice>& level : choices) {
    if (level.size() <= 2) continue;
    const auto size = [](const Choice& choice) { return std::popcount(choice.tensors); };
    level = {std::ranges::max(level, {}, size), level.back()};
  }
}

void add_placements(std::span<const std::vector<Choice>> choices, std::size_t level, double ways,
                    Placement& placement, std::vector<BoundedPlacement>& list) {
  if (level == choices.size()) {
    // The deepest come first, as they are the likeliest to hide their transfers.
    for (auto depths = static_cast<std::uint32_t>(ways); depths-- > 0;)
      list.push_back({{placement.tensors, depths}, {}});
    return;
  }
  for (const Choice& choice : choices[level]) {
    placement.tensors[level] = choice.tensors;
    add_placements(choices, level + 1, ways * choice.ways, placement, list);
  }
}

}  // namespace

double most_instances(const Problem& problem, IdSet fanouts, IdSet dimensions) {
  double instances = 1;
  IdSet spread = 0;
  for (const int id : Ids(fanouts & ids_below(problem.level_count()))) {
    const IdSet usable = problem.rules[id].may_spread & dimensions;
    if (usable != 0) instances *= static_cast<double>(problem.level(id).fanout()->size);
    spread |= usable;
  }
  double points = 1;
  for (const int id : Ids(spread)) points *= static_cast<double>(problem.sizes[id]);
  return std::min(instances, points);
}

bool has_too_many_placements(const Problem& problem) {
  return count_ways(all_choices(problem)) > kMaxPlacements;
}

std::vector<BoundedPlacement> list_placements(const Problem& problem, Floors& floors,
                                              const std::atomic<bool>& stop) {
  ChoicesByLevel choices = all_choices(problem);
  if (count_ways(choices) > kMaxPlacements) narrow(choices);
  const double ways = count_ways(choices);
  if (ways > kMaxPlacements) {
    throw Error(
        problem.workload.einsums.front().source,
        "the tensors can be kept, bypassed and staged in {} ways, and a search takes at most {}; "
        "settle some with 'keep' or 'bypass', or list fewer 'stages'",
        ways, kMaxPlacements);
  }
  std::vector<BoundedPlacement> list;
  Placement placement = {};
  if (ways > 0 && !problem.contradictory) add_placements(choices, 0, 1, placement, list);
  for (std::size_t id = 0; id < list.size() && problem.options.pruning.bounds; ++id) {
    if (stop && id >= kAlwaysBounded) break;
    list[id].bound = bound_of(problem, Plan(problem, list[id].placement), floors);
  }
  return list;
}

}  // namespace einloom::mapper

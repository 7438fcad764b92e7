#include "mapper/problem.hpp"

#include <limits>

#include "ir/names.hpp"
#include "ir/pipeline.hpp"
#include "mapper/pattern.hpp"

namespace einloom::mapper {
namespace {

IdSet tensors_named(const Einsum& einsum, const std::vector<Name>& names) {
  IdSet tensors = 0;
  for (const Name& name : names) {
    if (const std::optional<int> id = find_tensor(einsum, name.text)) tensors |= only(*id);
  }
  return tensors;
}

void read_bounds(const Workload& workload, const std::vector<DimensionBounds>& named,
                 std::array<Bounds, kMaxDimensions>& bounds) {
  for (const DimensionBounds& each : named) {
    if (const auto id = find_dimension(workload, each.dimension.text)) bounds[*id] = each.bounds;
  }
}

void read_order(const Workload& workload, const LoopOrder& order, Rules& rules) {
  const int count = static_cast<int>(order.dimensions.size());
  rules.ordered = count > 0;
  if (order.others) rules.rank.fill(2 * (count - *order.others) + 1);
  for (int i = 0; i < count; ++i) {
    if (const auto id = find_dimension(workload, order.dimensions[i].text)) {
      rules.rank[*id] = 2 * (count - i);
    }
  }
}

Rules memory_rules(const Problem& problem, const Memory& memory) {
  const Einsum& einsum = problem.workload.einsums.front();
  Rules rules;
  rules.must_keep = tensors_named(einsum, memory.keep);
  rules.may_keep = ids_below(problem.tensor_count()) & ~tensors_named(einsum, memory.bypass);
  rules.room = memory.capacity ? 8 * static_cast<double>(*memory.capacity)
                               : std::numeric_limits<double>::infinity();
  for (int id = 0; id < problem.tensor_count(); ++id)
    rules.bits[id] = kept_width(problem.workload, memory, id);
  read_bounds(problem.workload, memory.tiles, rules.extents);
  read_bounds(problem.workload, memory.loops, rules.trips);
  read_order(problem.workload, memory.order, rules);
  rules.depths = memory.stages;
  std::ranges::sort(rules.depths);
  rules.depths.erase(std::ranges::unique(rules.depths).begin(), rules.depths.end());
  return rules;
}

Rules fanout_rules(const Problem& problem, const Fanout& fanout) {
  const Einsum& einsum = problem.workload.einsums.front();
  Rules rules;
  rules.may_spread = fanout.dims ? 0 : problem.dimensions;
  for (const Name& name : fanout.dims.value_or(std::vector<Name>())) {
    if (const auto id = find_dimension(problem.workload, name.text)) rules.may_spread |= only(*id);
  }
  for (const int tensor : Ids(tensors_named(einsum, fanout.shares))) {
    rules.may_spread &= problem.layouts[tensor].foreign;
  }
  const IdSet split =
      tensors_named(einsum, fanout.splits) | (fanout.reduce ? 0 : only(problem.output()));
  for (const int tensor : Ids(split)) rules.may_spread &= ~problem.layouts[tensor].foreign;
  rules.may_spread &= problem.dimensions;
  read_bounds(problem.workload, fanout.counts, rules.extents);
  return rules;
}

/// What is wrong with a nest that is open only at its end is wrong with all its completions.
void check_prefix(const Problem& problem, const Mapping& given) {
  const auto is_open = [](const Given& each) {
    return each.gap || each.tile.least < each.tile.most;
  };
  std::span nodes(problem.pattern);
  if (!nodes.empty() && nodes.front().gap) nodes = nodes.subspan(1);
  if (std::ranges::any_of(nodes, is_open)) return;
  Mapping mapping;
  problem.write(bare_pattern(problem), mapping);
  Design design;
  try {
    resolve(problem.workload, problem.architecture, mapping, design);
  } catch (const Error& error) {
    throw error.or_at(given.source);
  }
}

bool is_timed(const Problem& problem) {
  const auto has_stages = [&](const Given& given) {
    return !given.gap && given.step.is_keep() && problem.stages(given.step) > 0;
  };
  const auto may_stage = [](const Rules& rules) {
    return rules.may_keep != 0 && !rules.depths.empty();
  };
  return can_stall(problem.architecture) && !problem.architecture.gpu &&
         (std::ranges::any_of(problem.pattern, has_stages) ||
          std::ranges::any_of(problem.rules, may_stage));
}

void check_for_gpu(const Layer& layer, const MapOptions& options) {
  if (options.by_level) {
    throw Error(layer.architecture->source,
                "a GPU's kernels cannot be searched level by level, or written for Timeloop");
  }
  if (layer.mapping && !layer.mapping->gaps.empty()) {
    throw Error(layer.mapping->source,
                "a GPU's search cannot complete a partial nest; give a whole one, or none");
  }
  if (layer.mapping) check_complete(*layer.mapping);
}

/// Takes each tensor's first keep from the head of the pattern, or else from the outermost memory
/// that allows it.
void place_first_keeps(Problem& problem) {
  const Einsum& einsum = problem.workload.einsums.front();
  std::vector<Given>& pattern = problem.pattern;
  for (int tensor = 0; tensor < problem.tensor_count(); ++tensor) {
    Step first{Step::Kind::kKeep, tensor, 0};
    while (first.level < problem.level_count() && !has(problem.rules[first.level].may_keep, tensor))
      ++first.level;
    if (first.level == problem.level_count()) {
      throw Error(einsum.source, "no mapping exists: every memory has '{}' under 'bypass'",
                  einsum.tensors[tensor].name);
    }
    const auto head = std::ranges::find_if(
        pattern, [](const Given& given) { return !given.gap && !given.step.is_keep(); });
    const auto own = std::find_if(pattern.begin(), head, [&](const Given& given) {
      return !given.gap && given.step.id == tensor;
    });
    if (own != head && (own->step.level <= first.level ||
                        std::none_of(pattern.begin(), own, std::mem_fn(&Given::gap)))) {
      first = own->step;
      pattern.erase(own);
    }
    Rules& rules = problem.rules[first.level];
    problem.contradictory = problem.contradictory || !has(rules.may_keep, tensor);
    for (const Term& term : einsum.tensors[tensor].terms) {
      const int id = term.dimension;
      problem.contradictory =
          problem.contradictory || !rules.extents[id].contains(problem.sizes[id]);
    }
    for (int id = 0; id <= first.level; ++id) problem.rules[id].may_keep &= ~only(tensor);
    rules.must_keep &= ~only(tensor);
    rules.room -= problem.tensor_sizes[tensor] * problem.space(first);
    problem.top = std::max(problem.top, first.level);
    problem.first_keeps.push_back(first);
  }
  std::ranges::stable_sort(problem.first_keeps, {}, &Step::level);
  for (int id = 0; id < problem.top; ++id) problem.rules[id].may_spread = 0;
}

/// A branch's first keeps are the last ones above it.
void take_setting(Problem& problem, const Setting& setting) {
  problem.setting = setting;
  problem.path = path_of(problem.workload, problem.architecture, setting);
  problem.runs = steps_of(problem.workload, setting, static_cast<int>(setting.loops.size()));
  problem.fresh_outputs = entries_of(problem.workload, setting, problem.output(), 0) / problem.runs;
  for (int tensor = 0; tensor < problem.tensor_count(); ++tensor) {
    const Setting::Supply& supply = setting.supplies[tensor];
    for (Rules& rules : std::span(problem.rules).first(supply.level + 1))
      rules.may_keep &= ~only(tensor);
    problem.rules[supply.level].must_keep &= ~only(tensor);
    problem.rules[supply.level].bits[tensor] = supply.bits;
    problem.top = std::max(problem.top, supply.level);
    problem.first_keeps.push_back({Step::Kind::kKeep, tensor, supply.level});
  }
  for (int id = 0; id < problem.level_count(); ++id) problem.rules[id].room -= setting.taken[id];
  // Level by level, the keeps in a memory that has a first keep all stand above the loops.
  const Rules& outer = problem.rules[problem.top];
  double whole = 0;
  for (const int tensor : Ids(problem.options.by_level ? outer.must_keep : 0))
    whole += problem.tensor_sizes[tensor] * problem.space({Step::Kind::kKeep, tensor, problem.top});
  problem.contradictory = whole > outer.room;
  for (int id = 0; id < problem.top; ++id) problem.rules[id].may_spread = 0;
}

}  // namespace

void check_limits(const Layer& layer) {
  const Einsum& einsum = layer.workload.einsums.front();
  const auto check = [&](Count count, Count most, std::string_view what, std::string_view fix) {
    if (count <= most) return;
    throw Error(einsum.source, "a search takes at most {} {}, and this has {}; {}", most, what,
                count, fix);
  };
  const Count tensors = std::ssize(einsum.tensors);
  const Count levels = std::ssize(layer.architecture->levels);
  constexpr std::string_view kSplit = "split it into a cascade of smaller Einsums";
  check(std::ssize(layer.workload.dimensions), kMaxDimensions, "dimensions",
        "join those that index the same tensors");
  check(tensors, kMaxTensors, "tensors", kSplit);
  check(levels, kMaxLevels, "memories and fanouts", "'eval' can cost a mapping of your own");
  check(tensors * (levels + 1), kMaxIds, "pairs of a tensor and a level", kSplit);
}

Problem::Problem(const Layer& layer, const MapOptions& map_options, const Setting* its_setting)
    : workload(layer.workload), architecture(*layer.architecture), options(map_options) {
  check_workload(workload, architecture);
  check_limits(layer);
  options.by_level = options.by_level || options.for_timeloop;
  const Workload step = its_setting != nullptr ? step_of(workload, *its_setting) : workload;
  for (int id = 0; id < std::ssize(workload.dimensions); ++id) {
    sizes[id] = step.dimensions[id].size;
    if (sizes[id] > 1) dimensions |= only(id);
    operations *= static_cast<double>(sizes[id]);
  }
  for (const Tensor& tensor : workload.einsums.front().tensors) {
    const Layout& layout = layouts.emplace_back(layout_of(step, tensor));
    tensor_sizes.push_back(layout.footprint(sizes));
    for (const Window& window : layout.windows) {
      for (const auto& [id, gap] : window.parts) widest_gaps[id] = std::max(widest_gaps[id], gap);
    }
  }
  for (const Level& each : architecture.levels) {
    const Memory* memory = each.memory();
    rules.push_back(memory ? memory_rules(*this, *memory) : fanout_rules(*this, *each.fanout()));
    if (memory == nullptr) continue;
    for (const int id : Ids(dimensions)) add_goals(id, rules.back().extents[id]);
    bounds_tiles = bounds_tiles || !memory->tiles.empty();
    options.by_level = options.by_level || !memory->loops.empty() || rules.back().ordered;
  }
  if (architecture.gpu) check_for_gpu(layer, options);
  const Compute& unit = architecture.compute;
  cycles_per_step = static_cast<double>(unit.rate.cycles) / static_cast<double>(unit.rate.bytes) /
                    static_cast<double>(unit.lanes);
  if (layer.mapping) resident = layer.mapping->resident;
  pattern = layer.mapping ? read_pattern(*layer.mapping, *this) : std::vector{Given{.gap = true}};
  retain = !layer.mapping || layer.mapping->retain;
  fresh_outputs = tensor_sizes.back();
  its_setting != nullptr ? take_setting(*this, *its_setting) : place_first_keeps(*this);
  bind_pattern(*this);
  timed = is_timed(*this);
  if (options.by_level && has_pattern()) {
    throw Error(layer.mapping->source,
                "a partial nest cannot be completed level by level; state the order and the tiles "
                "in the nest, and have no 'order' or 'loops' in the architecture, and neither "
                "--by-level nor --for-timeloop");
  }
  if (has_pattern()) check_prefix(*this, *layer.mapping);
}

void Problem::add_goals(int dimension, Bounds bounds) {
  for (const Count goal : {bounds.least, bounds.most}) {
    if (goal > 1 && goal < sizes[dimension] && std::ranges::count(goals[dimension], goal) == 0) {
      goals[dimension].push_back(goal);
    }
  }
}

int Problem::stages(const Step& keep) const {
  if (keep.given != nullptr && keep.given->stages) return *keep.given->stages;
  const std::vector<int>& listed = rules[keep.level].depths;
  return keep.stages != 0 || listed.empty() ? keep.stages : listed.front();
}

std::span<const int> Problem::depths(const Step& keep) const {
  const bool fixed = !timed || rules[keep.level].depths.size() < 2 ||
                     (keep.given != nullptr && keep.given->stages);
  return fixed ? std::span<const int>() : rules[keep.level].depths;
}

double Problem::space(const Step& keep) const {
  int buffers = std::max(stages(keep), 1);
  if (has(rules[keep.level].reserved, keep.id)) {
    buffers = depths(keep).empty() ? 0 : buffers - depths(keep).front();
  }
  return static_cast<double>(buffers) * bits(keep.id, keep.level);
}

Bounds Problem::demanded(int cursor, int dimension) const {
  Bounds bounds{sizes[dimension], kMaxCount};
  for (int id = static_cast<int>(pattern.size()) - 1; id >= cursor; --id) {
    const Given& given = pattern[id];
    if (given.gap) {
      bounds.least = 1;
    } else if (!given.step.is_keep() && given.step.id == dimension) {
      bounds = {given.tile.least, std::min(bounds.most, given.tile.most)};
    }
  }
  return bounds;
}

bool Problem::same_as(const Problem& other) const {
  const auto indices = [](const Problem& problem) -> const std::vector<Tensor>& {
    return problem.workload.einsums.front().tensors;
  };
  return &architecture == &other.architecture && sizes == other.sizes && rules == other.rules &&
         contradictory == other.contradictory && first_keeps == other.first_keeps &&
         pattern == other.pattern && retain == other.retain && resident == other.resident &&
         setting == other.setting &&
         std::ranges::equal(indices(*this), indices(other), {}, &Tensor::terms, &Tensor::terms);
}

void Problem::write(const Draft& draft, Mapping& mapping) const {
  mapping.retain = retain;
  mapping.resident = resident;
  mapping.nest.resize((setting ? path.size() : first_keeps.size()) + draft.size());
  auto node = std::ranges::copy(path, mapping.nest.begin()).out;
  const auto add = [&](const Step& step) {
    if (!step.is_keep()) {
      LoopNode& loop = (node++)->kind.emplace<LoopNode>();
      loop.dimension.text = workload.dimensions[step.id].name;
      loop.tile = step.tile;
      if (step.kind == Step::Kind::kParallel) loop.across = Name{level(step.level).name.text};
      return;
    }
    KeepNode& keep = (node++)->kind.emplace<KeepNode>(step.given ? *step.given : KeepNode());
    keep.tensors = {{workload.einsums.front().tensors[step.id].name}};
    keep.memory.text = level(step.level).name.text;
    if (stages(step) > 0) keep.stages = stages(step);
  };
  if (!setting) std::ranges::for_each(first_keeps, add);
  std::ranges::for_each(draft, add);
}

}  // namespace einloom::mapper

#include <algorithm>

#include "ir/design.hpp"

namespace einloom {
namespace {

LoopNode loop_of(const Design& design, const Cut& cut) {
  const auto name = [&](int dimension) {
    return Name{design.workload->dimensions[dimension].name};
  };
  LoopNode loop{.dimension = name(cut.dimension), .tile = cut.tile};
  if (cut.parallel()) loop.across = design.level(cut.fanout).name;
  if (cut.index != kNone) {
    loop.filter = name(design.cut_indices[cut.index].filter);
    loop.stride = design.cut_indices[cut.index].stride;
  }
  return loop;
}

void add_keep(const Design& design, const Keep& keep, Mapping& mapping) {
  KeepNode node{.tensors = {{design.einsum().tensors[keep.tensor].name}},
                .memory = design.level(keep.level).name,
                .barrier = keep.barrier};
  if (mapping.retain && !keep.retain && keep.parent != kNone) node.retain = false;
  if (keep.stages > 0) node.stages = keep.stages;
  auto* last = mapping.nest.empty() ? nullptr : std::get_if<KeepNode>(&mapping.nest.back().kind);
  if (last != nullptr && last->memory.text == node.memory.text && last->retain == node.retain &&
      last->stages == node.stages && last->barrier == node.barrier) {
    last->tensors.push_back(node.tensors.front());
  } else {
    mapping.nest.push_back({std::move(node)});
  }
}

}  // namespace

Mapping normal_mapping(const Design& design) {
  const int keeps = design.first_compute_keep();
  Mapping mapping;
  mapping.retain = std::ranges::any_of(
      design.keeps, [](const Keep& keep) { return keep.parent != kNone && keep.retain; });
  int last_placed = design.keeps[keeps - 1].depth;
  for (int id = last_placed; id < design.cut_count(); ++id) {
    if (design.cuts[id].parallel()) last_placed = id + 1;
  }
  IdSet ordered = 0;  // The dimensions whose loops' order matters even at the bottom of the nest.
  for (const CutIndex& index : design.cut_indices) ordered |= index.dimensions();

  int keep = 0;
  for (int depth = 0; depth <= design.cut_count(); ++depth) {
    for (; keep < keeps && design.keeps[keep].depth == depth; ++keep) {
      add_keep(design, design.keeps[keep], mapping);
    }
    if (depth == design.cut_count()) break;
    const Cut& cut = design.cuts[depth];
    const bool implicit = depth >= last_placed && cut.tile == 1 && !has(ordered, cut.dimension);
    if (!implicit && !cut.skips_idle) mapping.nest.push_back({loop_of(design, cut)});
  }
  return mapping;
}

}  // namespace einloom

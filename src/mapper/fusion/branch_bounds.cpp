#include "mapper/fusion/branch_bounds.hpp"

#include "mapper/placements.hpp"

namespace einloom::mapper {
namespace {

Shape tile_at(const Problem& unfused, const Setting& setting, int depth) {
  Shape tile = unfused.sizes;
  for (const Setting::Loop& loop : std::span(setting.loops).first(depth))
    tile[loop.dimension] = loop.tile;
  return tile;
}

double entries_at(const Problem& unfused, const Setting& setting, int tensor, int depth) {
  return steps_of(unfused.workload, setting, depth) *
         unfused.layouts[tensor].footprint(tile_at(unfused, setting, depth));
}

double time_for(double bits, const std::optional<Rate>& rate) {
  return rate ? bits / 8 * static_cast<double>(rate->cycles) / static_cast<double>(rate->bytes) : 0;
}

/// The energy of one element that passes a memory: on its way in, and for an output also back.
double passing(const Problem& unfused, int level, int bits, bool reads, bool writes) {
  return access_energy(*unfused.level(level).memory(), reads ? 1 : 0, writes ? 1 : 0, bits);
}

double fewest_steps(const Problem& unfused, const Setting& setting) {
  const Shape tile = tile_at(unfused, setting, static_cast<int>(setting.loops.size()));
  double instances = 1;
  for (int level = 0; level < unfused.level_count(); ++level) {
    const Fanout* fanout = unfused.level(level).fanout();
    if (fanout == nullptr) continue;
    double points = 1;
    for (const int id : Ids(unfused.rules[level].may_spread))
      points *= static_cast<double>(tile[id]);
    instances *= std::min(points, static_cast<double>(fanout->size));
  }
  return unfused.operations / instances * unfused.cycles_per_step;
}

}  // namespace

void bound_by_traffic(const Problem& unfused, Branch& branch) {
  const Setting& setting = *branch.setting;
  const int level = branch.level;
  Point& floor = branch.floor;
  floor = {unfused.operations * unfused.architecture.compute.energy,
           fewest_steps(unfused, setting)};
  Room read = {};
  Room written = {};
  for (int id = 0; id < unfused.tensor_count(); ++id) {
    const Setting::Supply& supply = setting.supplies[id];
    const bool filled = supply.is_filled();
    const int from = filled ? supply.parent_level : supply.level;
    const int bits = filled ? supply.parent_bits : supply.bits;
    if (from >= level) continue;
    const bool output = id == unfused.output();
    const double size = unfused.tensor_sizes[id];
    const int depth = filled ? supply.depth : static_cast<int>(setting.loops.size());
    const double again = std::max(entries_at(unfused, setting, id, depth) - size, 0.0);
    (output ? written : read)[from] += size * bits;
    read[from] += again * bits;
    if (output) written[from] += again * bits;
    const double outer = again * passing(unfused, from, bits, true, output);
    floor.energy += size * passing(unfused, from, bits, !output, output) + outer;
    // With endless room, the base could keep the whole tensor instead.
    if (level >= unfused.level_count() || !has(unfused.rules[level].may_keep, id)) continue;
    const int own_bits = filled ? supply.bits : unfused.bits(id, level);
    if (filled || has(unfused.rules[level].must_keep, id)) {
      branch.refetch_energy += outer + again * passing(unfused, level, own_bits, output, true);
    } else if (level == from + 1) {
      const double detour = 2 * (size + again) * passing(unfused, level, own_bits, true, output);
      const double fill = size * passing(unfused, level, own_bits, output, true);
      branch.refetch_energy += std::max(outer - (output ? detour : detour / 2) - fill, 0.0);
    }
  }
  for (int id = 0; id < std::min(level, unfused.level_count()); ++id) {
    const Bandwidth& port = unfused.level(id).bandwidth;
    floor.cycles = std::max({floor.cycles, time_for(read[id] + written[id], port.shared),
                             time_for(read[id], port.read), time_for(written[id], port.write)});
  }
}

std::optional<double> extra_energy(const Problem& unfused, const Branch& fine,
                                   const Branch& coarse) {
  const Setting& own = *fine.setting;
  const Setting& other = *coarse.setting;
  for (const auto& [dimension, length] : other.loops) {
    const auto finer = std::ranges::find(own.loops, dimension, &Setting::Loop::dimension);
    const Count tile = finer != own.loops.end() ? finer->tile : unfused.sizes[dimension];
    if (tile > length || length % tile != 0 || unfused.sizes[dimension] % length != 0) return {};
  }
  double extra = 0;
  for (int id = 0; id < unfused.tensor_count(); ++id) {
    const Setting::Supply& mine = own.supplies[id];
    const Setting::Supply& theirs = other.supplies[id];
    if (mine.level != theirs.level || mine.bits != theirs.bits) return {};
    if (!mine.is_filled() && theirs.is_filled()) return {};
    if (!mine.is_filled()) continue;
    if (theirs.is_filled()) {
      if (tile_at(unfused, own, mine.depth) != tile_at(unfused, other, theirs.depth)) return {};
      continue;
    }
    const bool output = id == unfused.output();
    extra += unfused.tensor_sizes[id] *
             (passing(unfused, mine.parent_level, mine.parent_bits, !output, output) +
              passing(unfused, mine.level, mine.bits, output, !output));
  }
  return extra;
}

}  // namespace einloom::mapper

#include "sim/meters.hpp"

#include <algorithm>

namespace einloom::sim {

Meters::Meters(const Design& design, const Numbering& numbering)
    : design_(design), numbering_(numbering), ports_(design.compute_level()) {
  counts_.keeps.resize(design.keeps.size());
  counts_.levels.resize(design.compute_level());
}

Meters::Port& Meters::port(int level, Count instance) {
  std::vector<Port>& ports = ports_[level];
  if (instance >= std::ssize(ports)) ports.resize(instance + 1);
  return ports[instance];
}

void Meters::read(int keep, Count instance) {
  if (keep >= design_.first_compute_keep()) return;
  ++counts_.keeps[keep].reads;
  const Keep& held = design_.keeps[keep];
  if (design_.level(held.level).bandwidth.limited()) port(held.level, instance).read += held.bits;
}

void Meters::write(int keep, Count instance) {
  if (keep >= design_.first_compute_keep()) return;
  ++counts_.keeps[keep].writes;
  const Keep& held = design_.keeps[keep];
  if (design_.level(held.level).bandwidth.limited()) {
    port(held.level, instance).written += held.bits;
  }
}

void Meters::hold(int keep, Count elements) {
  counts_.keeps[keep].tile = std::max(counts_.keeps[keep].tile, elements);
}

/// The instances of `level` that the given inner instances lie in.
std::span<const Count> Meters::distinct_outside(std::span<const Count> instances, int level) {
  numbering_.list_outside(instances, level, distinct_);
  return distinct_;
}

void Meters::carry(int keep, std::span<const Count> instances, Direction direction) {
  const Keep& held = design_.keeps[keep];
  for (int id = design_.keeps[held.parent].level + 1; id < held.level; ++id) {
    const Level& level = design_.level(id);
    if (level.fanout() == nullptr) continue;
    if (level.fanout()->energy != 0) {
      counts_.levels[id].delivered +=
          std::ssize(distinct_outside(instances, id + 1)) * Bits{held.bits};
    }
    if (!level.bandwidth.limited()) continue;
    // Without multicast each of the fanout's instances has an entry, and so a call, of its own.
    for (const Count root : distinct_outside(instances, id)) {
      Port& its = port(id, root);
      (direction == Direction::kInward ? its.read : its.written) += held.bits;
    }
  }
}

Counts Meters::finish() {
  counts_.keeps.resize(design_.first_compute_keep());
  for (int level = 0; level < design_.compute_level(); ++level) {
    for (const auto& [read, written] : ports_[level]) {
      counts_.levels[level].port.include_instance(read, written);
    }
  }
  return counts_;
}

}  // namespace einloom::sim

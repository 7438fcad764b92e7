#include "model/model.hpp"

namespace einloom {

void Model::prepare(const Design& design) {
  design_ = &design;
  traffic_.prepare(design);
  classes_.prepare(design);
}

void Model::count(const Design& design, Counts& counts) {
  prepare(design);
  counts.compute_cycles = compute_cycles(0);
  count_keeps(counts);
  counts.levels.assign(design.compute_level(), {});
  model::Ports ports(design, transfers_, counts, traffic_, classes_);
  for (int id = 0; id < design.compute_level(); ++id) {
    const Level& level = design.level(id);
    if (level.bandwidth.limited()) counts.levels[id].port = ports.busiest(id);
    if (level.fanout() != nullptr && level.fanout()->energy != 0) {
      counts.levels[id].delivered = ports.delivered(id);
    }
  }
}

void Model::count_keeps(Counts& counts) {
  const Design& design = *design_;
  counts.keeps.assign(design.keeps.size(), {});
  transfers_.assign(design.keeps.size(), {});
  for (int id = 0; id < std::ssize(design.keeps); ++id) {
    const Keep& keep = design.keeps[id];
    KeepCounts& own = counts.keeps[id];
    if (id < design.first_compute_keep()) own.tile = traffic_.largest_tile(keep);
    if (keep.parent == kNone) {
      own.entries = own.tile;
      continue;
    }
    KeepCounts& parent = counts.keeps[keep.parent];
    auto& [entries, refills] = transfers_[id];
    entries = traffic_.entries(keep, traffic_.selection(keep));
    own.entries = entries.alone;
    if (design.is_output(keep)) {
      refills = entries.shared - (parent.entries - transfers_[keep.parent].refills);
      own.reads = entries.alone;
      own.writes = refills;
      parent.reads = checked_add(parent.reads, refills);
      parent.writes = checked_add(parent.writes, entries.shared);
    } else {
      own.reads = entries.forwarded;
      own.writes = entries.alone;
      parent.reads = checked_add(parent.reads, entries.shared - entries.forwarded);
    }
  }
  counts.keeps.resize(design.first_compute_keep());
}

/// Lanes round up within each step of the innermost keep, so its steps are taken class by class.
Count Model::compute_cycles(int cut) {
  const Design& design = *design_;
  const Count lanes = design.architecture->compute.lanes;
  if (lanes == 1 || cut == design.keeps[design.first_compute_keep() - 1].depth) {
    return ceil_div(traffic_.steps({.depth = design.cut_count(), .pins = classes_.pins()}), lanes);
  }
  if (design.cuts[cut].parallel() || classes_.pins()[cut] != model::kFree) {
    return compute_cycles(cut + 1);
  }
  Count sum = 0;
  classes_.for_each(cut, 0, 0, [&](Count how_many) { sum += how_many * compute_cycles(cut + 1); });
  return sum;
}

std::vector<StepProfile> Model::profile(const Design& design, int depth) {
  prepare(design);
  std::vector<StepProfile> profiles;
  add_profile(depth, kNone, 1, profiles);
  profile_from(0, depth, 1, profiles);
  return profiles;
}

/// Adds the steps at which `cut` or a loop below it has just advanced.
void Model::profile_from(int cut, int depth, Count steps, std::vector<StepProfile>& profiles) {
  if (cut == depth) return;
  if (design_->cuts[cut].parallel()) return profile_from(cut + 1, depth, steps, profiles);
  classes_.for_each(cut, 1, 0,
                    [&](Count how_many) { add_profile(depth, cut, steps * how_many, profiles); });
  classes_.for_each(
      cut, 0, 0, [&](Count how_many) { profile_from(cut + 1, depth, steps * how_many, profiles); });
}

void Model::add_profile(int depth, int advancing, Count steps, std::vector<StepProfile>& profiles) {
  const Design& design = *design_;
  const auto pin_inner_loops = [&](Count pin) {
    for (int cut = advancing + 1; cut < depth; ++cut) {
      if (!design.cuts[cut].parallel()) classes_.pin(cut, pin);
    }
  };
  pin_inner_loops(model::kFirst);
  if (traffic_.steps({.depth = depth, .advancing = advancing, .pins = classes_.pins()}) != 0) {
    StepProfile& profile = profiles.emplace_back();
    profile.steps = steps;
    profile.compute_cycles = compute_cycles(0);
    profile.shared_entries.resize(design.first_compute_keep());
    for (int id = 0; id < design.first_compute_keep(); ++id) {
      const Keep& keep = design.keeps[id];
      if (keep.depth < depth || keep.parent == kNone) continue;
      profile.shared_entries[id] =
          traffic_.entries(keep, traffic_.selection(keep, classes_.pins())).shared;
    }
  }
  pin_inner_loops(model::kFree);
}

}  // namespace einloom

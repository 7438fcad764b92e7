#include "model/model.hpp"

#include "model/gpu_kernel.hpp"
#include "model/gpu_time.hpp"

namespace einloom {

void Model::prepare(const Design& design) {
  design_ = &design;
  traffic_.prepare(design);
  classes_.prepare(design);
}

void Model::count(const Design& design, Counts& counts) {
  prepare(design);
  counts.compute_cycles = model::compute_cycles(design, traffic_, classes_);
  count_keeps(counts);
  counts.levels.assign(design.compute_level(), {});
  model::Ports ports(design, transfers_, counts, traffic_, classes_);
  for (int id = 0; id < design.compute_level(); ++id) {
    const Level& level = design.level(id);
    // A GPU's instances take turns, so no one of them is the busiest.
    if (level.bandwidth.limited() && !design.architecture->gpu)
      counts.levels[id].port = ports.busiest(id);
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
      own.entries =
          keep.depth == 0 ? own.tile : traffic_.entries(keep, traffic_.selection(keep)).alone;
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

void Model::cost(const Design& design, Counts& counts, Cost& cost) {
  count(design, counts);
  price(design, counts, cost);
  time(design, counts, cost);
}

std::vector<Cost> Model::costs(const Cascade& cascade, const std::function<void()>& poll) {
  std::vector<Cost> all;
  Counts counts;
  for (const Cascade::Part& part : cascade.parts) {
    if (poll) poll();
    cost(part.design, counts, all.emplace_back());
  }
  return all;
}

void Model::time(const Design& design, const Counts& counts, Cost& cost) {
  if (design.architecture->gpu) {
    const Kernel kernel = model::describe_kernel(design, counts, cost);
    set_time(design, kernel, model::time_kernel(kernel), cost);
  } else if (is_staged(design)) {
    build_schedule(design);
    to_timing(design, pipeline_, timer_.run(pipeline_, schedule_), timing_);
    set_time(timing_, cost);
  }
}

model::ScheduleScript Model::script(const Design& design) {
  build_schedule(design);
  return {pipeline_, schedule_};
}

void Model::build_schedule(const Design& design) {
  prepare(design);
  pipeline_.prepare(design);
  model::StepLoads loads(design, pipeline_, traffic_, classes_);
  schedule_.build(design, pipeline_, classes_, loads);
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
    profile.compute_cycles = model::compute_cycles(design, traffic_, classes_);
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

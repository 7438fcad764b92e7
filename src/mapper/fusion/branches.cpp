#include "mapper/fusion/branches.hpp"

#include "mapper/fusion/branch_bounds.hpp"
#include "mapper/fusion/branch_search.hpp"

namespace einloom::mapper {
namespace {

void teach(const Problem& unfused, const Branch& coarse, std::span<const Finding* const> findings,
           Branch& fine) {
  // A bound on tiles can hold for a keep's fine tile and fail for its coarse one.
  if (unfused.bounds_tiles || &fine == &coarse) return;
  if (const std::optional<double> extra = extra_energy(unfused, fine, coarse)) {
    for (const Finding* finding : findings) fine.learn(*finding, *extra);
  }
}

}  // namespace

const Branches::Kind& Branches::kind_of(const Lineup::Part& part) {
  const Kind& fresh = kinds_.emplace_back(part, options_);
  const Kind& known = *std::ranges::find_if(
      kinds_, [&](const Kind& kind) { return kind.unfused.same_as(fresh.unfused); });
  if (&known != &fresh) kinds_.pop_back();
  return known;
}

Branch& Branches::alone(const Kind& kind) {
  return alone_.try_emplace(&kind, kind.part.layer, kind.part.setting(), kNone).first->second;
}

Branch& Branches::of(const Kind& kind, int level, const Setting& setting) {
  const auto [entry, is_new] = branches_.try_emplace({&kind, level, setting});
  if (!is_new) return *entry->second;
  entry->second =
      std::make_unique<Branch>(kind.part.layer, &std::get<Setting>(entry->first), level);
  Branch& branch = *entry->second;
  bound_by_traffic(kind.unfused, branch);
  branch.base = &base_of(kind, level, setting);
  ties_[branch.base].dependants.push_back(&branch);
  for (const Finding* finding : branch.base->findings) branch.learn(*finding, 0);

  IdSet held = 0;
  for (int id = 0; id < std::ssize(setting.supplies); ++id)
    held |= setting.supplies[id].level == level ? only(id) : 0;
  Family& family = families_.try_emplace({&kind, level, held, setting.taken}, &kind).first->second;
  ties_[&branch].family = &family;
  family.members.push_back(&branch);
  for (const Branch* coarse : family.searched)
    teach(kind.unfused, *coarse, coarse->findings, branch);
  return branch;
}

/// A keep that this Einsum fills is one that the base could have in its own nest.
Branch& Branches::base_of(const Kind& kind, int level, const Setting& setting) {
  Setting plain{.loops = {}, .supplies = setting.supplies, .taken = setting.taken};
  for (Setting::Supply& supply : plain.supplies) {
    supply = supply.is_filled() ? Setting::Supply{supply.parent_level, supply.parent_bits}
                                : Setting::Supply{supply.level, supply.bits};
  }
  const auto [entry, is_new] = bases_.try_emplace({&kind, level, std::move(plain)});
  if (!is_new) return *entry->second;
  Layer& layer = roomy_layers_.emplace_back(kind.part.layer);
  Architecture machine = *layer.architecture;
  if (level < std::ssize(machine.levels)) {
    auto& memory = std::get<Memory>(machine.levels[level].kind);
    memory.capacity.reset();
    memory.tiles.clear();
  }
  layer.architecture = std::make_shared<const Architecture>(std::move(machine));
  entry->second = std::make_unique<Branch>(layer, &std::get<Setting>(entry->first), level);
  entry->second->floor = least_corner(*entry->second, options_);
  ties_[entry->second.get()].wide = !has_window(kind.unfused);
  return *entry->second;
}

void Branches::record(Branch& branch, Finding finding, std::vector<Option> options) {
  const Finding* kept = &findings_.emplace_back(std::move(finding));
  branch.findings.push_back(kept);
  branch.learn(*kept, 0);
  const Ties& ties = ties_[&branch];
  for (Branch* dependant : ties.dependants) {
    dependant->learn(*kept, 0);
  }
  if (!ties.dependants.empty()) {
    branch.floor = {std::max(branch.floor.energy, kept->corner.energy),
                    std::max(branch.floor.cycles, kept->corner.cycles)};
  }
  std::ranges::move(options, std::back_inserter(branch.options));
  if (ties.family == nullptr) return;
  if (branch.findings.size() == 1) ties.family->searched.push_back(&branch);
  for (Branch* fine : ties.family->members)
    teach(ties.family->kind->unfused, branch, {&kept, 1}, *fine);
}

void Branches::seed(Branch& branch, double room, const Aim& aim, const Searched& searched) {
  if (!branch.options.empty()) return;
  std::vector<Option> options = score_drafts(branch, room, options_, searched.found);
  if (branch.base == nullptr) branch.floor = least_corner(branch, options_);
  const Point corner = branch.base != nullptr ? branch.base->floor : branch.floor;
  if (aim.kind == Aim::Kind::kEdp) {
    branch.options = std::move(options);
  } else {
    record(branch, {room, aim, searched.proof, corner}, std::move(options));
  }
}

Count Branches::search(std::span<const Request> requests, const Aim& aim, const Aim& widest,
                       Crew& crew) {
  std::vector<BranchOutcome> outcomes(requests.size());
  crew.run(static_cast<int>(requests.size()), 0, [&](int id) {
    const auto [branch, room] = requests[id];
    const bool wide = ties_.contains(branch) && ties_.at(branch).wide;
    outcomes[id] = search_branch(*branch, room, wide ? widest : aim, options_, crew.stop());
    if (!wide) outcomes[id].finding.corner = branch->floor;
  });
  Count effort = 0;
  for (std::size_t id = 0; id < requests.size(); ++id) {
    effort += outcomes[id].effort;
    record(*requests[id].branch, std::move(outcomes[id].finding), std::move(outcomes[id].options));
  }
  return effort;
}

}  // namespace einloom::mapper

#include "mapper/sieve.hpp"

namespace einloom::mapper {
namespace {

constexpr Count kSiftedInANode = 16;
constexpr Count kNodesInAMeasure = 3;

}  // namespace

Sieve::Sieve(const Problem& problem, std::span<const BoundedPlacement> placements,
             PartialNest& nest, PlanOf plan_of)
    : problem_(problem), nest_(nest), plan_of_(std::move(plan_of)), piles_(kMaxDimensions + 2) {
  FlatMap<int> known;
  for (int id = 0; id < std::ssize(placements); ++id) {
    piles_.front().survivors.push_back({id, placements[id].bound});
    for (int tensor = 0; tensor < problem.tensor_count(); ++tensor) {
      std::uint64_t key = tensor + 1;
      for (int level = 0; level < problem.level_count(); ++level)
        key = 2 * key + (has(placements[id].placement.tensors[level], tensor) ? 1 : 0);
      const auto [chain, is_new] = known.at(key);
      if (is_new) chain = static_cast<int>(known.size()) - 1;
      chains_.push_back(chain);
    }
  }
  terms_.resize(known.size());
}

std::span<const Sieve::Survivor> Sieve::sift(const PartialSpread& spread, const Archive& archive) {
  while (piles_[top_].depth >= spread.depth) --top_;
  const std::vector<Survivor>& before = piles_[top_].survivors;
  if (archive.front().empty() || !problem_.options.pruning.bounds) return before;
  Pile& pile = piles_[++top_];
  pile.depth = spread.depth;
  pile.survivors.clear();
  ++round_;
  sifted_ += std::ssize(before);
  for (auto [placement, least] : before) {
    least.cycles = std::max(least.cycles, spread.cycles);
    if (!archive.wants(least)) continue;
    const Point own = bound(placement, spread);
    least = {std::max(least.energy, own.energy), std::max(least.cycles, own.cycles)};
    if (archive.wants(least)) pile.survivors.push_back({placement, least});
  }
  return pile.survivors;
}

Point Sieve::bound(int placement, const PartialSpread& spread) {
  Meters sum;
  const std::size_t tensors = problem_.layouts.size();
  for (const int chain : std::span(chains_).subspan(placement * tensors, tensors)) {
    if (terms_[chain].round != round_) measure(placement, spread);
    sum.add(terms_[chain].meters);
  }
  double cycles = 0;
  for (int meter = 1; meter < Meters::kCount; ++meter)
    cycles = std::max(cycles, sum.values[meter] * per_instance_.values[meter]);
  return {sum.energy(), problem_.whole_cycles(cycles)};
}

/// Further spokes only add to what enters a keep, but may spare the compute unit's reads.
void Sieve::measure(int placement, const PartialSpread& spread) {
  ++measured_;
  const Plan& plan = plan_of_(placement);
  const auto further = [&](IdSet fanouts, IdSet dimensions) {
    if (spread.undecided == 0) return 1.0;
    return std::min(spread.further,
                    most_instances(problem_, fanouts, dimensions & spread.undecided));
  };
  nest_.start(plan, spread.spokes);
  for (int tensor = 0; tensor < problem_.tensor_count(); ++tensor) {
    Term& term = terms_[chains_[placement * problem_.tensor_count() + tensor]];
    term = {tensor == problem_.output() ? plan.fixed : Meters(), round_};
    const IdSet sharing = plan.slots[tensor].views.back().sharing;
    term.meters.add(nest_.meters(tensor), 1 / further(sharing, ~problem_.layouts[tensor].plain));
    for (const int id : Ids(plan.in_memories)) {
      if (plan.slots[id].step.id == tensor) term.meters.add(nest_.meters(id));
    }
  }
  per_instance_ = nest_.per_instance();
  for (int meter = 1; meter < plan.meter_count; ++meter)
    per_instance_.values[meter] /= further(ids_below(plan.meter_levels[meter]), spread.undecided);
}

Count Sieve::take_effort() {
  const Count nodes = sifted_ / kSiftedInANode + std::exchange(measured_, 0) * kNodesInAMeasure;
  sifted_ %= kSiftedInANode;
  return nodes + 1;
}

}  // namespace einloom::mapper

#include <gtest/gtest.h>

#include <map>

#include "api/layers.hpp"
#include "api/load.hpp"
#include "formats/explain/derivation.hpp"
#include "formats/explain/least_traffic.hpp"
#include "model/model.hpp"
#include "random_designs.hpp"
#include "seeds.hpp"
#include "sim/simulator.hpp"
#include "sim/window.hpp"

namespace einloom::testing {
namespace {

using explain::Derivation;

template <typename Check>
void for_each_design(Count designs, const Check& check) {
  for_each_seed(designs, [&](Random& random) {
    std::vector<InputFile> files;
    if (random.chance(75)) {
      files = {make_input(random_native_design(random), "design.yaml")};
    } else {
      DirectiveFiles made = random_directive_design(random);
      files = {make_input(std::move(made.mapping), "mapping.m"),
               make_input(std::move(made.hardware), "hardware.m")};
    }
    SCOPED_TRACE(formatted("{}\n{}", files.front().text, files.size() > 1 ? files[1].text : ""));
    const Layer layer = load(files).layers.front();
    check(resolved(layer), random);
  });
}

Cost cost_of(const Design& design) {
  Counts counts;
  Model().count(design, counts);
  Cost cost;
  price(design, counts, cost);
  return cost;
}

std::vector<int> inner_keeps(const Design& design) {
  std::vector<int> keeps;
  for (int id = 0; id < std::ssize(design.keeps); ++id) {
    if (design.keeps[id].parent != kNone) keeps.push_back(id);
  }
  return keeps;
}

TEST(Explanation, FlowsAddUpToWhatTheSimulatorCounts) {
  Count forwards = 0;
  Count refills = 0;
  for_each_design(1000, [&](const Design& design, Random&) {
    const std::vector<Derivation> derivations = explain::derive(design);
    std::vector<KeepCounts> sums(design.keeps.size());
    for (const explain::Flow& flow : flows(design, derivations)) {
      sums[flow.from].reads += flow.reads;
      sums[flow.to].writes += flow.writes;
      forwards += flow.kind == explain::Flow::Kind::kForward ? 1 : 0;
      refills += flow.kind == explain::Flow::Kind::kRefill ? 1 : 0;
    }
    const Counts counts = simulate(design);
    for (int id = 0; id < design.first_compute_keep(); ++id) {
      sums[id].entries = derivations[id].entries;
      sums[id].tile = derivations[id].tile;
      EXPECT_EQ(sums[id], counts.keeps[id]) << "keep " << id;
    }
  });
  EXPECT_GT(forwards, 10 / kThinning);
  EXPECT_GT(refills, 100 / kThinning);
}

TEST(Explanation, EachLoopCausesWhatAWindowSeesAtItsSteps) {
  for_each_design(1000, [](const Design& design, Random&) {
    const std::vector<Derivation> derivations = explain::derive(design);
    for (const int id : inner_keeps(design)) {
      SCOPED_TRACE(formatted("keep {}", id));
      const Derivation& own = derivations[id];
      std::map<int, std::array<Count, 3>> seen;
      sim::Snapshot total;
      sim::Window window(design, {id}, std::vector<Count>(design.cuts.size()));
      while (window.advance()) {
        const sim::Snapshot& now = window.snapshots().front();
        auto& [steps, in_tiles, entries] = seen[window.advanced()];
        ++steps;
        in_tiles += std::ssize(now.holdings);
        entries += now.entries;
        total.entries += now.entries;
        total.shared += now.shared;
        total.forwarded += now.forwarded;
      }
      Count saved = 0;
      for (const explain::Saving& saving : own.savings) saved += saving.entries;
      EXPECT_EQ(total.entries, own.entries);
      EXPECT_EQ(total.shared, own.shared);
      EXPECT_EQ(total.shared, own.entries - saved);
      EXPECT_EQ(total.forwarded, own.forwarded);
      EXPECT_LE(own.in_tiles, own.steps * own.instances * own.tile);
      if (id >= design.first_compute_keep()) continue;
      std::map<int, std::array<Count, 3>> derived;
      for (const explain::Cause& cause : own.causes) {
        derived[cause.loop] = {cause.steps, cause.in_tiles, cause.entries};
      }
      EXPECT_EQ(derived, seen);
    }
  });
}

/// The machine with just the memory and the instances that the design needs, where bounds are
/// closest.
Architecture smallest_machine(const Design& design) {
  const Cost cost = cost_of(design);
  Architecture machine = *design.architecture;
  for (int id = 0; id < design.compute_level(); ++id) {
    if (auto* memory = std::get_if<Memory>(&machine.levels[id].kind)) {
      memory->capacity = cost.levels[id].needed;
    } else {
      std::get<Fanout>(machine.levels[id].kind).size = cost.levels[id].needed;
    }
  }
  return machine;
}

explain::LeastTraffic expect_true_bounds(Design design) {
  const Architecture machine = smallest_machine(design);
  design.architecture = &machine;
  const Cost cost = cost_of(design);
  explain::LeastTraffic least = explain::least_traffic(design, cost);
  for (int id = 0; id < design.first_compute_keep(); ++id) {
    const KeepCounts& counts = cost.tensors[id].counts;
    EXPECT_LE(least.keeps[id].accesses, counts.reads + counts.writes);
  }
  for (const explain::MemoryBound& memory : least.memories) {
    EXPECT_LE(memory.least, memory.moved);
  }
  return least;
}

TEST(Explanation, NoMappingMovesLessThanTheLeast) {
  Count reached = 0;
  for_each_design(3000, [&](const Design& design, Random&) {
    for (const explain::MemoryBound& memory : expect_true_bounds(design).memories) {
      reached += memory.least == memory.moved ? 1 : 0;
    }
  });
  EXPECT_GT(reached, 100 / kThinning);
}

/// A large layer that keeps a block of one tensor and streams the others past it, which is how the
/// bound by capacity is approached.
std::string blocked_design(Random& random) {
  const std::string einsum =
      random.pick<std::string>({"Z[m,n] += A[m,k,r] * B[k,r,n]", "Z[m,n] += A[k,m+r] * B[k,r,n]",
                                "Z[m,n] += A[k,2*m+r] * B[k,r,n]", "Z[m,n] += A[k+r,m] * B[k+r,n]",
                                "Z[m,n,r] += A[m,k,r] * B[k,n]", "Z[m,n] += A[m+n,k] * B[k,r]"});
  const auto width = [&] { return random.pick<Count>({8, 8, 8, 4, 32}); };
  std::string dimensions = random.pick<std::string>({"mnk", "mnk", "mkn", "knm"});
  const Count block = random.between(4, 60);
  const Count spread = random.pick<Count>({1, 1, 2, 3});
  std::string text = formatted("workload:\n  einsum: {}\n  sizes: {{r: {}", einsum,
                               random.pick<Count>({1, 1, 3, 7}));
  for (const char name : dimensions) text += formatted(", {}: {}", name, random.between(500, 5000));
  for (const char tensor : {'Z', 'A', 'B'}) {
    text += formatted("{}{}: {}", tensor == 'Z' ? "}\n  bits: {" : ", ", tensor, width());
  }
  return text + formatted(R"(}}
architecture:
  levels: [{{memory: L0}}, {{fanout: F, size: 9}}, {{memory: L1}}, {{compute: MAC}}]
mapping:
  nest:
    - {{keep: [Z, A, B], in: L0}}
    - {{for: {0}, tile: {3}}}
    - {{for: {1}, tile: {4}}}
    - {{for: {2}, tile: 1}}
    - {{parallel: {0}, tile: {5}, across: F}}
    - {{keep: [Z, A, B], in: L1}}
)",
                          dimensions[0], dimensions[1], dimensions[2], block * spread,
                          block * random.between(1, 4), block);
}

TEST(Explanation, TheBoundByCapacityHoldsAndIsNearlyReached) {
  Count by_capacity = 0;
  double closest = 2;
  for_each_seed(1500, [&](Random& random) {
    const std::vector files{make_input(blocked_design(random), "design.yaml")};
    SCOPED_TRACE(files.front().text);
    const Layer layer = load(files).layers.front();
    const explain::MemoryBound outer = expect_true_bounds(resolved(layer)).memories.front();
    if (!outer.room) return;
    ++by_capacity;
    closest = std::min(closest, outer.moved / outer.least);
  });
  EXPECT_GT(by_capacity, 300 / kThinning);
  EXPECT_LT(closest, 1.1);
}

TEST(Window, FromAnyPointShowsWhatOneFromTheStartDoes) {
  for_each_design(600, [](const Design& design, Random& random) {
    std::vector<Count> point;
    for (int id = 0; id < design.dimension_count(); ++id) {
      point.push_back(random.between(0, design.size(id) - 1));
    }
    const std::vector<Count> indices = sim::indices_of(design, point);
    sim::Window whole(design, inner_keeps(design), std::vector<Count>(indices.size()));
    const auto arrived = [&] {
      for (int loop = 0; loop < design.cut_count(); ++loop) {
        if (!design.cuts[loop].parallel() && whole.index(loop) != indices[loop]) return false;
      }
      return true;
    };
    do {
      ASSERT_TRUE(whole.advance());
    } while (!arrived());
    sim::Window late(design, inner_keeps(design), indices);
    ASSERT_TRUE(late.advance());

    Count output = 0;
    for (int id = 0; id < design.dimension_count(); ++id) {
      output += point[id] * sim::Values(design).stride(design.einsum().output(), id);
    }
    EXPECT_GT(std::ranges::count(late.snapshots().back().holdings, output, &sim::Holding::address),
              0);
    for (int step = 0; step < 5; ++step) {
      EXPECT_EQ(late.advanced(), whole.advanced());
      for (std::size_t i = 0; i < late.snapshots().size(); ++i) {
        EXPECT_EQ(late.snapshots()[i].holdings, whole.snapshots()[i].holdings);
      }
      const bool more = whole.advance();
      ASSERT_EQ(late.advance(), more);
      if (!more) break;
    }
  });
}

}  // namespace
}  // namespace einloom::testing

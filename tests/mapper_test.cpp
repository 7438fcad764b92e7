#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "api/map.hpp"
#include "every_nest.hpp"
#include "formats/native/writer.hpp"
#include "formats/native/yaml_writer.hpp"
#include "mapspace.hpp"
#include "random_problems.hpp"
#include "seeds.hpp"

namespace einloom::testing {
namespace {

constexpr double kRounding = 1e-9;

std::string text_of(const Mapping& mapping) { return native::mapping_json(mapping).dump(); }

constexpr std::array kRules{&Pruning::bounds, &Pruning::floors, &Pruning::learning,
                            &Pruning::orders, &Pruning::twins};

bool is_proven(const Result& result) { return result.search.value().optimal; }

/// Infinite if there is no mapping.
double value_of(const Result& result) {
  if (!is_proven(result)) return std::numeric_limits<double>::infinity();
  return objective_value(result.search.value().objective, result.total.energy,
                         static_cast<double>(result.total.cycles));
}

MapOptions random_options(Random& random) {
  return {.objective = random.pick<Objective>(
              {Objective::kEdp, Objective::kEdp, Objective::kEnergy, Objective::kCycles}),
          .by_level = random.chance(25),
          .exact_tiles = random.chance(15),
          .threads = 1,
          .polish = false};
}

void expect_nothing_better_in_the_mapspace(bool windows) {
  for_each_seed(120, [&](Random& random) {
    const std::string text =
        random_problem(random, {windows, from_environment("EINLOOM_LOOPS", 5)});
    const Network network = network_of(text);
    const MapOptions options = random_options(random);
    const Result result = map(network, options).result;
    double worst = value_of(result);
    for (bool Pruning::*rule : kRules) {
      MapOptions without = options;
      without.pruning.*rule = false;
      worst = std::max(worst, value_of(map(network, without).result));
    }
    const double limit = worst * (1 - kRounding);
    for_each_better_nest(
        network.layers.front(), *options.objective, limit, [&](const Design& design, double value) {
          if (!why_outside(design, options).empty()) return limit;
          const LayerResult& found = result.layers.front();
          ADD_FAILURE() << text << "by level " << options.by_level << ", exact "
                        << options.exact_tiles << ", objective "
                        << static_cast<int>(*options.objective) << "\nours "
                        << (found.mapping ? text_of(*found.mapping) : "none") << "\nbest "
                        << text_of(normal_mapping(design)) << "\nratio " << limit / value;
          return 0.0;
        });
  });
}

TEST(Mapper, NoPlainNestInTheMapspaceIsBetter) { expect_nothing_better_in_the_mapspace(false); }

TEST(Mapper, NoConvolutionInTheMapspaceIsBetter) { expect_nothing_better_in_the_mapspace(true); }

TEST(Mapper, NoNestAtAnyDepthIsBetter) {
  Count single = 0;
  Count several = 0;
  for_each_seed(30, [&](Random& random) {
    const std::string text =
        random_problem(random, {.windows = random.chance(30),
                                .most_loops = from_environment("EINLOOM_LOOPS", 4),
                                .staged = true});
    const Network network = network_of(text);
    const MapOptions options{
        .objective = random.pick<Objective>({Objective::kEdp, Objective::kCycles}), .threads = 1};
    const Result result = map(network, options).result;
    const LayerResult& found = result.layers.front();
    if (found.error) return;
    EXPECT_TRUE(is_proven(result)) << text;
    const double ours = objective_value(*options.objective, result.total.energy,
                                        static_cast<double>(result.total.cycles));
    for_each_better_nest(network.layers.front(), *options.objective, ours * (1 - kRounding),
                         [&](const Design& design, double value) {
                           ADD_FAILURE()
                               << text << found.search->mapspace << "\nours "
                               << text_of(*found.mapping) << "\nbest "
                               << text_of(normal_mapping(design)) << "\nratio " << ours / value;
                           return 0.0;
                         });
    for (const Node& node : found.mapping->nest) {
      const auto* keep = std::get_if<KeepNode>(&node.kind);
      if (keep != nullptr && keep->stages) ++(*keep->stages == 1 ? single : several);
    }
  });
  EXPECT_GT(single, 0);
  EXPECT_GT(several, 0);
}

/// Sizes at which the bounds have work to do, and the search without them still ends.
TEST(Mapper, EachPruningRuleKeepsTheAnswer) {
  for_each_seed(150, [](Random& random) {
    const ProblemKind kind{random.chance(50), 6,
                           random.between(1, from_environment("EINLOOM_SCALE", 3))};
    const std::string text = random_problem(random, kind);
    const Network network = network_of(text);
    const MapOptions options = random_options(random);
    const double value = value_of(map(network, options).result);
    for (bool Pruning::*rule : kRules) {
      if (rule == &Pruning::bounds && kind.scale > 1) continue;
      MapOptions without = options;
      without.pruning.*rule = false;
      // Without the rule the search scores more nests, and some have reuse beyond the mapspace.
      const Result result = map(network, without).result;
      if (value_of(result) >= value * (1 - kRounding)) continue;
      const Layer& layer = network.layers.front();
      Design design;
      resolve(layer.workload, *layer.architecture, *result.layers.front().mapping, design);
      EXPECT_NE(why_outside(design, options), "")
          << text << "by level " << options.by_level << "\nours "
          << text_of(*map(network, options).result.layers.front().mapping) << "\nbest "
          << text_of(*result.layers.front().mapping) << "\nratio " << value / value_of(result);
    }
  });
}

TEST(Mapper, TheFrontHasEachObjectivesBest) {
  for_each_seed(60, [](Random& random) {
    const std::string text = random_problem(random, {false, 6, 4});
    const Network network = network_of(text);
    const Result whole =
        map(network, {.front = true, .exact_tiles = true, .threads = 1, .polish = false}).result;
    if (!is_proven(whole)) return;
    for (const Objective objective : {Objective::kEdp, Objective::kEnergy, Objective::kCycles}) {
      double least = std::numeric_limits<double>::infinity();
      for (const TradeOff& each : whole.layers.front().search->front) {
        least = std::min(least,
                         objective_value(objective, each.energy, static_cast<double>(each.cycles)));
      }
      const MapOptions options{
          .objective = objective, .exact_tiles = true, .threads = 1, .polish = false};
      EXPECT_NEAR(value_of(map(network, options).result) / least, 1, kRounding) << text;
    }
  });
}

TEST(Mapper, ANetworksEdpIsTheLeastOfAllSumsOfItsLayersFronts) {
  int beats_each_layers_best = 0;
  for_each_seed(60, [&](Random& random) {
    const std::string text = random_problem(random, {false, 6, 4});
    Network network = network_of(text);
    for (int added = 0; added < 3; ++added) {
      Layer layer = network.layers.front();
      for (Dimension& dimension : layer.workload.dimensions)
        dimension.size = 2 * random.between(1, 12);
      network.layers.insert(network.layers.end(), random.between(1, 2), layer);
    }
    MapOptions options{.exact_tiles = true, .threads = 1, .polish = false};
    const Result result = map(network, options).result;
    if (!is_proven(result)) return;
    options.front = true;
    using Total = std::pair<double, double>;
    std::set<Total> totals{{0, 0}};
    Total greedy;
    for (const LayerResult& layer : map(network, options).result.layers) {
      std::set<Total> next;
      for (const auto& [energy, cycles] : totals) {
        for (const TradeOff& each : layer.search->front)
          next.emplace(energy + each.energy, cycles + static_cast<double>(each.cycles));
      }
      totals = std::move(next);
      const TradeOff& own = *std::ranges::min_element(
          layer.search->front, {},
          [](const TradeOff& each) { return each.energy * static_cast<double>(each.cycles); });
      greedy = {greedy.first + own.energy, greedy.second + static_cast<double>(own.cycles)};
    }
    double least = std::numeric_limits<double>::infinity();
    for (const auto& [energy, cycles] : totals) least = std::min(least, energy * cycles);
    EXPECT_NEAR(value_of(result) / least, 1, kRounding) << text;
    beats_each_layers_best += least < greedy.first * greedy.second * (1 - kRounding) ? 1 : 0;
  });
  EXPECT_TRUE(beats_each_layers_best > 0 || kThinning > 1);
}

/// Gives a search constraints that it reads off a known nest, and expects it to do at least as
/// well.
void expect_constraints_met(bool by_level, void (*constrain)(Random&, const Design&, Layer&)) {
  for_each_seed(300, [&](Random& random) {
    const std::string text = random_problem(random, {random.chance(50), 6, random.between(1, 3)});
    Network network = network_of(text);
    const Layer plain = network.layers.front();
    const MapOptions options{.by_level = by_level, .threads = 1, .polish = false};

    // The best nest at other prices is some nest of the mapspace.
    Architecture repriced = *plain.architecture;
    for (Level& level : repriced.levels) {
      if (auto* memory = std::get_if<Memory>(&level.kind)) {
        memory->read_energy = memory->write_energy = static_cast<double>(1 << random.between(0, 8));
      }
    }
    network.layers.front().architecture = std::make_shared<const Architecture>(repriced);
    const auto known = map(network, options).result.layers.front().mapping;
    if (!known) return;
    Scorer scorer;
    const Score score = scorer(plain.workload, *plain.architecture, *known);

    Layer& layer = network.layers.front() = plain;
    constrain(random, scorer.design(), layer);
    const Result result = map(network, options).result;
    const LayerResult& found = result.layers.front();
    SCOPED_TRACE(native::write_yaml(network));
    ASSERT_FALSE(found.error) << text << "ours none\nbest " << text_of(*known) << "\nratio "
                              << found.error->what();
    EXPECT_TRUE(result.notes.empty() || layer.mapping);
    const double ratio = value_of(result) / score.energy / static_cast<double>(score.cycles);
    EXPECT_TRUE(ratio < 1 + kRounding || !why_outside(scorer.design(), options).empty())
        << text << "ours " << text_of(*found.mapping) << "\nbest " << text_of(*known) << "\nratio "
        << ratio;
  });
}

Bounds bounds_around(Random& random, Count value) {
  return random.pick<Bounds>({{value, value}, {value, value}, {1, value}, {value, kMaxCount}});
}

TEST(Mapper, CompletesPartialNests) {
  expect_constraints_met(false, [](Random& random, const Design& design, Layer& layer) {
    Mapping partial = normal_mapping(design);
    for (Node& node : partial.nest) {
      auto* loop = std::get_if<LoopNode>(&node.kind);
      if (loop != nullptr && random.chance(40)) loop->open_tile = bounds_around(random, loop->tile);
    }
    const Count from = random.between(1, std::ssize(partial.nest));
    const Count to = random.between(from, std::ssize(partial.nest));
    partial.nest.erase(partial.nest.begin() + from, partial.nest.begin() + to);
    partial.gaps = {static_cast<int>(from)};
    layer.mapping = std::make_shared<const Mapping>(partial);
  });
}

TEST(Mapper, MeetsBoundsOnTilesAndCounts) {
  expect_constraints_met(false, [](Random& random, const Design& design, Layer& layer) {
    Architecture architecture = *layer.architecture;
    const int dimension = static_cast<int>(random.between(0, design.dimension_count() - 1));
    const Name name{layer.workload.dimensions[dimension].name};
    for (int id = 1; id < design.compute_level(); ++id) {
      Count count = 1;
      Bounds tiles{kMaxCount, 0};
      Count range = design.size(dimension);
      for (int depth = 0; depth <= design.cut_count(); ++depth) {
        for (const Keep& keep : design.keeps) {
          if (keep.level != id || keep.depth != depth ||
              !has(design.indexed_by[keep.tensor], dimension))
            continue;
          tiles = {std::min(tiles.least, range), std::max(tiles.most, range)};
        }
        if (depth == design.cut_count() || design.cuts[depth].dimension != dimension) continue;
        range = design.cuts[depth].tile;
        if (design.cuts[depth].fanout == id) count *= design.cuts[depth].count;
      }
      if (auto* fanout = std::get_if<Fanout>(&architecture.levels[id].kind)) {
        fanout->counts = {{name, bounds_around(random, count)}};
      } else if (tiles.most > 0) {
        std::get<Memory>(architecture.levels[id].kind).tiles = {{name, tiles}};
      }
    }
    layer.architecture = std::make_shared<const Architecture>(architecture);
  });
}

TEST(Mapper, MeetsLoopCountsAndOrders) {
  expect_constraints_met(true, [](Random& random, const Design& design, Layer& layer) {
    Architecture architecture = *layer.architecture;
    for (int id = 0; id < design.cut_count(); ++id) {
      const Cut& cut = design.cuts[id];
      if (cut.parallel()) continue;
      int owner = 0;
      for (const Keep& keep : design.keeps)
        owner = keep.depth <= id ? std::max(owner, keep.level) : owner;
      auto& memory = std::get<Memory>(architecture.levels[owner].kind);
      const Name name{layer.workload.dimensions[cut.dimension].name};
      if (std::ranges::count(memory.order.dimensions, name.text, &Name::text) > 0) return;
      memory.order.dimensions.push_back(name);
      if (random.chance(50)) memory.loops.push_back({name, bounds_around(random, cut.count)});
    }
    layer.architecture = std::make_shared<const Architecture>(architecture);
  });
}

}  // namespace
}  // namespace einloom::testing

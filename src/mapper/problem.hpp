#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "ir/network.hpp"
#include "mapper/draft.hpp"
#include "mapper/layout.hpp"
#include "mapper/options.hpp"
#include "mapper/setting.hpp"

namespace einloom::mapper {

inline constexpr int kMaxTensors = 8;

/// One level's constraints and widths, by ids.
struct Rules {
  IdSet must_keep = 0;  ///< Tensors, as is the next. First keeps are in neither.
  IdSet may_keep = 0;
  double room = 0;     ///< A memory's bits that first keeps and the next leave free.
  IdSet reserved = 0;  ///< Tensors whose tile here the partial nest fixes.
  std::array<int, kMaxTensors> bits = {};
  IdSet may_spread = 0;  ///< A fanout's dimensions.
  /// A memory's tiles, or a fanout's counts.
  std::array<Bounds, kMaxDimensions> extents = {};
  std::array<Bounds, kMaxDimensions> trips = {};
  /// A loop may not stand outside one of a higher rank. 0 is no rank.
  std::array<int, kMaxDimensions> rank = {};
  std::vector<int> depths;  ///< In ascending order.
  bool ordered = false;
  bool operator==(const Rules&) const = default;
};

/// A node of a partial nest, or one of its gaps.
struct Given {
  bool gap = false;
  Step step = {};
  Bounds tile = {1, 1};
  bool cuts = false;  ///< A loop must have several trips, unless its tile is the whole range.
  bool operator==(const Given&) const = default;
};

/// Throws Error for an Einsum or a machine that is too large for a search.
void check_limits(const Layer& layer);

/// One layer's search, with names resolved. It refers to the layer, which must outlive it.
struct Problem {
  /// Throws Error for a layer that cannot be searched. With a setting, the layer is one Einsum of a
  /// cascade, and all sizes and costs are those of one run of its branch.
  Problem(const Layer& layer, const MapOptions& options, const Setting* its_setting = nullptr);

  const Level& level(int id) const { return architecture.levels[id]; }
  int level_count() const { return static_cast<int>(architecture.levels.size()); }
  int tensor_count() const { return static_cast<int>(layouts.size()); }
  int output() const { return tensor_count() - 1; }
  /// A tensor's width in a memory.
  int bits(int tensor, int level) const { return rules[level].bits[tensor]; }
  /// The room in bits that one element of a keep's tile takes.
  double space(const Step& keep) const;
  /// A keep's depth: the user's, the chosen one, or else the fewest allowed. 0 streams.
  int stages(const Step& keep) const;
  /// The depths that a search chooses among for a keep, if there are several.
  std::span<const int> depths(const Step& keep) const;
  /// Whether the two searches are the same but for names.
  bool same_as(const Problem& other) const;
  /// In a layer with more operations, a random walk seldom finds more than single changes do.
  bool is_small() const { return operations <= 100'000; }
  bool has_pattern() const { return pattern.size() != 1 || !pattern.front().gap; }
  /// What the pattern from `cursor` on asks of the tile that stands below it.
  Bounds demanded(int cursor, int dimension) const;
  /// Rounds up to what all runs together can take.
  double whole_cycles(double cycles) const { return std::ceil(cycles * runs * (1 - 1e-13)) / runs; }
  void add_goals(int dimension, Bounds bounds);
  /// The storage of `mapping` is reused.
  void write(const Draft& draft, Mapping& mapping) const;

  const Workload& workload;
  const Architecture& architecture;
  MapOptions options;
  Shape sizes = {};
  IdSet dimensions = 0;  ///< Those longer than 1.
  double operations = 1;
  std::vector<Layout> layouts;
  std::vector<double> tensor_sizes;
  Shape widest_gaps = {};  ///< From this length on, every footprint is linear in a dimension.
  std::vector<Step> first_keeps;
  int top = 0;  ///< The innermost level with a first keep. No fanout outside it can be used.
  std::vector<Rules> rules;
  /// The lengths, other than its size, that constraints name for a dimension.
  std::array<std::vector<Count>, kMaxDimensions> goals;
  /// The partial nest below the first keeps, innermost first. Without one, a single gap.
  std::vector<Given> pattern;
  double cycles_per_step = 1;  ///< Of the compute unit, with all its lanes at work.
  bool timed = false;          ///< Whether a nest can take longer than if it all streamed.
  std::optional<int> resident;
  bool retain = true;
  bool contradictory = false;  ///< The constraints plainly allow no nest.
  bool bounds_tiles = false;   ///< Whether any memory does.
  std::optional<Setting> setting;
  Nest path;  ///< The setting's nodes. They take the place of the first keeps.
  double runs = 1;
  double fresh_outputs = 0;  ///< Those that have no partial sum when a run first meets them.
};

}  // namespace einloom::mapper

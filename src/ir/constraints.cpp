#include "ir/constraints.hpp"

#include <algorithm>

#include "ir/names.hpp"
#include "ir/nests.hpp"

namespace einloom {
namespace {

std::string describe(Bounds bounds) {
  if (bounds.least == bounds.most) return formatted("{}", bounds.least);
  if (bounds.most == kMaxCount) return formatted("at least {}", bounds.least);
  if (bounds.least == 1) return formatted("at most {}", bounds.most);
  return formatted("{} to {}", bounds.least, bounds.most);
}

class Checker {
 public:
  explicit Checker(const Design& design) : design_(design) {}

  std::vector<Error> run() && {
    for (int level = 0; level < design_.compute_level(); ++level) {
      if (const Memory* memory = design_.level(level).memory()) {
        check_held(level, memory->keep, true);
        check_held(level, memory->bypass, false);
        check_tiles(level, *memory);
        check_loops(level, *memory);
        check_order(level, memory->order);
      } else {
        check_spread(level, *design_.level(level).fanout());
        check_counts(level, *design_.level(level).fanout());
      }
    }
    return std::move(found_);
  }

 private:
  void depart(const Name& at, std::string_view key, int level, const std::string& how) {
    Error error(at.source, "the mapping departs from '{}' of '{}': {}", key,
                design_.level(level).name.text, how);
    found_.push_back(std::move(error));
  }

  const std::string& name_of(int dimension) const {
    return design_.workload->dimensions[dimension].name;
  }

  void check_held(int level, const std::vector<Name>& names, bool must_hold) {
    for (const Name& name : names) {
      const std::optional<int> tensor = find_tensor(design_.einsum(), name.text);
      const auto holds = [&](const Keep& keep) {
        return keep.level == level && keep.tensor == tensor;
      };
      if (!tensor || std::ranges::any_of(design_.keeps, holds) == must_hold) continue;
      depart(name, must_hold ? "keep" : "bypass", level,
             formatted("'{}' is {}kept there", name.text, must_hold ? "not " : ""));
    }
  }

  void check_tiles(int level, const Memory& memory) {
    for (const auto& [name, bounds] : memory.tiles) {
      const std::optional<int> dimension = find_dimension(*design_.workload, name.text);
      if (!dimension) continue;
      for (const Keep& keep : design_.keeps) {
        if (keep.level != level || !has(design_.indexed_by[keep.tensor], *dimension)) continue;
        const Count tile = longest_range(design_, *dimension, keep.depth);
        if (bounds.contains(tile)) continue;
        depart(name, "tiles", level,
               formatted("the tile of '{}' is {}, not {}", name.text, tile, describe(bounds)));
        break;
      }
    }
  }

  bool keeps_any(int level) const {
    return std::ranges::count(design_.keeps, level, &Keep::level) != 0;
  }

  /// The memory whose loop a `for` is: the innermost with a keep above it.
  int owner_of(int cut) const {
    if (design_.cuts[cut].parallel() || design_.cuts[cut].count == 1) return kNone;
    int owner = kNone;
    for (const Keep& keep : design_.keeps) {
      if (keep.depth <= cut) owner = std::max(owner, keep.level);
    }
    return owner;
  }

  /// The memories whose loops stand together with this one's, outermost first: the last that keeps
  /// something, and those after it that keep nothing.
  std::vector<int> companions(int level) const {
    std::vector<int> run;
    for (int id = 0; id < design_.compute_level(); ++id) {
      if (design_.level(id).memory() == nullptr) continue;
      if (keeps_any(id)) {
        if (id > level) break;
        run.clear();
      }
      run.push_back(id);
    }
    return run;
  }

  Bounds joint_trips(const std::vector<int>& levels, const Name& dimension) const {
    Bounds joint{1, 1};
    for (const int level : levels) {
      Bounds own;
      for (const DimensionBounds& entry : design_.level(level).memory()->loops) {
        if (entry.dimension.text == dimension.text) own = entry.bounds;
      }
      // The outer loop's last tile may be short, and then makes only one trip of the inner.
      joint.least = std::min(saturating_mul(joint.least - 1, own.least), kMaxCount - own.least) +
                    (joint.least == 1 ? own.least : 1);
      joint.most = saturating_mul(joint.most, own.most);
    }
    return joint;
  }

  void check_loops(int level, const Memory& memory) {
    for (const DimensionBounds& entry : memory.loops) {
      const Name& name = entry.dimension;
      const std::optional<int> dimension = find_dimension(*design_.workload, name.text);
      if (!dimension) continue;
      const std::vector<int> levels = companions(level);
      Count trips = 1;
      for (int id = 0; id < design_.cut_count(); ++id) {
        if (design_.cuts[id].dimension == *dimension && owner_of(id) == levels.front()) {
          trips = saturating_mul(trips, design_.cuts[id].count);
        }
      }
      const Bounds bounds = joint_trips(levels, name);
      if (bounds.contains(trips)) continue;
      depart(name, "loops", level,
             formatted("the trip count of '{}' is {}, not {}", name.text, trips, describe(bounds)));
    }
  }

  void check_order(int level, const LoopOrder& order) {
    // Beside a memory that keeps nothing, the nest does not show whose loop is whose.
    if (order.dimensions.empty() || companions(level).size() > 1) return;
    const auto place_of = [&](int dimension) -> std::optional<int> {
      const auto listed = std::ranges::find(order.dimensions, name_of(dimension), &Name::text);
      if (listed != order.dimensions.end()) return 2 * (listed - order.dimensions.begin()) + 1;
      return order.others ? std::optional(2 * *order.others) : std::nullopt;
    };
    int outer = kNone;
    for (int id = 0; id < design_.cut_count(); ++id) {
      const int dimension = design_.cuts[id].dimension;
      if (owner_of(id) != level || is_implicit(design_, id) || !place_of(dimension)) continue;
      if (outer != kNone && place_of(outer) > place_of(dimension)) {
        depart(order.dimensions.front(), "order", level,
               formatted("'{}' is outside '{}'", name_of(outer), name_of(dimension)));
        return;
      }
      outer = dimension;
    }
  }

  void check_spread(int level, const Fanout& fanout) {
    for (const Cut& cut : design_.cuts) {
      if (cut.fanout != level || cut.count == 1) continue;
      const std::string& spread = name_of(cut.dimension);
      if (fanout.dims && std::ranges::count(*fanout.dims, spread, &Name::text) == 0) {
        depart(design_.level(level).name, "dims", level, formatted("it spreads '{}'", spread));
      }
      const auto check = [&](const std::vector<Name>& names, bool must_index) {
        for (const Name& name : names) {
          const std::optional<int> tensor = find_tensor(design_.einsum(), name.text);
          if (!tensor || has(design_.indexed_by[*tensor], cut.dimension) == must_index) continue;
          depart(name, must_index ? "splits" : "shares", level,
                 formatted("it spreads '{}', which {} '{}'", spread,
                           must_index ? "does not index" : "indexes", name.text));
        }
      };
      check(fanout.shares, false);
      check(fanout.splits, true);
    }
  }

  Count instances(int level, IdSet dimensions) const {
    Count used = 1;
    for (const Cut& cut : design_.cuts) {
      if (cut.fanout == level && has(dimensions, cut.dimension)) used *= cut.count;
    }
    return used;
  }

  void check_counts(int level, const Fanout& fanout) {
    for (const auto& [name, bounds] : fanout.counts) {
      const std::optional<int> dimension = find_dimension(*design_.workload, name.text);
      if (!dimension) continue;
      const Count used = instances(level, only(*dimension));
      if (bounds.contains(used)) continue;
      depart(name, "counts", level,
             formatted("the count of '{}' is {}, not {}", name.text, used, describe(bounds)));
    }
    const Count used = instances(level, ids_below(kMaxIds));
    if (used < fanout.least_used) {
      depart(design_.level(level).name, "min_used", level,
             formatted("it uses {}, not at least {}", used, fanout.least_used));
    }
  }

  const Design& design_;
  std::vector<Error> found_;
};

}  // namespace

std::vector<Error> departures(const Design& design) { return Checker(design).run(); }

}  // namespace einloom

#include "formats/native/constraints.hpp"

#include <algorithm>
#include <set>

#include "formats/native/sections.hpp"
#include "formats/native/workload.hpp"
#include "formats/numbers.hpp"
#include "ir/names.hpp"
#include "ir/unknown_among.hpp"

namespace einloom::native {
namespace {

std::vector<Name> read_names(const yaml::Node& level, std::string_view key) {
  const yaml::Node* names = level.find(key);
  return names != nullptr ? names->names(formatted("'{}'", key)) : std::vector<Name>();
}

std::vector<DimensionBounds> read_dimension_bounds(const yaml::Node& level, std::string_view key) {
  std::vector<DimensionBounds> all;
  const yaml::Node* map = level.find(key);
  if (map == nullptr) return all;
  for (const auto& [name, value] : map->map(formatted("'{}'", key))) {
    all.push_back({name->name("a dimension"),
                   read_bounds(*value, formatted("'{}' in '{}'", name->text, key))});
  }
  return all;
}

LoopOrder read_order(const yaml::Node& level) {
  LoopOrder order;
  std::set<std::string> seen;
  for (const Name& name : read_names(level, "order")) {
    if (!seen.insert(name.text).second) {
      throw Error(name.source, "'order' has '{}' twice; remove one", name.text);
    }
    if (name.text == kEllipsis) {
      order.others = static_cast<int>(order.dimensions.size());
    } else {
      order.dimensions.push_back(name);
    }
  }
  return order;
}

/// Two lists that may not have a tensor in common, whether by its name or by its role.
void check_disjoint(const Network& network, const std::vector<Name>& first,
                    const std::vector<Name>& second, std::string_view keys) {
  for (const Layer& layer : network.layers) {
    for (const Einsum& einsum : layer.workload.einsums) {
      IdSet listed = 0;
      for (const Name& name : first) {
        const int id = find_tensor(einsum, name.text).value_or(kMaxIds);
        if (id < kMaxIds) listed |= only(id);
      }
      for (const Name& name : second) {
        const int id = find_tensor(einsum, name.text).value_or(kMaxIds);
        if (id >= kMaxIds || !has(listed, id)) continue;
        throw Error(name.source, "'{}' is in both {}; remove it from one", name.text, keys);
      }
    }
  }
}

class KnownNames {
 public:
  explicit KnownNames(const Network& network) {
    for (const Layer& layer : network.layers) {
      for (const Dimension& each : layer.workload.dimensions) dimensions_.insert(each.name);
      tensors_.merge(tensors_and_roles(layer.workload));
    }
  }

  void check_tensors(const std::vector<Name>& names) const {
    for (const Name& name : names) check(name, "tensor", tensors_);
  }
  void check_dimensions(const std::vector<Name>& names) const {
    for (const Name& name : names) check(name, "dimension", dimensions_);
  }
  void check(const Widths& widths) const {
    for (const auto& [name, bits] : widths.named) check(name, "tensor", tensors_);
  }
  void check(const std::vector<DimensionBounds>& all) const {
    for (const DimensionBounds& entry : all) check(entry.dimension, "dimension", dimensions_);
  }

 private:
  static void check(const Name& name, std::string_view kind,
                    const std::set<std::string_view>& known) {
    if (!known.contains(name.text)) throw unknown_among(kind, name, known);
  }

  std::set<std::string_view> tensors_;
  std::set<std::string_view> dimensions_;
};

}  // namespace

Bounds read_bounds(const yaml::Node& node, std::string_view what) {
  if (node.kind == yaml::Node::Kind::kList) {
    throw Error(node.source, "{} must be a number, or a range such as {{min: 2, max: 8}}", what);
  }
  if (node.kind == yaml::Node::Kind::kScalar) {
    const Count fixed = parse_count(node.name(what), what);
    return {fixed, fixed};
  }
  node.allow({"min", "max"}, what);
  Bounds bounds;
  read_optional(node, "min", bounds.least, parse_positive);
  read_optional(node, "max", bounds.most, parse_positive);
  if (bounds.least > bounds.most) {
    throw Error(node.source, "{} has 'min' {} above 'max' {}, so nothing meets it", what,
                bounds.least, bounds.most);
  }
  return bounds;
}

void read_constraints(const yaml::Node& level, Memory& memory) {
  memory.keep = read_names(level, "keep");
  memory.bypass = read_names(level, "bypass");
  memory.tiles = read_dimension_bounds(level, "tiles");
  memory.loops = read_dimension_bounds(level, "loops");
  memory.order = read_order(level);
}

void read_constraints(const yaml::Node& level, Fanout& fanout) {
  if (level.find("dims") != nullptr) fanout.dims = read_names(level, "dims");
  fanout.shares = read_names(level, "shares");
  fanout.splits = read_names(level, "splits");
  fanout.counts = read_dimension_bounds(level, "counts");
  read_optional(level, "min_used", fanout.least_used, parse_positive);
  if (fanout.least_used > fanout.size) {
    throw Error(level.find("min_used")->source, "'min_used' is {}, but the fanout's size is {}",
                fanout.least_used, fanout.size);
  }
  for (const auto& [name, bounds] : fanout.counts) {
    if (bounds.least <= fanout.size) continue;
    throw Error(name.source, "'counts' asks for {} instances for '{}', but the fanout's size is {}",
                bounds.least, name.text, fanout.size);
  }
}

void check_shared_names(const Network& network, const Architecture& architecture) {
  const KnownNames known(network);
  for (const Layer& layer : network.layers) known.check(layer.workload.bits);
  for (const Level& level : architecture.levels) {
    if (const Memory* memory = level.memory()) {
      known.check(memory->bits);
      known.check_tensors(memory->keep);
      known.check_tensors(memory->bypass);
      known.check(memory->tiles);
      known.check(memory->loops);
      known.check_dimensions(memory->order.dimensions);
      check_disjoint(network, memory->keep, memory->bypass, "'keep' and 'bypass'");
    } else if (const Fanout* fanout = level.fanout()) {
      known.check_tensors(fanout->shares);
      known.check_tensors(fanout->splits);
      if (fanout->dims) known.check_dimensions(*fanout->dims);
      known.check(fanout->counts);
      check_disjoint(network, fanout->shares, fanout->splits, "'shares' and 'splits'");
    }
  }
}

}  // namespace einloom::native

#pragma once

#include <vector>

#include "formats/timeloop/scopes.hpp"
#include "ir/count.hpp"

namespace einloom::timeloop {

/// A storage level or the compute unit, as the file gives it.
struct Component {
  Name name;
  std::string class_name;
  /// Null for a level that holds nothing and is there only to fan out.
  const Scope* attributes = nullptr;
  bool inherits = false;  ///< Whether it has the attributes of the containers above it too.
  Count mesh_x = 1;       ///< Its instances in the whole machine, along each axis.
  Count mesh_y = 1;

  /// The attribute under the first of `keys` that it has, and that key.
  std::optional<std::pair<Scoped, std::string_view>> attribute(Keywords keys) const;
};

/// The `constraints` of one node of the 0.4 form.
struct NodeConstraints {
  Name target;
  Scoped constraints;
};

/// Any of Timeloop's three forms of architecture, as a chain.
struct Hierarchy {
  std::vector<Component> storage;  ///< Outermost first.
  Component compute;
  std::vector<Component> networks;
  bool has_nodes = false;  ///< The 0.4 form, in which a spatial directive names what is replicated.
  std::vector<NodeConstraints> constraints;
  /// For each `!Parallel`, the names of the nodes in each of its branches.
  std::vector<std::vector<std::vector<Name>>> parallels;
  std::vector<Name> other_nodes;    ///< What directives may name, though it has no loops.
  std::vector<Component> left_out;  ///< Those of a class that Timeloop does not know.
  Source source;
};

Hierarchy read_hierarchy(const yaml::Node& architecture, Scopes& scopes, Notes& notes);

/// The level that the front end adds for the fanout of a node.
inline std::string fanout_level_of(const std::string& node) {
  return formatted("inter_{}_spatial", node);
}

inline bool is_fanout_level(std::string_view name) {
  return name.starts_with("inter_") && name.ends_with("_spatial");
}

}  // namespace einloom::timeloop

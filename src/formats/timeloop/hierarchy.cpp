#include "formats/timeloop/hierarchy.hpp"

#include <algorithm>
#include <set>

namespace einloom::timeloop {
namespace {

constexpr std::size_t kMaxNodes = 256;

enum class Role { kStorage, kCompute, kNetwork, kOther };

/// Timeloop looks for these words anywhere in the class, in this order.
Role role_of(std::string_view class_name) {
  const auto mentions = [&](Keywords words) {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return class_name.find(word) != std::string_view::npos;
    });
  };
  if (mentions({"DRAM", "SRAM", "regfile", "smartbuffer", "storage"})) return Role::kStorage;
  if (mentions({"mac", "compute"})) return Role::kCompute;
  if (mentions({"XY_NoC", "Legacy", "ReductionTree", "SimpleMulticast"})) return Role::kNetwork;
  return Role::kOther;
}

Count product(Count a, Count b, const Source& source) {
  const Count result = saturating_mul(a, b);
  if (result == kMaxCount) throw Error(source, "the number of instances overflows");
  return result;
}

class HierarchyReader {
 public:
  HierarchyReader(Scopes& scopes, Notes& notes) : scopes_(scopes), notes_(notes) {}

  Hierarchy run(const yaml::Node& architecture) && {
    architecture.map("'architecture'");
    hierarchy_.source = architecture.source;
    if (field(architecture, "nodes") != nullptr) {
      allow_fields(architecture, {"version", "nodes"}, "'architecture'");
      hierarchy_.has_nodes = true;
      container_ = scopes_.outermost();
      read_nodes(architecture, nullptr);
    } else if (field(architecture, {"storage", "arithmetic"}) != nullptr) {
      read_flat(architecture);
    } else if (field(architecture, {"subtree", "local"}) != nullptr) {
      read_tree(architecture, scopes_.outermost(), 1);
    } else {
      throw Error(architecture.source,
                  "beside Timeloop's files, 'architecture' needs 'nodes', 'subtree' or 'storage'");
    }
    if (hierarchy_.compute.attributes == nullptr) {
      throw Error(architecture.source,
                  "there is no compute unit; add a component with 'mac' or 'compute' in its class");
    }
    return std::move(hierarchy_);
  }

 private:
  void count_node(const yaml::Node& node) {
    if (++nodes_ > kMaxNodes) throw Error(node.source, "the limit is {} nodes", kMaxNodes);
  }

  static Name name_of(const yaml::Node& node) {
    const Name name = required_field(node, "name", "a component").name("'name'");
    if (name.text.starts_with('[')) throw Error(name.source, "a range needs a name before it");
    return {name.text.substr(0, name.text.find('[')), name.source};
  }

  /// How many copies a name such as `PE[0..15]` stands for.
  Count copies(const yaml::Node& node, const Scope* scope) {
    const yaml::Node* name = field(node, "name");
    if (name == nullptr) return 1;
    const std::string& text = name->text;
    const std::size_t open = text.find('[');
    const std::size_t dots = text.find("..", open);
    if (open == std::string::npos || text.substr(open) == "[0]") return 1;
    if (dots == std::string::npos || !text.ends_with(']')) {
      throw Error(name->source, "a range is written as in 'PE[0..15]'");
    }
    const auto end = [&](std::size_t begin, std::size_t stop, Count least) {
      const yaml::Node& bound = scopes_.keep({text.substr(begin, stop - begin), name->source});
      return scopes_.count({&bound, scope}, text, least);
    };
    const Count first = end(open + 1, dots, 0);
    return end(dots + 2, text.size() - 1, first) - first + 1;
  }

  /// Lays out the instances as the component's own attributes say.
  void set_mesh(Component& component, Count instances) {
    const auto given = [&](std::string_view key) -> Count {
      const auto found = component.attribute({key});
      return found ? scopes_.count(found->first, key) : 0;
    };
    if (const Count stated = given("instances")) instances = stated;
    Count x = given("meshX");
    Count y = given("meshY");
    if (instances == 0) {
      instances = product(std::max<Count>(x, 1), std::max<Count>(y, 1), component.name.source);
    }
    if (x == 0) x = y == 0 ? instances : instances / y;
    if (y == 0) y = instances / x;
    if (Bits{x} * y != instances) {
      throw Error(component.name.source,
                  "'{}' has {} instances, which its 'meshX' and 'meshY' do not lay out in a full "
                  "rectangle",
                  component.name.text, instances);
    }
    component.mesh_x = x;
    component.mesh_y = y;
  }

  void add(Component component, Role role) {
    if (role == Role::kNetwork) return hierarchy_.networks.push_back(std::move(component));
    const bool has_compute = hierarchy_.compute.attributes != nullptr;
    if (role == Role::kCompute && has_compute) {
      throw Error(component.name.source, "'{}' is a second compute unit, after '{}'; remove one",
                  component.name.text, hierarchy_.compute.name.text);
    }
    if (role == Role::kCompute) {
      hierarchy_.compute = std::move(component);
    } else if (has_compute && hierarchy_.has_nodes) {
      throw Error(component.name.source, "the compute unit must be the last node");
    } else {
      hierarchy_.storage.push_back(std::move(component));
    }
  }

  void read_flat(const yaml::Node& architecture) {
    allow_fields(architecture, {"version", "name", "arithmetic", "storage", "constraints"},
                 "'architecture'");
    const auto add_level = [&](const yaml::Node& node, const Name& name, Role role) {
      count_node(node);
      const yaml::Node* attributes = field(node, "attributes");
      Component component{name, "",
                          scopes_.open(attributes ? attributes : &node, scopes_.outermost())};
      set_mesh(component, 0);
      add(std::move(component), role);
    };
    const std::vector<const yaml::Node*>& levels =
        required_field(architecture, "storage", "'architecture'").list("'storage'");
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
      add_level(**level, name_of(**level), Role::kStorage);
    }
    const yaml::Node& unit = required_field(architecture, "arithmetic", "'architecture'");
    add_level(unit, field(unit, "name") != nullptr ? name_of(unit) : Name{"MAC", unit.source},
              Role::kCompute);
  }

  void read_tree(const yaml::Node& tree, const Scope* outer, Count instances) {
    count_node(tree);
    allow_fields(tree, {"version", "name", "attributes", "local", "subtree", "constraints"},
                 "a subtree");
    const Scope* scope = scopes_.open(field(tree, "attributes"), outer);
    instances = product(instances, copies(tree, scope), tree.source);
    for (const yaml::Node* node : items_of(tree, "local")) {
      count_node(*node);
      Component component = read_component(*node, scope);
      const Role role = role_of(component.class_name);
      if (role == Role::kOther) {
        notes_.push_back(located(
            component.name.source,
            formatted("'{}' is left out, as in Timeloop: its class '{}' is neither storage nor "
                      "compute",
                      component.name.text, component.class_name)));
        hierarchy_.left_out.push_back(std::move(component));
        continue;
      }
      if (role != Role::kNetwork) {
        set_mesh(component, product(instances, copies(*node, scope), node->source));
      }
      if (component.class_name == "dummy_storage" && is_fanout_level(component.name.text)) {
        component.attributes = nullptr;
      }
      add(std::move(component), role);
    }
    const std::vector<const yaml::Node*> subtrees = items_of(tree, "subtree");
    if (subtrees.size() > 1) {
      throw Error(subtrees[1]->source, "a 'subtree' has one node in Timeloop; this is a second");
    }
    if (subtrees.empty()) return;
    if (const yaml::Node* stray = field(*subtrees[0], "constraints")) {
      throw Error(stray->source, "these 'constraints' belong in 'architecture_constraints'");
    }
    read_tree(*subtrees[0], scope, instances);
  }

  Component read_component(const yaml::Node& node, const Scope* outer) {
    allow_fields(
        node,
        {"name", "class", "subclass", "attributes", "spatial", "constraints", "enabled",
         "sparse_optimizations", "required_actions", "area_scale", "energy_scale", "area_share"},
        "a component");
    if (const yaml::Node* stray = field(node, {"spatial", "constraints"});
        stray != nullptr && !hierarchy_.has_nodes) {
      throw Error(stray->source, "only a component under 'nodes' has 'spatial' or 'constraints'");
    }
    if (const yaml::Node* scale = field(node, "energy_scale");
        scale != nullptr && !is_one_of(scale->text, {"1", "1.0"})) {
      notes_.push_back(located(
          scale->source, "'energy_scale' is for Accelergy, so it counts only through the ERT"));
    }
    return {name_of(node), required_field(node, "class", "a component").scalar("'class'"),
            scopes_.open(field(node, "attributes"), outer), hierarchy_.has_nodes};
  }

  /// Within a branch of a `!Parallel`, `branch` gathers the nodes' names.
  void read_nodes(const yaml::Node& parent, std::vector<Name>* branch) {
    for (const yaml::Node* node : items_of(parent, "nodes")) read_node(*node, branch);
  }

  void read_node(const yaml::Node& node, std::vector<Name>* branch) {
    count_node(node);
    if (node.tag == "!Nothing" && is_empty(node)) return;
    node.map("a node");
    if (node.tag == "!Hierarchical" || node.tag == "!Parallel") {
      allow_fields(node, {"nodes"}, "a branch");
      if (node.tag == "!Hierarchical") return read_nodes(node, branch);
      std::vector<std::vector<Name>> branches;
      for (const yaml::Node* child : items_of(node, "nodes")) {
        std::vector<Name>& names = branches.emplace_back();
        read_node(*child, &names);
        if (branch != nullptr) branch->insert(branch->end(), names.begin(), names.end());
      }
      hierarchy_.parallels.push_back(std::move(branches));
    } else if (node.tag == "!Pipelined") {
      throw not_modelled(node.source, node.tag, "pipelined branches");
    } else if (is_one_of(node.tag, {"!Component", "!Container", "!Nothing"})) {
      read_leaf(node, branch);
    } else if (node.tag.empty()) {
      throw Error(node.source, "this node needs a tag, such as !Component or !Container");
    } else {
      constexpr std::string_view kTags[] = {"!Component", "!Container", "!Hierarchical",
                                            "!Parallel", "!Nothing"};
      throw unknown_name("tag", {node.tag, node.source}, kTags);
    }
  }

  void read_leaf(const yaml::Node& node, std::vector<Name>* branch) {
    Component leaf;
    if (node.tag == "!Component") {
      leaf = read_component(node, container_);
    } else {
      allow_fields(node,
                   {"name", "class", "attributes", "spatial", "constraints", "sparse_optimizations",
                    "networks", "enabled"},
                   "a container");
      const bool unnamed = node.tag == "!Nothing" && field(node, "name") == nullptr;
      leaf.name = unnamed ? Name{formatted("nothing {}", nodes_), node.source} : name_of(node);
      leaf.attributes = scopes_.open(field(node, "attributes"), container_);
    }
    if (!names_.insert(leaf.name.text).second) {
      throw Error(leaf.name.source, "two nodes are named '{}'", leaf.name.text);
    }
    scopes_.add_component(leaf.name.text, {&node, leaf.attributes});
    if (const yaml::Node* enabled = field(node, "enabled")) {
      if (scopes_.real({enabled, leaf.attributes}, "enabled") == 0) return;
    }
    if (const yaml::Node* sparse = field(node, "sparse_optimizations");
        sparse != nullptr && !is_empty(*sparse)) {
      throw not_modelled(sparse->source, "sparse_optimizations", "sparsity");
    }
    if (const yaml::Node* constraints = field(node, "constraints")) {
      hierarchy_.constraints.push_back({leaf.name, {constraints, leaf.attributes}});
    }
    if (branch != nullptr) branch->push_back(leaf.name);
    replicate(node, leaf);
    for (const yaml::Node* network : items_of(node, "networks")) {
      add(read_component(*network, leaf.attributes), Role::kNetwork);
    }
    if (node.tag == "!Container") container_ = leaf.attributes;
    const Role role = role_of(leaf.class_name);
    if (role != Role::kStorage) hierarchy_.other_nodes.push_back(leaf.name);
    if (role != Role::kOther) return add(std::move(leaf), role);
    if (node.tag == "!Component" && leaf.class_name != "nothing") {
      throw Error(node.source,
                  "class '{}' is neither storage nor compute; write 'class: storage' or 'class: "
                  "compute', and give it as the 'subclass'",
                  leaf.class_name);
    }
  }

  /// A node's `spatial` replicates it and all that follows.
  void replicate(const yaml::Node& node, Component& leaf) {
    if (const yaml::Node* spatial = field(node, "spatial")) {
      allow_fields(*spatial, {"meshX", "meshY"}, "'spatial'");
      const auto along = [&](std::string_view key) {
        const yaml::Node* size = field(*spatial, key);
        return size != nullptr ? scopes_.count({size, leaf.attributes}, key) : 1;
      };
      const Count x = along("meshX");
      const Count y = along("meshY");
      if (x > 1 || y > 1) add({leaf.name, "", nullptr, false, mesh_x_, mesh_y_}, Role::kStorage);
      mesh_x_ = product(mesh_x_, x, spatial->source);
      mesh_y_ = product(mesh_y_, y, spatial->source);
      product(mesh_x_, mesh_y_, spatial->source);
    }
    leaf.mesh_x = mesh_x_;
    leaf.mesh_y = mesh_y_;
  }

  Scopes& scopes_;
  Notes& notes_;
  Hierarchy hierarchy_;
  std::size_t nodes_ = 0;
  std::set<std::string> names_;
  const Scope* container_ = nullptr;
  Count mesh_x_ = 1;
  Count mesh_y_ = 1;
};

}  // namespace

std::optional<std::pair<Scoped, std::string_view>> Component::attribute(Keywords keys) const {
  // The outermost scope has the variables, which are not attributes.
  for (const Scope* scope = attributes; scope->outer != nullptr; scope = scope->outer) {
    for (const std::string_view key : keys) {
      const yaml::Node* value = scope->map != nullptr ? field(*scope->map, key) : nullptr;
      if (value != nullptr) return std::pair(Scoped{value, scope}, key);
    }
    if (!inherits) break;
  }
  return std::nullopt;
}

Hierarchy read_hierarchy(const yaml::Node& architecture, Scopes& scopes, Notes& notes) {
  return HierarchyReader(scopes, notes).run(architecture);
}

}  // namespace einloom::timeloop

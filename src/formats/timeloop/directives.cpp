#include "formats/timeloop/directives.hpp"

#include <algorithm>
#include <set>

#include "ir/names.hpp"

namespace einloom::timeloop {
namespace {

class DirectiveReader {
 public:
  DirectiveReader(const Context& context, Directives& directives, bool is_mapping)
      : context_(context),
        workload_(context.workload),
        directives_(directives),
        is_mapping_(is_mapping) {
    directives.tiers.resize(context.machine.tiers.size());
  }

  /// A list of directives, or a map that has one.
  void add_section(const yaml::Node& section) {
    if (section.kind != yaml::Node::Kind::kMap) return add_list(section);
    std::string chosen = "constraints";
    const yaml::Node* selector = field(section, chosen);
    if (selector != nullptr && selector->kind == yaml::Node::Kind::kScalar) {
      chosen = keyword(formatted("constraints_{}", selector->text));
      required_field(section, chosen, "this section");
    }
    for (const auto& [key, value] : section.entries) {
      if (is_empty(*value) || key->text == "version") continue;
      if (is_one_of(key->text, {"targets", chosen})) {
        add_list(*value);
      } else if (key->text == "template") {
        directives_.steering.push_back(key->name("a key"));
      } else if (!key->text.starts_with("constraints") || selector == nullptr) {
        constexpr std::string_view kKeys[] = {"targets", "constraints", "template", "version"};
        throw unknown_name("key", key->name("a key"), kKeys);
      }
    }
  }

  void add_node(const NodeConstraints& node) {
    for (const auto& [type, body] : node.constraints.node->map("'constraints'")) {
      if (!is_empty(*body)) add(node.target, type->name("a type"), {body, node.constraints.scope});
    }
  }

  /// Keeps the keeps of nodes that are no level, and tells of loops that were given to them.
  void finish() {
    for (const auto& [name, loose] : loose_) {
      directives_.kept_elsewhere[name] |= loose.keep.ids;
      for (const Loops* loops : {&loose.temporal, &loose.spatial}) {
        if (std::ranges::all_of(loops->factors,
                                [](const Factor& factor) { return factor.bounds.least == 1; })) {
          continue;
        }
        context_.notes.push_back(located(
            loops->source, formatted("these factors are not used, as in Timeloop's front end: '{}' "
                                     "has no {} loops",
                                     name, loops == &loose.spatial ? "spatial" : "temporal")));
      }
    }
  }

 private:
  const Einsum& einsum() const { return workload_.einsums.front(); }
  IdSet tensors() const { return ids_below(einsum().output() + 1); }

  void add_list(const yaml::Node& list) {
    const auto add_directive = [&](const yaml::Node& directive, const yaml::Node& owner) {
      owner.map("a directive");
      const yaml::Node* target = field(owner, {"target", "name"});
      if (target == nullptr) throw Error(owner.source, "a directive needs 'target'");
      const Name type = required_field(directive, "type", "a directive").name("'type'");
      add(target->name("'target'"), type, {&directive, context_.scopes.outermost()});
      if (const yaml::Node* more = field(directive, "attributes")) {
        add(target->name("'target'"), type, {more, context_.scopes.outermost()});
      }
    };
    for (const yaml::Node* item : list.list("a list of directives")) {
      if (field(*item, "constraints") == nullptr) add_directive(*item, *item);
      for (const yaml::Node* nested : items_of(*item, "constraints")) add_directive(*nested, *item);
    }
  }

  TierDirectives& directives_of(const Name& target, bool spatial) {
    const std::vector<Tier>& tiers = context_.machine.tiers;
    const bool has_nodes = context_.hierarchy.has_nodes;
    std::vector<std::string_view> known;
    for (std::size_t id = 0; id < tiers.size(); ++id) {
      const Tier& tier = tiers[id];
      const bool suits = !has_nodes || (spatial ? tier.fans_out() : tier.memory != kNone);
      // The oldest files number the levels from the innermost.
      if ((suits && tier.name.text == target.text) ||
          (!has_nodes && target.text == std::to_string(tiers.size() - 1 - id)) ||
          (has_nodes && tier.fans_out() && fanout_level_of(tier.name.text) == target.text)) {
        return directives_.tiers[id];
      }
      known.emplace_back(tier.name.text);
    }
    for (const Name& other : context_.hierarchy.other_nodes) {
      if (std::ranges::count(known, other.text) == 0) known.emplace_back(other.text);
    }
    if (std::ranges::count(known, target.text) != 0) return loose_[target.text];
    for (const Component& other : context_.hierarchy.left_out) {
      if (other.name.text != target.text) continue;
      throw Error(target.source,
                  "'{}' is no level, since its class is '{}'; a storage class has DRAM, SRAM, "
                  "regfile, smartbuffer or storage in it, in this case of letters",
                  target.text, other.class_name);
    }
    throw unknown_name("target", target, known);
  }

  void add(const Name& target, const Name& type, Scoped body) {
    const yaml::Node& node = *body.node;
    if (type.text == "temporal" || type.text == "spatial") {
      const bool spatial = type.text == "spatial";
      TierDirectives& tier = directives_of(target, spatial);
      add_loops(spatial ? tier.spatial : tier.temporal, body, spatial);
    } else if (is_one_of(type.text, {"bypass", "bypassing", "datatype", "dataspace"})) {
      add_bypass(directives_of(target, false), node);
    } else if (is_one_of(type.text, {"utilization", "parallelism"})) {
      allow_fields(node, {"target", "name", "type", "attributes", "min"}, "a directive");
      directives_of(target, false);
      if (const yaml::Node* least = field(node, "min")) {
        directives_.least_utilisation = context_.scopes.real({least, body.scope}, "min");
        directives_.utilisation_source = least->source;
      }
    } else if (is_one_of(type.text, {"max_overbooked_proportion"})) {
      const yaml::Node* share = field(node, "proportion");
      if (share != nullptr && context_.scopes.real({share, body.scope}, "proportion") > 0) {
        directives_.unmodelled.push_back(not_modelled(type.source, type.text, "sparsity"));
      }
    } else if (type.text == "skew") {
      throw not_modelled(type.source, type.text, "skewed schedules");
    } else {
      constexpr std::string_view kTypes[] = {"temporal", "spatial",   "bypass",
                                             "datatype", "dataspace", "utilization"};
      throw unknown_name("type of directive", type, kTypes);
    }
  }

  std::optional<TensorSet> tensors_at(const yaml::Node& node, Keywords keys) const {
    return timeloop::tensors_at(node, keys, einsum());
  }

  static void join(TensorSet& set, const std::optional<TensorSet>& more) {
    if (more && more->ids != 0) set = {set.ids | more->ids, more->source};
  }

  void refuse(const yaml::Node& node, std::string_view key, std::string_view subject) {
    const std::optional<TensorSet> set = tensors_at(node, {key});
    if (set && set->ids != 0) {
      directives_.unmodelled.push_back(not_modelled(set->source, key, subject));
    }
  }

  void add_bypass(TierDirectives& tier, const yaml::Node& node) {
    allow_fields(node,
                 {"target", "name", "type", "attributes", "keep", "bypass", "keep_only",
                  "bypass_only", "no_coalesce"},
                 "a directive");
    const auto add_side = [&](TensorSet& own, TensorSet& other, std::string_view key,
                              std::string_view only_key) {
      join(own, tensors_at(node, {key}));
      const std::optional<TensorSet> just = tensors_at(node, {only_key});
      join(own, just);
      if (just) join(other, TensorSet{tensors() & ~just->ids, just->source});
    };
    add_side(tier.keep, tier.bypass, "keep", "keep_only");
    add_side(tier.bypass, tier.keep, "bypass", "bypass_only");
    for (int id = 0; id <= einsum().output(); ++id) {
      if (!has(tier.keep.ids & tier.bypass.ids, id)) continue;
      throw Error(node.source, "'{}' is both kept and bypassed at this level; remove one",
                  einsum().tensors[id].name);
    }
    refuse(node, "no_coalesce", "a level that passes every access on");
  }

  void add_loops(Loops& loops, Scoped body, bool spatial) {
    const yaml::Node& node = *body.node;
    allow_fields(node,
                 {"target",
                  "name",
                  "type",
                  "attributes",
                  "factors",
                  "permutation",
                  "split",
                  "no_reuse",
                  "no_temporal_reuse",
                  "no_multicast_no_reduction",
                  "no_link_transfer",
                  "rmw_first_update",
                  "default_max_factor",
                  "default_min_factor",
                  "remainders",
                  "factors_only",
                  "no_iteration_over_dataspaces",
                  "must_iterate_over_dataspaces",
                  "maximize_dims",
                  "maximize_dims_capacity"},
                 "a directive");
    if (is_mapping_ && !context_.hierarchy.has_nodes && !mapped_.insert(&loops).second) {
      throw Error(node.source, "{}:{} gives these loops too; join the two directives",
                  *loops.source.file, loops.source.line);
    }
    loops.source = node.source;
    for (const std::string_view key : {"factors", "factors_only"}) {
      const yaml::Node* listed = field(node, key);
      if (listed == nullptr) continue;
      for (const Factor& factor : parse_factors(*listed, workload_)) add_factor(loops, factor);
    }
    add_shorthands(loops, body, workload_, context_.scopes);
    if (const yaml::Node* order = field(node, "permutation")) add_permutation(loops, *order);
    join(loops.no_reuse, tensors_at(node, {"no_reuse", spatial ? "no_multicast_no_reduction"
                                                               : "no_temporal_reuse"}));
    refuse(node, "rmw_first_update", "reading a sum before it is first written");
    if (const yaml::Node* remainders = field(node, "remainders")) {
      directives_.steering.push_back({"remainders", remainders->source});
    }
    const yaml::Node* misplaced =
        spatial ? field(node, "no_temporal_reuse")
                : field(node, {"split", "no_link_transfer", "no_multicast_no_reduction"});
    if (misplaced != nullptr) {
      context_.notes.push_back(located(
          misplaced->source, formatted("this is not used, as in Timeloop: the directive is {}",
                                       spatial ? "spatial" : "temporal")));
    }
    if (!spatial) return;
    if (const yaml::Node* split = field(node, "split")) {
      loops.split = context_.scopes.count({split, body.scope}, "split", 0);
    }
    if (const std::optional<TensorSet> links = tensors_at(node, {"no_link_transfer"})) {
      if (!loops.no_link_transfer) loops.no_link_transfer = links;
      join(*loops.no_link_transfer, links);
    }
  }

  void add_permutation(Loops& loops, const yaml::Node& node) {
    const Permutation order = parse_permutation(node, workload_);
    if (order.empty()) return;
    const Permutation& known = loops.permutation;
    if (!is_mapping_ && !known.empty() &&
        (known.inner != order.inner || known.outer != order.outer)) {
      throw Error(node.source, "{}:{} has another permutation for these loops; remove one",
                  *known.source.file, known.source.line);
    }
    loops.permutation = order;
  }

  void add_factor(Loops& loops, const Factor& factor) {
    const Dimension& dimension = workload_.dimensions[factor.dimension];
    if (is_mapping_ && !factor.fixed() && !context_.hierarchy.has_nodes) {
      throw Error(factor.source, "a mapping needs a fixed factor for '{}'; a bound is a constraint",
                  dimension.name);
    }
    if (!is_mapping_ && factor.fixed() && factor.bounds.least > dimension.size) {
      context_.notes.push_back(located(
          factor.source, formatted("{0}={1} is not used, as in Timeloop: the size of '{0}' is {2}",
                                   dimension.name, factor.bounds.least, dimension.size)));
      return;
    }
    loops.narrow(factor, workload_);
  }

  const Context& context_;
  const Workload& workload_;
  Directives& directives_;
  bool is_mapping_;
  std::set<const Loops*> mapped_;
  std::map<std::string, TierDirectives> loose_;  ///< For nodes that are no level.
};

}  // namespace

Directives read_constraints(const Sections& sections, const Context& context) {
  Directives directives;
  DirectiveReader reader(context, directives, false);
  for (const NodeConstraints& node : context.hierarchy.constraints) reader.add_node(node);
  if (const yaml::Node* own = field(*sections.architecture, "constraints")) {
    reader.add_section(*own);
  }
  for (const yaml::Node* section : sections.constraints) reader.add_section(*section);
  reader.finish();
  return directives;
}

void add_mappings(const Sections& sections, const Context& context, Directives& directives) {
  DirectiveReader reader(context, directives, true);
  for (const yaml::Node* section : sections.mappings) reader.add_section(*section);
  reader.finish();
}

}  // namespace einloom::timeloop

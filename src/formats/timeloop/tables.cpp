#include "formats/timeloop/tables.hpp"

#include <algorithm>

#include "formats/numbers.hpp"

namespace einloom::timeloop {
namespace {

/// `spad` of `system.PE[0..15].spad[0..1]`.
std::string component_of(const yaml::Node& name) {
  std::string path = name.scalar("'name'");
  if (path.ends_with(']')) path = path.substr(0, path.rfind('['));
  return path.substr(path.rfind('.') + 1);
}

void add_action(Actions& actions, const yaml::Node& name, const yaml::Node& entry) {
  const double energy =
      parse_real(required_field(entry, "energy", "an action").name("'energy'"), "'energy'");
  double& known = actions.energies[name.scalar("an action's name")];
  known = std::max(known, energy);
}

std::map<std::string, Actions> read_energy_table(const yaml::Node& table) {
  allow_fields(table, {"version", "tables"}, "'ERT'");
  std::map<std::string, Actions> energies;
  const yaml::Node& tables = required_field(table, "tables", "'ERT'");
  if (tables.kind == yaml::Node::Kind::kMap) {  // Version 0.2.
    for (const auto& [name, listed] : tables.entries) {
      Actions& actions = energies[component_of(*name)] = {name->source, {}};
      for (const auto& [action, entries] : listed->map("a table")) {
        if (entries->kind != yaml::Node::Kind::kList) add_action(actions, *action, *entries);
        for (const yaml::Node* entry : entries->items) add_action(actions, *action, *entry);
      }
    }
    return energies;
  }
  for (const yaml::Node* one : tables.list("'tables'")) {
    const yaml::Node& name = required_field(*one, "name", "a table");
    Actions& actions = energies[component_of(name)] = {name.source, {}};
    for (const yaml::Node* entry : items_of(*one, "actions")) {
      add_action(actions, required_field(*entry, "name", "an action"), *entry);
    }
  }
  return energies;
}

std::map<std::string, double> read_area_table(const yaml::Node& table) {
  allow_fields(table, {"version", "tables"}, "'ART'");
  std::map<std::string, double> areas;
  for (const yaml::Node* one : items_of(table, "tables")) {
    areas[component_of(required_field(*one, "name", "a table"))] =
        parse_real(required_field(*one, "area", "a table").name("'area'"), "'area'");
  }
  return areas;
}

}  // namespace

std::optional<double> Actions::energy(Keywords names) const {
  for (const std::string_view name : names) {
    if (const auto found = energies.find(name); found != energies.end()) return found->second;
  }
  return std::nullopt;
}

bool Actions::any_priced() const {
  return std::ranges::any_of(energies, [](const auto& action) {
    return action.second > 0 && !is_one_of(action.first, {"leak", "idle"});
  });
}

Tables read_tables(const Sections& sections) {
  Tables tables;
  if (sections.energies != nullptr) {
    tables.energies = read_energy_table(*sections.energies);
    tables.ert = sections.energies->source;
  }
  if (sections.areas != nullptr) {
    tables.areas = read_area_table(*sections.areas);
    tables.art = sections.areas->source;
  }
  return tables;
}

}  // namespace einloom::timeloop

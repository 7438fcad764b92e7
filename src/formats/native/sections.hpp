#pragma once

#include "formats/native/yaml.hpp"
#include "ir/architecture.hpp"
#include "ir/mapping.hpp"

namespace einloom::native {

/// In a nest or an order: whatever a search puts there.
inline constexpr std::string_view kEllipsis = "...";

/// A memory or a fanout.
Level read_level(const yaml::Node& node);
Architecture read_architecture(const yaml::Node& node);
Node read_node(const yaml::Node& node);
Mapping read_mapping(const yaml::Node& node);

/// Sets `target` from the value of `key` through `parse`, if the map has that key.
template <typename T, typename Parse>
void read_optional(const yaml::Node& map, std::string_view key, T& target, const Parse& parse) {
  const yaml::Node* value = map.find(key);
  if (value == nullptr) return;
  const std::string what = formatted("'{}'", key);
  target = parse(value->name(what), what);
}

/// The first of `kinds` that the map has as a key. With none, the likeliest slip is the error.
std::string_view kind_of(const yaml::Node& map, std::initializer_list<std::string_view> kinds,
                         std::string_view what);

Count parse_positive(const Name& value, std::string_view what);
Count parse_spare(const Name& value, std::string_view what);
double parse_clock(const Name& value, std::string_view what);
int parse_stages(const Name& value, std::string_view what);

}  // namespace einloom::native

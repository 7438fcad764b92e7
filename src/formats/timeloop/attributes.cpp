#include "formats/timeloop/attributes.hpp"

#include "formats/numbers.hpp"

namespace einloom::timeloop {
namespace {

constexpr Count kMaxWordBits = 4096;

/// Those that matter only to sparsity, power gating, networks and Timeloop's or Accelergy's own
/// estimates.
bool is_inert(std::string_view key) {
  for (const std::string_view part : {"metadata_", "network_", "_supported", "ports", "banks"}) {
    if (keyword(key).find(part) != std::string::npos) return true;
  }
  return is_one_of(key, {"name", "technology", "type", "version", "area", "cluster_area",
                         "tile_width", "allow_overbooking", "concordant_compressed_tile_traversal",
                         "has_power_gating", "power_gated_at", "global_cycle_seconds"});
}

bool is_only_for_storage(std::string_view key) {
  return is_one_of(key, {"bandwidth", "shared_bandwidth", "read_bandwidth", "write_bandwidth",
                         "vector_access_energy"});
}

/// Those that are read here, unless another takes precedence.
bool is_known(std::string_view key) {
  // clang-format off
  return is_only_for_storage(key) || is_one_of(key, {
      "instances", "meshX", "meshY", "word_bits", "word_width", "datawidth", "block_size",
      "n_words", "cluster_size", "width", "memory_width", "data_storage_width", "entries", "depth",
      "memory_depth", "data_storage_depth", "sizeKB", "multiple_buffering", "min_utilization",
      "energy", "addr_gen_energy", "energy_per_hop", "energy_per_ingress", "router_energy",
      "wire_energy", "adder_energy", "per_dataspace_bandwidth_consumption_scale",
      "multiplier_width", "adder_width"});
  // clang-format on
}

}  // namespace

std::optional<double> Attributes::real(Keywords keys) const {
  const auto found = component_.attribute(keys);
  return found ? std::optional(scopes_.real(found->first, found->second)) : std::nullopt;
}

std::optional<Count> Attributes::count(Keywords keys, Count least) const {
  const auto found = component_.attribute(keys);
  return found ? std::optional(scopes_.count(found->first, found->second, least)) : std::nullopt;
}

int Attributes::word_bits() const {
  const Count bits = count({"word_bits", "word_width", "datawidth"}).value_or(WordLayout().bits);
  if (bits > kMaxWordBits) {
    throw Error(component_.name.source, "the words of '{}' have {} bits; the limit is {}",
                component_.name.text, bits, kMaxWordBits);
  }
  return static_cast<int>(bits);
}

bool Attributes::is_dram() const {
  const auto technology = component_.attribute({"technology"});
  return component_.class_name.find("DRAM") != std::string::npos ||
         (technology && technology->first.node->text == "DRAM");
}

WordLayout Attributes::layout() const {
  const std::optional<Count> block = count({"block_size", "n_words"});
  const std::optional<Count> cluster = count({"cluster_size"});
  WordLayout layout{word_bits(), block.value_or(1), cluster.value_or(1)};
  const std::optional<Count> width = count({"width", "memory_width", "data_storage_width"});
  if (!width) return layout;
  if (!block) {
    layout.block = *width / layout.cluster / layout.bits;
  } else if (!cluster) {
    layout.cluster = *width / *block / layout.bits;
  }
  if (saturating_mul(saturating_mul(layout.block, layout.cluster), layout.bits) != *width) {
    throw Error(component_.name.source,
                "'{}' is {} bits wide, which is not its {}-bit word times its 'block_size' times "
                "its 'cluster_size'",
                component_.name.text, *width, layout.bits);
  }
  return layout;
}

std::optional<Count> Attributes::size(const WordLayout& layout) const {
  if (const std::optional<Count> entries = count({"entries"}, 0)) return entries;
  if (const std::optional<Count> depth =
          count({"depth", "memory_depth", "data_storage_depth"}, 0)) {
    return saturating_mul(*depth, layout.block);
  }
  if (const std::optional<Count> kibibytes = count({"sizeKB"}, 0)) {
    return saturating_mul(*kibibytes, 8192) / layout.bits;
  }
  return std::nullopt;
}

Bandwidth Attributes::bandwidth(int word_bits) const {
  const auto rate = [&](std::string_view key, double share = 1) -> std::optional<Rate> {
    const auto found = component_.attribute({key});
    if (!found) return std::nullopt;
    const double bytes = scopes_.real(found->first, key) * share * word_bits / 8;
    // The decimal that the user meant, and not its nearest double.
    return parse_rate({formatted("{:.15g}", bytes), found->first.node->source},
                      formatted("'{}'", key));
  };
  Bandwidth limits{rate("shared_bandwidth"), rate("read_bandwidth"), rate("write_bandwidth")};
  if (!limits.read) limits.read = rate("bandwidth", 0.5);
  if (!limits.write) limits.write = rate("bandwidth", 0.5);
  return limits;
}

void Attributes::check_modelled() const {
  for (const std::string_view key : {"addr_gen_energy", "energy_per_hop", "energy_per_ingress",
                                     "router_energy", "wire_energy", "adder_energy"}) {
    const auto found = component_.attribute({key});
    if (!found || scopes_.real(found->first, key) == 0) continue;
    throw not_modelled(found->first.node->source, key,
                       "the energy of addresses, wires, routers or adders");
  }
  const auto scales = component_.attribute({"per_dataspace_bandwidth_consumption_scale"});
  if (!scales) return;
  for (const auto& [tensor, scale] : scales->first.node->map(scales->second)) {
    if (scopes_.real({scale, scales->first.scope}, tensor->text) == 1) continue;
    throw not_modelled(scale->source, scales->second, "bandwidths that differ by tensor");
  }
}

void Attributes::note_overruled(const WordLayout& layout, std::optional<Count> size,
                                Notes& notes) const {
  const auto compare = [&](Keywords keys, Count used) {
    for (const std::string_view key : keys) {
      const auto found = component_.attribute({key});
      if (!found || found->first.scope != component_.attributes || scopes_.was_read(found->first))
        continue;
      const yaml::Node& value = *found->first.node;
      const bool is_number = value.text.find_first_not_of("0123456789") == std::string::npos;
      if (!is_number || value.text == std::to_string(used)) continue;
      notes.push_back(
          located(value.source, formatted("this '{}' is not used: as in Timeloop, another "
                                          "attribute of '{}' takes precedence, and makes it {}",
                                          key, component_.name.text, used)));
    }
  };
  compare({"word_width", "datawidth"}, layout.bits);
  compare({"n_words"}, layout.block);
  compare({"memory_width", "data_storage_width"},
          saturating_mul(saturating_mul(layout.block, layout.cluster), layout.bits));
  if (!size) return;
  compare({"depth", "memory_depth", "data_storage_depth"}, *size / layout.block);
  compare({"sizeKB"}, saturating_mul(*size, layout.bits) / 8192);
}

void Attributes::list_unused(bool is_storage, std::vector<Name>& unused) const {
  for (const Scope* scope = component_.attributes; scope->outer != nullptr; scope = scope->outer) {
    if (scope->map == nullptr) continue;
    const bool own = scope == component_.attributes;
    for (const auto& [key, value] : scope->map->entries) {
      const std::string& name = key->text;
      if (is_inert(name) || scopes_.was_read({value, scope})) continue;
      const bool misplaced =
          own ? (is_storage ? name == "energy" : is_only_for_storage(name)) : !component_.inherits;
      if (misplaced || !is_known(name)) unused.push_back(key->name("a key"));
    }
  }
}

}  // namespace einloom::timeloop

#include "formats/maestro/hardware.hpp"

#include <algorithm>
#include <array>

#include "formats/maestro/lexer.hpp"
#include "formats/numbers.hpp"

namespace einloom::maestro {
namespace {

using Setter = void (*)(Hardware&, const Name& value, std::string_view key);

template <Count Hardware::*kField, Count kLeast = 1>
void set_count(Hardware& hardware, const Name& value, std::string_view key) {
  hardware.*kField = parse_count(value, key, kLeast);
}

template <std::optional<Count> Hardware::*kField>
void set_limit(Hardware& hardware, const Name& value, std::string_view key) {
  const Count limit = parse_count(value, key);
  hardware.*kField = limit == kUnlimited ? std::nullopt : std::optional(limit);
}

/// An element takes one byte, so a buffer's size may have a unit.
template <std::optional<Count> Hardware::*kField>
void set_size(Hardware& hardware, const Name& value, std::string_view key) {
  set_limit<kField>(hardware, {std::to_string(parse_bytes(value, key)), value.source}, key);
}

template <double Constants::*kField>
void set_constant(Hardware& hardware, const Name& value, std::string_view key) {
  hardware.constants.*kField = parse_real(value, key);
}

struct Key {
  std::string_view name;
  Setter set;
  std::string_view older_name = {};
};

constexpr auto kKeys = std::to_array<Key>({
    {"num_pes", set_count<&Hardware::pes>, "NumPEs"},
    {"num_simd_lanes", set_count<&Hardware::lanes>},
    {"l1_size_cstr", set_size<&Hardware::l1_size>, "L1Size"},
    {"l2_size_cstr", set_size<&Hardware::l2_size>, "L2Size"},
    {"noc_bw_cstr", set_limit<&Hardware::noc_bandwidth>, "NoC_BW"},
    {"offchip_bw_cstr", set_limit<&Hardware::offchip_bandwidth>, "OffChip_BW"},
    {"NoC_NumHops", set_count<&Hardware::noc_latency, 0>},
    {"mac_energy", set_constant<&Constants::mac_energy>},
    {"l1_energy", set_constant<&Constants::l1_energy>},
    {"l2_energy", set_constant<&Constants::l2_energy>},
    {"dram_energy", set_constant<&Constants::dram_energy>},
    {"noc_energy", set_constant<&Constants::noc_energy>},
    {"mac_area", set_constant<&Constants::mac_area>},
    {"sram_area", set_constant<&Constants::sram_area>},
    {"bus_area", set_constant<&Constants::bus_area>},
    {"arbiter_area", set_constant<&Constants::arbiter_area>},
    {"mac_power", set_constant<&Constants::mac_power>},
    {"sram_power", set_constant<&Constants::sram_power>},
    {"bus_power", set_constant<&Constants::bus_power>},
    {"arbiter_power", set_constant<&Constants::arbiter_power>},
});

constexpr auto kKeyNames = [] {
  std::array<std::string_view, kKeys.size()> names;
  std::ranges::transform(kKeys, names.begin(), &Key::name);
  return names;
}();

/// MAESTRO takes a hyphen for space, so its files may start with YAML's `---`.
void skip_to_key(Lexer& in) {
  do {
    in.skip_separators();
  } while (in.take("-"));
}

const Key* find_key(std::string_view name) {
  const auto* found = std::ranges::find_if(kKeys, [&](const Key& key) {
    return !name.empty() && (key.name == name || key.older_name == name);
  });
  return found == kKeys.end() ? nullptr : found;
}

const Key& known_key(const Name& name) {
  const Key* found = find_key(name.text);
  if (found == nullptr) throw unknown_name("hardware key", name, kKeyNames);
  return *found;
}

std::optional<Rate> per_cycle(std::optional<Count> elements) {
  return elements ? std::optional(Rate{*elements}) : std::nullopt;
}

}  // namespace

std::span<const std::string_view> hardware_keys() { return kKeyNames; }

void set_hardware_key(Hardware& hardware, const Name& key, const Name& value) {
  known_key(key).set(hardware, value, key.text);
}

std::vector<std::string> read_hardware(const InputFile& file, Hardware& hardware) {
  std::vector<std::string> given;
  hardware.source = file.source;
  Lexer in(file);
  for (skip_to_key(in); !in.peek().empty(); skip_to_key(in)) {
    const Name key = in.keyword("a hardware key");
    const Key& known = known_key(key);
    if (std::ranges::count(given, known.name) != 0) {
      throw Error(key.source, "repeated key '{}'", key.text);
    }
    given.emplace_back(known.name);
    in.skip_separators();
    known.set(hardware, in.number(), key.text);
  }
  if (given.empty()) throw in.expected("a hardware key, such as 'num_pes: 256'");
  return given;
}

bool starts_like_hardware(const InputFile& file) {
  Lexer in(file);
  skip_to_key(in);
  return find_key(in.peek()) != nullptr;
}

Architecture architecture_of(const Hardware& hardware, std::span<const Count> units) {
  const Constants& constants = hardware.constants;
  const double mac = constants.mac_energy * 1000;
  Architecture architecture;
  architecture.levels.reserve(units.size() + 3);
  const auto add_memory = [&](const char* name, std::optional<Count> size, double energy) {
    Memory memory;
    memory.capacity = size;
    memory.read_energy = memory.write_energy = energy * mac;
    architecture.levels.push_back({{name, hardware.source}, std::move(memory)});
  };
  add_memory("DRAM", std::nullopt, constants.dram_energy);
  architecture.levels.back().bandwidth.shared = per_cycle(hardware.offchip_bandwidth);
  add_memory("L2", hardware.l2_size, constants.l2_energy);

  Count reached = 1;
  for (std::size_t depth = 0; depth < units.size(); ++depth) {
    Fanout fanout;
    fanout.size = units[depth];
    fanout.multicast = hardware.multicast;
    reached *= fanout.size;
    if (depth + 1 == units.size()) fanout.energy = constants.noc_energy * mac;
    Level& level = architecture.levels.emplace_back(Level{{}, std::move(fanout)});
    level.name.text = depth == 0 ? "NoC" : "cluster" + std::to_string(depth);
    if (depth > 0) continue;
    // Every level has this bandwidth, but the inner ones carry a part of what the top one does.
    level.bandwidth.read = level.bandwidth.write = per_cycle(hardware.noc_bandwidth);
    level.latency = static_cast<double>(hardware.noc_latency);
  }
  add_memory("L1", hardware.l1_size, constants.l1_energy);
  architecture.compute = {{"MAC"}, mac, hardware.lanes, hardware.pes - reached};
  return architecture;
}

}  // namespace einloom::maestro

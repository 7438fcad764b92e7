#include "sweep/knobs.hpp"

#include <algorithm>
#include <array>

#include "formats/native/gpu.hpp"
#include "formats/native/sections.hpp"
#include "formats/native/workload.hpp"
#include "formats/numbers.hpp"
#include "formats/text.hpp"
#include "ir/estimate.hpp"
#include "sweep/values.hpp"

namespace einloom::sweep {
namespace {

using native::parse_positive;
using native::parse_spare;

struct Value {
  Name name;
  std::string_view what;

  bool left_out() const { return name.text == kLeftOut; }
  template <typename Parse>
  auto as(const Parse& parse) const {
    return parse(name, what);
  }
  template <typename Parse>
  auto if_any(const Parse& parse) const {
    return left_out() ? std::nullopt : std::optional(as(parse));
  }
  std::vector<Name> names() const {
    std::vector<Name> all;
    if (left_out()) return all;
    for (std::string& each : split(name.text, '+')) all.push_back({std::move(each)});
    return all;
  }
};

/// Timeloop's reader marks an estimate from a capacity only by its area.
bool follows_capacity(const Memory& memory) {
  return !memory.has_energy || (memory.estimate && memory.estimate->area > 0);
}

void set_energies(Memory& memory, std::optional<double> energy) {
  memory.has_energy = energy.has_value();
  memory.read_energy = memory.write_energy = energy.value_or(0);
  memory.estimate.reset();
  if (!energy) estimate_from_capacity(memory);
}

void set_capacity(Memory& memory, const Value& value) {
  memory.capacity = value.if_any(parse_bytes);
  if (follows_capacity(memory)) set_energies(memory, std::nullopt);
}

template <double Memory::*kField>
void set_one_energy(Memory& memory, const Value& value) {
  if (follows_capacity(memory)) set_energies(memory, 0);
  memory.*kField = value.as(parse_real);
}

void set_bits(Memory& memory, const Value& value) {
  memory.bits = {};
  if (value.left_out()) return;
  yaml::Node node;
  node.text = value.name.text;
  memory.bits = native::read_widths(node);
}

void set_stages(Memory& memory, const Value& value) {
  memory.stages.clear();
  for (const Name& depth : value.names()) {
    memory.stages.push_back(native::parse_stages(depth, value.what));
  }
}

void set_dims(Fanout& fanout, const Value& value) {
  fanout.dims = value.left_out() ? std::nullopt : std::optional(value.names());
}

template <typename Part>
struct Key {
  std::string_view name;
  Reach reach;
  void (*set)(Part&, const Value&);
};

template <auto kField, auto kParse>
constexpr auto kSet = [](auto& part, const Value& value) { part.*kField = value.as(kParse); };
template <auto kField, auto kParse>
constexpr auto kSetIfAny =
    [](auto& part, const Value& value) { part.*kField = value.if_any(kParse); };
template <auto kField>
constexpr auto kSetNames = [](auto& part, const Value& value) { part.*kField = value.names(); };
template <auto kField>
constexpr auto kSetRate =
    [](Level& level, const Value& value) { level.bandwidth.*kField = value.if_any(parse_rate); };

using enum Reach;

constexpr auto kMemoryKeys = std::to_array<Key<Memory>>({
    {"capacity", kPrices, set_capacity},
    {"energy", kPrices,
     [](Memory& memory, const Value& value) { set_energies(memory, value.if_any(parse_real)); }},
    {"read_energy", kPrices, set_one_energy<&Memory::read_energy>},
    {"write_energy", kPrices, set_one_energy<&Memory::write_energy>},
    {"area_per_byte", kChip, kSetIfAny<&Memory::area_per_byte, parse_real>},
    {"bits", kCounts, set_bits},
    {"stages", kCounts, set_stages},
    {"keep", kCounts, kSetNames<&Memory::keep>},
    {"bypass", kCounts, kSetNames<&Memory::bypass>},
});

constexpr auto kFanoutKeys = std::to_array<Key<Fanout>>({
    {"size", kCounts, kSet<&Fanout::size, parse_positive>},
    {"energy", kPrices, kSet<&Fanout::energy, parse_real>},
    {"multicast", kCounts, kSet<&Fanout::multicast, parse_bool>},
    {"reduce", kCounts, kSet<&Fanout::reduce, parse_bool>},
    {"forward", kCounts, kSet<&Fanout::forward, parse_bool>},
    {"min_used", kCounts, kSet<&Fanout::least_used, parse_positive>},
    {"dims", kCounts, set_dims},
    {"shares", kCounts, kSetNames<&Fanout::shares>},
    {"splits", kCounts, kSetNames<&Fanout::splits>},
});

constexpr auto kLevelKeys = std::to_array<Key<Level>>({
    {"bandwidth", kTiming, kSetRate<&Bandwidth::shared>},
    {"read_bandwidth", kTiming, kSetRate<&Bandwidth::read>},
    {"write_bandwidth", kTiming, kSetRate<&Bandwidth::write>},
    {"latency", kTiming, kSet<&Level::latency, parse_real>},
    {"area", kChip, kSetIfAny<&Level::area, parse_real>},
});

constexpr auto kComputeKeys = std::to_array<Key<Compute>>({
    {"energy", kPrices, kSet<&Compute::energy, parse_real>},
    {"lanes", kCounts, kSet<&Compute::lanes, parse_positive>},
    {"spare", kTiming, kSet<&Compute::spare, parse_spare>},
    {"rate", kCounts, kSet<&Compute::rate, parse_rate>},
    {"latency", kTiming, kSet<&Compute::latency, parse_real>},
    {"area", kChip, kSetIfAny<&Compute::area, parse_real>},
});

constexpr auto kMachineKeys = std::to_array<Key<Architecture>>({
    {"clock", kChip, kSet<&Architecture::clock, native::parse_clock>},
    {"leakage", kChip, kSet<&Architecture::leakage, parse_real>},
});

constexpr auto kGpuKeys = std::to_array<Key<Gpu>>({
    {"sms", kCounts, kSet<&Gpu::sms, native::parse_per_sm>},
    {"schedulers", kCounts, kSet<&Gpu::schedulers, native::parse_per_sm>},
    {"lanes", kCounts, kSet<&Gpu::lanes, native::parse_per_sm>},
    {"warps", kCounts, kSet<&Gpu::warps, native::parse_per_sm>},
    {"blocks", kCounts, kSet<&Gpu::blocks, native::parse_per_sm>},
    {"registers", kCounts, kSet<&Gpu::registers, native::parse_per_sm>},
    {"shared", kCounts, kSet<&Gpu::shared, parse_bytes>},
    {"launch", kCounts, kSet<&Gpu::launch, parse_real>},
});

/// Calls `visit` with each table that a knob of this level may be in.
template <typename Visit>
void for_each_table(std::string_view level, const Visit& visit) {
  if (level.empty()) return visit(kMachineKeys);
  if (level == "gpu") return visit(kGpuKeys);
  visit(kMemoryKeys);
  visit(kFanoutKeys);
  visit(kLevelKeys);
  visit(kComputeKeys);
}

template <typename Part, std::size_t kSize>
const Key<Part>* find_key(const std::array<Key<Part>, kSize>& table, std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Key<Part>::name);
  return found == table.end() ? nullptr : found;
}

template <typename Table, typename Part>
bool try_set(const Table& table, Part* part, std::string_view name, const Value& value) {
  const Key<Part>* key = part != nullptr ? find_key(table, name) : nullptr;
  if (key != nullptr) key->set(*part, value);
  return key != nullptr;
}

}  // namespace

Knob::Knob(const std::string& name)
    : level_(name.substr(0, name.find('.') == std::string::npos ? 0 : name.rfind('.'))),
      key_(name.substr(name.rfind('.') + 1)),
      what_(formatted("'{}'", name)) {
  std::vector<std::string_view> known;
  for_each_table(level_, [&](const auto& table) {
    for (const auto& key : table) known.push_back(key.name);
  });
  if (std::ranges::count(known, key_) == 0) throw unknown_name("key to vary", {key_}, known);
}

Reach Knob::reach() const {
  Reach reach = kChip;
  for_each_table(level_, [&](const auto& table) {
    if (const auto* key = find_key(table, key_)) reach = std::max(reach, key->reach);
  });
  return reach;
}

bool Knob::names_tensors_or_dimensions() const {
  constexpr std::array<std::string_view, 5> kKeys{"keep", "bypass", "dims", "shares", "splits"};
  return std::ranges::count(kKeys, key_) != 0;
}

void Knob::check(const std::string& value) const {
  bool checked = false;
  for_each_table(level_,
                 [&]<typename Part, std::size_t kSize>(const std::array<Key<Part>, kSize>& table) {
                   Part scratch{};
                   checked = checked || try_set(table, &scratch, key_, {{value}, what_});
                 });
}

bool Knob::turn(Architecture& architecture, const std::string& value) const {
  const Value given{{value}, what_};
  if (level_.empty()) return try_set(kMachineKeys, &architecture, key_, given);
  if (level_ == "gpu") {
    return architecture.gpu && try_set(kGpuKeys, &*architecture.gpu, key_, given);
  }
  Compute* second = architecture.second_unit ? &architecture.second_unit->compute : nullptr;
  for (Compute* unit : {&architecture.compute, second}) {
    if (unit == nullptr || unit->name.text != level_) continue;
    if (try_set(kComputeKeys, unit, key_, given)) return true;
    throw Error({}, "'{}' is a compute unit, which has no '{}' to vary", level_, key_);
  }
  for (Level& level : architecture.levels) {
    if (level.name.text != level_) continue;
    if (try_set(kMemoryKeys, std::get_if<Memory>(&level.kind), key_, given) ||
        try_set(kFanoutKeys, std::get_if<Fanout>(&level.kind), key_, given) ||
        try_set(kLevelKeys, &level, key_, given)) {
      return true;
    }
    throw Error({}, "'{}' is a {}, which has no '{}' to vary", level_,
                level.memory() != nullptr ? "memory" : "fanout", key_);
  }
  return false;
}

}  // namespace einloom::sweep

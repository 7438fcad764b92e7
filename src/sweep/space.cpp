#include "sweep/space.hpp"

#include <algorithm>
#include <set>

#include "formats/maestro/hardware.hpp"
#include "formats/numbers.hpp"
#include "formats/text.hpp"
#include "sweep/inputs.hpp"

namespace einloom::sweep {
namespace {

using Kind = Parameter::Kind;

Kind kind_of(const std::string& name) {
  if (name == "arch") return Kind::kArchitecture;
  if (name == "dataflow") return Kind::kDataflow;
  if (name == "pes" || name == "num_pes") return Kind::kPes;
  if (name == "bits" || name.starts_with("bits.")) return Kind::kBits;
  if (name.starts_with("sizes.")) return Kind::kSize;
  if (std::ranges::count(maestro::hardware_keys(), name) != 0) return Kind::kHardware;
  const bool in_architecture =
      name == "clock" || name == "leakage" || name.find('.') != std::string::npos;
  return in_architecture ? Kind::kKnob : Kind::kSetting;
}

Reach reach_of_hardware_key(std::string_view key) {
  if (key.ends_with("_area") || key.ends_with("_power")) return Reach::kChip;
  if (key.ends_with("_energy") || key.ends_with("_size_cstr")) return Reach::kPrices;
  return key == "num_simd_lanes" ? Reach::kCounts : Reach::kTiming;
}

void check_value(const Parameter& parameter, const std::string& value) {
  if (parameter.knob) return parameter.knob->check(value);
  if (parameter.kind == Kind::kArchitecture || parameter.kind == Kind::kDataflow) return;
  if (parameter.kind == Kind::kHardware) {
    maestro::Hardware scratch;
    return set_hardware(scratch, parameter.name, value);
  }
  if (parameter.kind == Kind::kBits) return Knob("workload.bits").check(value);
  parse_count({value}, formatted("'{}'", parameter.name));
}

}  // namespace

Axis parse_axis(std::string_view text) {
  const auto bad = [&] {
    return Error({}, "--vary takes NAME=VALUES, such as GLB.capacity=64KiB,128KiB, not '{}'", text);
  };
  const std::vector<std::string> parts = split(with_plain_spaces(text), '=');
  if (parts.size() < 2) throw bad();
  Axis axis;
  std::string name = parts.front();
  for (std::size_t id = 1; id < parts.size(); ++id) {
    const std::string& part = parts[id];
    const bool last = id + 1 == parts.size();
    const std::size_t slash = last ? part.size() : part.rfind('/');
    if (name.empty() || slash == 0 || slash == std::string::npos) throw bad();
    axis.push_back({name, split(part.substr(0, slash), ',')});
    if (!last) name = trimmed(std::string_view(part).substr(slash + 1));
  }
  return axis;
}

Parameter::Parameter(const Varied& varied)
    : name(varied.name), kind(kind_of(name)), values(varied.items, name) {
  if (kind == Kind::kKnob) reach = knob.emplace(name).reach();
  if (kind == Kind::kHardware) reach = reach_of_hardware_key(name);
  if (kind == Kind::kPes) reach = Reach::kPes;
  for (const std::string& value : values.samples()) check_value(*this, value);
}

std::string Parameter::subject() const {
  const std::size_t dot = name.find('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

Space::Space(std::span<const Axis> axes, std::span<const Count> strides) {
  struct Group {
    Reach reach = Reach::kChip;
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  std::vector<Group> groups;
  std::set<std::string> names;
  for (const Axis& axis : axes) {
    if (axis.empty()) throw Error({}, "there is no name to vary");
    Group group{.begin = parameters_.size(), .end = parameters_.size() + axis.size()};
    for (const Varied& varied : axis) {
      const Parameter& added = parameters_.emplace_back(varied);
      if (!names.insert(added.kind == Kind::kPes ? "pes" : added.name).second) {
        throw Error({}, "'{}' is varied twice; give all its values at once", added.name);
      }
      const Parameter& first = parameters_[group.begin];
      if (added.values.size() != first.values.size()) {
        throw Error({}, "'{}' and '{}' move in step, but have {} and {} values", first.name,
                    added.name, first.values.size(), added.values.size());
      }
      group.reach = std::max(group.reach, added.reach);
    }
    groups.insert(groups.begin(), group);
  }
  std::ranges::stable_sort(groups, {}, &Group::reach);
  for (const Group& group : groups) {
    for (std::size_t id = group.begin; id < group.end; ++id) parameters_[id].stride = size_;
    size_ = saturating_mul(size_, parameters_[group.begin].values.size());
  }
  if (size_ > kMaxPoints) throw Error({}, "the sweep is over the limit of {} points", kMaxPoints);
  if (strides.empty()) return;
  if (strides.size() != parameters_.size() || std::ranges::min(strides) < 1) {
    throw Error({}, "the strides do not match the parameters");
  }
  for (std::size_t id = 0; id < strides.size(); ++id) parameters_[id].stride = strides[id];
}

bool Space::varies(Kind kind) const {
  return std::ranges::count(parameters_, kind, &Parameter::kind) != 0;
}

Reach Space::reach_between(Count point, Count other) const {
  Reach reach = Reach::kChip;
  for (const Parameter& each : parameters_) {
    if (each.reach > reach && each.index_at(point) != each.index_at(other)) reach = each.reach;
  }
  return reach;
}

Count Space::run_within(Reach reach) const {
  Count run = size_;
  for (const Parameter& each : parameters_) {
    if (each.reach > reach) run = std::min(run, each.stride);
  }
  return run;
}

}  // namespace einloom::sweep

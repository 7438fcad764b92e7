#include "formats/native/sections.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "formats/native/constraints.hpp"
#include "formats/native/einsum_parser.hpp"
#include "formats/native/gpu.hpp"
#include "formats/native/workload.hpp"
#include "formats/numbers.hpp"
#include "ir/estimate.hpp"

namespace einloom::native {
namespace {

constexpr Count kMaxStages = 1024;

Memory read_memory(const yaml::Node& node) {
  node.allow({"memory", "capacity", "energy", "read_energy", "write_energy", "bandwidth",
              "read_bandwidth", "write_bandwidth", "latency", "bits", "stages", "keep", "bypass",
              "tiles", "loops", "order", "area", "area_per_byte"},
             "a memory");
  Memory memory;
  read_optional(node, "capacity", memory.capacity, parse_bytes);
  read_optional(node, "energy", memory.read_energy, parse_real);
  memory.write_energy = memory.read_energy;
  read_optional(node, "read_energy", memory.read_energy, parse_real);
  read_optional(node, "write_energy", memory.write_energy, parse_real);
  if (node.find("energy") == nullptr && node.find("read_energy") == nullptr &&
      node.find("write_energy") == nullptr) {
    memory.has_energy = false;
    estimate_from_capacity(memory);
  }
  if (const yaml::Node* bits = node.find("bits")) memory.bits = read_widths(*bits);
  read_optional(node, "area_per_byte", memory.area_per_byte, parse_real);
  read_constraints(node, memory);
  if (const yaml::Node* stages = node.find("stages")) {
    for (const Name& depth : stages->names("'stages'")) {
      memory.stages.push_back(parse_stages(depth, "'stages'"));
    }
  }
  return memory;
}

Fanout read_fanout(const yaml::Node& node) {
  node.allow(
      {"fanout", "size", "multicast", "reduce", "forward", "energy", "bandwidth", "read_bandwidth",
       "write_bandwidth", "latency", "dims", "shares", "splits", "counts", "min_used", "area"},
      "a fanout");
  Fanout fanout;
  fanout.size = parse_count(node.require("size", "a fanout").name("'size'"), "'size'");
  read_optional(node, "multicast", fanout.multicast, parse_bool);
  read_optional(node, "reduce", fanout.reduce, parse_bool);
  read_optional(node, "forward", fanout.forward, parse_bool);
  read_optional(node, "energy", fanout.energy, parse_real);
  read_constraints(node, fanout);
  return fanout;
}

Compute read_compute(const yaml::Node& node, const Name& name) {
  node.allow({"compute", "energy", "lanes", "spare", "rate", "latency", "area"}, "a compute unit");
  Compute compute{name};
  read_optional(node, "energy", compute.energy, parse_real);
  read_optional(node, "lanes", compute.lanes, parse_positive);
  read_optional(node, "spare", compute.spare, parse_spare);
  read_optional(node, "rate", compute.rate, parse_rate);
  read_optional(node, "latency", compute.latency, parse_real);
  read_optional(node, "area", compute.area, parse_real);
  return compute;
}

LoopNode read_loop(const yaml::Node& node, std::string_view kind) {
  LoopNode loop;
  if (kind == "parallel") {
    node.allow({"parallel", "tile", "across"}, "a parallel loop");
    loop.across = node.require("across", "a parallel loop").name("'across'");
  } else {
    node.allow({"for", "tile"}, "a loop");
  }
  parse_loop_target(node.find(kind)->name("the loop's dimension"), loop);
  const yaml::Node* tile = node.find("tile");
  const Bounds bounds = tile != nullptr ? read_bounds(*tile, "'tile'") : Bounds();
  loop.tile = bounds.least;
  if (bounds.least != bounds.most) loop.open_tile = bounds;
  return loop;
}

KeepNode read_keep(const yaml::Node& node) {
  node.allow({"keep", "in", "retain", "stages", "barrier", "hoist", "async", "vector", "producers"},
             "a keep");
  KeepNode keep{node.find("keep")->names("'keep'"), node.require("in", "a keep").name("'in'")};
  if (keep.tensors.empty()) throw Error(node.source, "this keep names no tensor; remove it");
  read_optional(node, "retain", keep.retain, parse_bool);
  read_optional(node, "stages", keep.stages, parse_stages);
  read_optional(node, "barrier", keep.barrier, parse_bool);
  keep.technique = read_technique(node);
  return keep;
}

Nest read_nest(const yaml::Node& list) {
  Nest nest;
  for (const yaml::Node* node : list.list("a nest")) nest.push_back(read_node(*node));
  return nest;
}

}  // namespace

Node read_node(const yaml::Node& node) {
  if (node.text == kEllipsis) {
    throw Error(node.source, "'...' can stand only among the items of 'nest' itself");
  }
  const std::string_view kind = kind_of(node, {"keep", "for", "parallel", "sequence"}, "a node");
  if (kind == "keep") return {read_keep(node), node.source};
  if (kind != "sequence") return {read_loop(node, kind), node.source};
  node.allow({"sequence"}, "a sequence");
  SequenceNode sequence;
  for (const yaml::Node* branch : node.find(kind)->list("'sequence'")) {
    sequence.branches.push_back(read_nest(*branch));
  }
  return {std::move(sequence), node.source};
}

Count parse_positive(const Name& value, std::string_view what) { return parse_count(value, what); }

Count parse_spare(const Name& value, std::string_view what) { return parse_count(value, what, 0); }

double parse_clock(const Name& value, std::string_view what) {
  const double clock = parse_real(value, what);
  if (clock == 0) throw Error(value.source, "{} must be more than 0 GHz", what);
  return clock;
}

int parse_stages(const Name& value, std::string_view what) {
  return static_cast<int>(parse_count(value, what, 1, kMaxStages));
}

std::string_view kind_of(const yaml::Node& map, std::initializer_list<std::string_view> kinds,
                         std::string_view what) {
  const std::vector<yaml::Entry>& entries = map.map(what);
  for (const std::string_view kind : kinds) {
    if (map.find(kind) != nullptr) return kind;
  }
  if (entries.empty()) throw Error(map.source, "{} needs one of: {}", what, fmt::join(kinds, ", "));
  throw unknown_name(formatted("kind of {}", what.substr(2)), entries.front().key->name("a key"),
                     kinds);
}

Level read_level(const yaml::Node& node) {
  const std::string_view kind = kind_of(node, {"memory", "fanout"}, "a level");
  const Name name = node.find(kind)->name("a level's name");
  Level level = kind == "memory" ? Level{name, read_memory(node)} : Level{name, read_fanout(node)};
  read_optional(node, "bandwidth", level.bandwidth.shared, parse_rate);
  read_optional(node, "read_bandwidth", level.bandwidth.read, parse_rate);
  read_optional(node, "write_bandwidth", level.bandwidth.write, parse_rate);
  read_optional(node, "latency", level.latency, parse_real);
  read_optional(node, "area", level.area, parse_real);
  return level;
}

Architecture read_architecture(const yaml::Node& node) {
  node.allow({"levels", "gpu", "clock", "leakage"}, "'architecture'");
  const yaml::Node& levels = node.require("levels", "'architecture'");
  Architecture architecture;
  architecture.source = node.source;
  read_optional(node, "clock", architecture.clock, parse_clock);
  read_optional(node, "leakage", architecture.leakage, parse_real);
  std::set<std::string> names;
  for (const yaml::Node* item : levels.list("'levels'")) {
    const std::string_view kind = kind_of(*item, {"memory", "fanout", "compute"}, "a level");
    const Name name = item->find(kind)->name("a level's name");
    if (!names.insert(name.text).second) {
      throw Error(name.source, "two levels are named '{}'", name.text);
    }
    if (kind == "compute" && item != levels.items.back()) {
      if (architecture.second_unit || architecture.levels.empty() || node.find("gpu") != nullptr) {
        throw Error(item->source,
                    "a compute unit must be the last level; just one more may stand further up, "
                    "below a memory, and not on a GPU");
      }
      architecture.second_unit = {read_compute(*item, name),
                                  static_cast<int>(architecture.levels.size())};
      continue;
    }
    if (kind == "compute") {
      architecture.compute = read_compute(*item, name);
      if (const yaml::Node* gpu = node.find("gpu")) read_gpu(*gpu, architecture);
      return architecture;
    }
    if (names.size() > kMaxIds) throw Error(item->source, "the limit is {} levels", kMaxIds);
    architecture.levels.push_back(read_level(*item));
  }
  throw Error(levels.source, "'levels' must end with a compute unit, such as {{compute: MAC}}");
}

Mapping read_mapping(const yaml::Node& node) {
  node.allow({"nest", "retain", "resident"}, "'mapping'");
  Mapping mapping{.nest = {}, .source = node.source};
  for (const yaml::Node* item : node.require("nest", "'mapping'").list("a nest")) {
    const int position = static_cast<int>(mapping.nest.size());
    if (item->text != kEllipsis) {
      mapping.nest.push_back(read_node(*item));
    } else if (mapping.gaps.empty() || mapping.gaps.back() != position) {
      mapping.gaps.push_back(position);
    }
  }
  read_optional(node, "retain", mapping.retain, parse_bool);
  read_optional(node, "resident", mapping.resident, parse_stages);
  return mapping;
}

}  // namespace einloom::native

#include "formats/native/writer.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/expression_text.hpp"
#include "formats/native/einsum_parser.hpp"
#include "formats/native/sections.hpp"
#include "ir/estimate.hpp"
#include "ir/names.hpp"
#include "ir/outline.hpp"
#include "ir/reduction.hpp"

namespace einloom::native {
namespace {

using Json = nlohmann::ordered_json;

std::string scaled(Count coefficient, const std::string& dimension) {
  return coefficient == 1 ? dimension : formatted("{}*{}", coefficient, dimension);
}

std::string tensor_text(const Workload& workload, const Einsum& einsum, const Tensor& tensor) {
  std::string text;
  for_each_rank(tensor, [&](std::span<const Term> rank) {
    if (!text.empty()) text += ',';
    text += rank_text(workload, einsum, rank);
  });
  return tensor.name + '[' + text + ']';
}

bool reduces(const Einsum& einsum) {
  const std::vector<Term>& output = einsum.tensors.back().terms;
  return std::ranges::any_of(einsum.tensors, [&](const Tensor& tensor) {
    return std::ranges::any_of(tensor.terms, [&](const Term& term) {
      return std::ranges::count(output, term.dimension, &Term::dimension) == 0;
    });
  });
}

/// For a cascade in which roles give a tensor several widths, which its name cannot.
Json widths_by_role(const Widths& widths, const Workload& workload) {
  Json named;
  for (const auto& [name, bits] : widths.named) named[name.text] = bits;
  if (!widths.others) return named;
  const Widths own{std::nullopt, widths.named};
  for (const Einsum& einsum : workload.einsums) {
    for (int id = 0; id <= einsum.output(); ++id) {
      if (width_in(own, einsum, id)) continue;
      named[id == einsum.output() ? "output"
            : id == 0             ? "input"
            : id == 1             ? "weight"
                                  : einsum.tensors[id].name] = *widths.others;
    }
  }
  return named;
}

/// The value of `bits`, or null: one number if all tensors have it. With a workload, it goes by the
/// names of its tensors and leaves out the `usual` width.
Json widths_json(const Widths& widths, const Workload* workload, std::optional<int> usual) {
  Json named;
  if (workload == nullptr) {
    for (const auto& [name, bits] : widths.named) named[name.text] = bits;
    return widths.others ? Json(*widths.others) : named;
  }
  std::set<std::optional<int>> seen;
  std::map<std::string_view, std::optional<int>> firsts;
  for (const Einsum& einsum : workload->einsums) {
    for (int id = 0; id <= einsum.output(); ++id) {
      const std::optional<int> bits = width_in(widths, einsum, id);
      if (firsts.try_emplace(einsum.tensors[id].name, bits).first->second != bits) {
        return widths_by_role(widths, *workload);
      }
      seen.insert(bits);
      if (bits && bits != usual) named[einsum.tensors[id].name] = *bits;
    }
  }
  return seen.size() == 1 && !named.is_null() ? named.front() : named;
}

void add_widths(Json& json, const Widths& widths, const Workload* workload,
                std::optional<int> usual = {}) {
  Json bits = widths_json(widths, workload, usual);
  if (!bits.is_null()) json["bits"] = std::move(bits);
}

Json number(double value) {
  const auto whole = static_cast<Count>(std::min(value, 1e15));
  return static_cast<double>(whole) == value ? Json(whole) : Json(value);
}

void add_nonzero(Json& json, const char* key, double value) {
  if (value != 0) json[key] = number(value);
}

void add_rate(Json& json, const char* key, const std::optional<Rate>& rate) {
  if (!rate) return;
  json[key] = rate->cycles == 1
                  ? Json(rate->bytes)
                  : Json(static_cast<double>(rate->bytes) / static_cast<double>(rate->cycles));
}

// Names that layers share may mean nothing in one of them. Given that layer's workload, these
// functions leave such names out, and write tensors by their own names and not by their roles.

bool has_dimension(const Workload* workload, const Name& name) {
  return workload == nullptr || find_dimension(*workload, name.text);
}

void add_tensors(Json& json, const char* key, const std::vector<Name>& names,
                 const Workload* workload) {
  for (const Name& name : names) {
    if (workload == nullptr || workload->einsums.size() > 1) {
      json[key].push_back(name.text);
    } else if (const auto id = find_tensor(workload->einsums.front(), name.text)) {
      json[key].push_back(workload->einsums.front().tensors[*id].name);
    }
  }
}

Json bounds_json(Bounds bounds) {
  if (bounds.least == bounds.most) return bounds.least;
  Json json = Json::object();
  if (bounds.least != 1) json["min"] = bounds.least;
  if (bounds.most != kMaxCount) json["max"] = bounds.most;
  return json;
}

void add_bounds(Json& json, const char* key, const std::vector<DimensionBounds>& all,
                const Workload* workload) {
  for (const auto& [name, bounds] : all) {
    if (has_dimension(workload, name)) json[key][name.text] = bounds_json(bounds);
  }
}

void add_order(Json& json, const LoopOrder& order, const Workload* workload) {
  std::vector<Name> names = order.dimensions;
  if (order.others) names.insert(names.begin() + *order.others, {std::string(kEllipsis)});
  for (const Name& name : names) {
    if (name.text == kEllipsis || has_dimension(workload, name)) {
      json["order"].push_back(name.text);
    }
  }
}

/// Beside a capacity, an energy that is left out reads back as an estimate.
void add_energies(Json& json, const Memory& memory) {
  Memory bare;
  bare.capacity = memory.capacity;
  estimate_from_capacity(bare);
  if (memory.estimate && bare.estimate && bare.read_energy == memory.read_energy) return;
  if (memory.read_energy != memory.write_energy) {
    add_nonzero(json, "read_energy", memory.read_energy);
    add_nonzero(json, "write_energy", memory.write_energy);
  } else if (memory.read_energy != 0 || memory.capacity) {
    json["energy"] = number(memory.read_energy);
  }
}

void add_memory(Json& json, const Memory& memory, const Workload* workload) {
  if (memory.capacity) json["capacity"] = *memory.capacity;
  add_energies(json, memory);
  if (memory.area_per_byte) json["area_per_byte"] = number(*memory.area_per_byte);
  add_widths(json, memory.bits, workload);
  if (!memory.stages.empty()) json["stages"] = memory.stages;
  add_tensors(json, "keep", memory.keep, workload);
  add_tensors(json, "bypass", memory.bypass, workload);
  add_bounds(json, "tiles", memory.tiles, workload);
  add_bounds(json, "loops", memory.loops, workload);
  add_order(json, memory.order, workload);
}

void add_fanout(Json& json, const Fanout& fanout, const Workload* workload) {
  json["size"] = fanout.size;
  if (!fanout.multicast) json["multicast"] = false;
  if (!fanout.reduce) json["reduce"] = false;
  if (fanout.forward) json["forward"] = true;
  add_nonzero(json, "energy", fanout.energy);
  add_tensors(json, "shares", fanout.shares, workload);
  add_tensors(json, "splits", fanout.splits, workload);
  add_bounds(json, "counts", fanout.counts, workload);
  if (fanout.least_used != 1) json["min_used"] = fanout.least_used;
  if (!fanout.dims) return;
  json["dims"] = Json::array();
  for (const Name& name : *fanout.dims) {
    if (has_dimension(workload, name)) json["dims"].push_back(name.text);
  }
}

Json compute_json(const Compute& compute) {
  Json json{{"compute", compute.name.text}};
  add_nonzero(json, "energy", compute.energy);
  if (compute.lanes != 1) json["lanes"] = compute.lanes;
  if (compute.spare != 0) json["spare"] = compute.spare;
  if (compute.rate.bytes != compute.rate.cycles) add_rate(json, "rate", compute.rate);
  add_nonzero(json, "latency", compute.latency);
  if (compute.area) json["area"] = number(*compute.area);
  return json;
}

Json gpu_json(const Gpu& gpu) {
  Json json{{"sms", gpu.sms},      {"schedulers", gpu.schedulers}, {"lanes", gpu.lanes},
            {"warps", gpu.warps},  {"blocks", gpu.blocks},         {"registers", gpu.registers},
            {"shared", gpu.shared}};
  add_nonzero(json, "launch", gpu.launch);
  if (!gpu.cache) return json;
  Json& cache = json["cache"] = {{"capacity", gpu.cache->capacity}};
  add_rate(cache, "bandwidth", gpu.cache->bandwidth);
  add_nonzero(cache, "latency", gpu.cache->latency);
  return json;
}

Json node_json(const Node& node) {
  if (const auto* loop = std::get_if<LoopNode>(&node.kind)) {
    Json json{{loop->across ? "parallel" : "for", loop_target(*loop)}};
    if (loop->open_tile != Bounds()) {
      json["tile"] = bounds_json(loop->open_tile.value_or(Bounds{loop->tile, loop->tile}));
    }
    if (loop->across) json["across"] = loop->across->text;
    return json;
  }
  Json json;
  if (const auto* sequence = std::get_if<SequenceNode>(&node.kind)) {
    json["sequence"] = Json::array();
    for (const Nest& branch : sequence->branches) {
      Json& nodes = json["sequence"].emplace_back(Json::array());
      for (const Node& inner : branch) nodes.push_back(node_json(inner));
    }
    return json;
  }
  const auto& keep = std::get<KeepNode>(node.kind);
  for (const Name& tensor : keep.tensors) json["keep"].push_back(tensor.text);
  json["in"] = keep.memory.text;
  if (keep.retain) json["retain"] = *keep.retain;
  if (keep.stages) json["stages"] = *keep.stages;
  if (keep.barrier) json["barrier"] = true;
  if (keep.technique.hoist) json["hoist"] = true;
  if (keep.technique.async) json["async"] = true;
  add_nonzero(json, "vector", keep.technique.vector);
  add_nonzero(json, "producers", keep.technique.producers);
  return json;
}

}  // namespace

std::string rank_text(const Workload& workload, const Einsum& einsum, std::span<const Term> rank) {
  std::vector<Term> terms(rank.begin(), rank.end());
  // Whatever order the dimensions were declared in: the output's first, then by name.
  const std::vector<Term>& output = einsum.tensors.back().terms;
  std::ranges::sort(terms, {}, [&](const Term& term) {
    return std::tuple(std::ranges::count(output, term.dimension, &Term::dimension) == 0,
                      std::string_view(workload.dimensions[term.dimension].name));
  });
  std::string text;
  for (const Term& term : terms) {
    if (!text.empty()) text += '+';
    text += scaled(term.coefficient, workload.dimensions[term.dimension].name);
  }
  return text;
}

std::string einsum_text(const Workload& workload, const Einsum& einsum) {
  const std::string body = expression_text(einsum, [&](const Operation& operation) {
    return operation.kind == Operation::Kind::kOperand
               ? tensor_text(workload, einsum, einsum.tensors[operation.argument])
               : operation.text;
  });
  const bool assigns = einsum.reduction == Reduction::kSum && !reduces(einsum);
  return formatted("{} {}= {}", tensor_text(workload, einsum, einsum.tensors.back()),
                   assigns ? "" : symbol_of(einsum.reduction), body);
}

std::string loop_target(const LoopNode& loop) {
  if (!loop.filter) return loop.dimension.text;
  return scaled(loop.stride, loop.dimension.text) + '+' + loop.filter->text;
}

void check_expressible(const Workload& workload) {
  std::vector<bool> used(workload.dimensions.size());
  const auto check_name = [&](const std::string& name) {
    if (is_identifier(name)) return;
    throw Error(workload.einsums.front().source,
                "an Einsum cannot have the name '{}'; use only letters, digits and '_'", name);
  };
  for (const Einsum& einsum : workload.einsums) {
    for (const Tensor& tensor : einsum.tensors) {
      check_name(tensor.name);
      for (const Term& term : tensor.terms) used[term.dimension] = true;
    }
  }
  for (int id = 0; id < std::ssize(workload.dimensions); ++id) {
    check_name(workload.dimensions[id].name);
    if (used[id]) continue;
    throw Error(workload.einsums.front().source,
                "'{}' indexes no tensor, so no Einsum describes this layer",
                workload.dimensions[id].name);
  }
}

nlohmann::ordered_json workload_json(const Workload& workload, std::string_view name) {
  check_expressible(workload);
  Json einsums = Json::array();
  for (const Einsum& einsum : workload.einsums) einsums.push_back(einsum_text(workload, einsum));
  Json json{{"name", name}, {"einsum", einsums.size() == 1 ? einsums.front() : einsums}};
  json["sizes"] = Json::object();
  for (const auto& [dimension, size] : workload.dimensions) json["sizes"][dimension] = size;
  add_widths(json, workload.bits, &workload, kDefaultBits);
  return json;
}

nlohmann::ordered_json architecture_json(const Architecture& architecture,
                                         const Workload* workload) {
  Json levels = Json::array();
  for (const Level& level : architecture.levels) {
    Json& json = levels.emplace_back(
        Json{{level.memory() != nullptr ? "memory" : "fanout", level.name.text}});
    if (const Memory* memory = level.memory()) {
      add_memory(json, *memory, workload);
    } else {
      add_fanout(json, *level.fanout(), workload);
    }
    add_rate(json, "bandwidth", level.bandwidth.shared);
    add_rate(json, "read_bandwidth", level.bandwidth.read);
    add_rate(json, "write_bandwidth", level.bandwidth.write);
    add_nonzero(json, "latency", level.latency);
    if (level.area) json["area"] = number(*level.area);
  }
  if (const std::optional<SecondUnit>& unit = architecture.second_unit) {
    levels.insert(levels.begin() + unit->levels_above, compute_json(unit->compute));
  }
  levels.push_back(compute_json(architecture.compute));
  Json whole{{"levels", levels}};
  if (architecture.clock) whole["clock"] = number(*architecture.clock);
  add_nonzero(whole, "leakage", architecture.leakage);
  if (architecture.gpu) whole["gpu"] = gpu_json(*architecture.gpu);
  return whole;
}

nlohmann::ordered_json mapping_json(const Mapping& mapping) {
  Json json;
  if (!mapping.retain) json["retain"] = false;
  if (mapping.resident) json["resident"] = *mapping.resident;
  Json& nest = json["nest"] = Json::array();
  for (int position = 0; position <= std::ssize(mapping.nest); ++position) {
    if (std::ranges::binary_search(mapping.gaps, position)) nest.push_back(kEllipsis);
    if (position < std::ssize(mapping.nest)) nest.push_back(node_json(mapping.nest[position]));
  }
  return json;
}

std::string write_design(const Cascade& cascade, std::string_view name) {
  Json json{{"workload", workload_json(*cascade.workload, name)},
            {"architecture", architecture_json(*cascade.architecture, cascade.workload)}};
  json["mapping"] = mapping_json(normal_mapping(cascade));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace einloom::native

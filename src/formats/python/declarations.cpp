#include "formats/python/declarations.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/json_text.hpp"
#include "formats/native/writer.hpp"
#include "ir/names.hpp"
#include "ir/shapes.hpp"

namespace einloom::python {
namespace {

using Json = nlohmann::ordered_json;

std::string value_text(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "True" : "False";
  return json_text(value);
}

/// Returns whether each tensor has one width in all Einsums.
bool declare_tensors(const Cascade& cascade, Declarations& to) {
  struct First {
    const Tensor* tensor;
    bool is_output;
    int bits;
  };
  const Workload& workload = *cascade.workload;
  std::vector<std::string> order;
  std::map<std::string, First> firsts;
  bool one_width = true;
  for (std::size_t part = 0; part < cascade.parts.size(); ++part) {
    const Einsum& einsum = workload.einsums[part];
    for (int id = 0; id <= einsum.output(); ++id) {
      const Tensor& tensor = einsum.tensors[id];
      const int bits = own_width(cascade.parts[part].workload, id);
      const std::vector<Count> extents = extents_of(workload, tensor);
      if (firsts.try_emplace(tensor.name, First{&tensor, id == einsum.output(), bits}).second) {
        order.push_back(tensor.name);
        to.tensors[tensor.name] = {to.names.fresh(tensor.name), extents};
      }
      const First& first = firsts.at(tensor.name);
      std::vector<Count>& shape = to.tensors[tensor.name].shape;
      if (shape.size() != extents.size() ||
          (first.is_output && relate(workload, *first.tensor, tensor) != Reading::kByRank)) {
        throw Error(einsum.source,
                    "'{}' has the shapes {} and {}, and a Python nest cannot reshape a tensor",
                    tensor.name, shape_text(workload, *first.tensor), shape_text(workload, tensor));
      }
      std::ranges::transform(shape, extents, shape.begin(), std::ranges::max);
      one_width = one_width && bits == first.bits;
    }
  }
  for (const std::string& name : order) {
    const auto& [variable, shape] = to.tensors[name];
    const First& first = firsts.at(name);
    to.text += formatted("{} = Tensor({}, shape=({}{}){}{})\n", variable, literal(name),
                         fmt::join(shape, ", "), shape.size() == 1 ? "," : "",
                         first.is_output ? ", is_output=True" : "",
                         first.bits == kDefaultBits ? "" : formatted(", bits={}", first.bits));
  }
  return one_width;
}

void declare_level(const Json& json, Declarations& to) {
  const std::string kind = json.begin().key();
  const char* type = kind == "memory" ? "MemoryLevel" : kind == "fanout" ? "Fanout" : "Compute";
  to.imports.insert(type);
  std::vector<std::string> arguments;
  for (const auto& [key, value] : json.items()) {
    arguments.push_back((key == kind ? "" : key + '=') + value_text(value));
  }
  to.levels.push_back(to.names.fresh(json.front().get<std::string>()));
  to.text += formatted("{} = {}({})\n", to.levels.back(), type, fmt::join(arguments, ", "));
}

void declare_functions(const Einsum& einsum, Declarations& to) {
  for (const auto& [kind, arguments, name] : einsum.expression) {
    if (kind != Operation::Kind::kCall || to.functions.contains(name)) continue;
    to.imports.insert("function");
    to.functions[name] = to.names.fresh(name == "max" ? "max_of" : name);
    to.text += formatted("{} = function({})\n", to.functions[name], literal(name));
  }
}

}  // namespace

Declarations::Declarations(const Cascade& cascade, std::string_view name) {
  const Workload& workload = *cascade.workload;
  std::vector<std::string> renamed;
  for (const Dimension& dimension : workload.dimensions) {
    const std::string& stem = stems[dimension.name] = names.fresh_stem(dimension.name);
    if (stem != dimension.name)
      renamed.push_back(formatted("\"{}\": {}", stem, literal(dimension.name)));
  }
  const bool one_width = declare_tensors(cascade, *this);
  text += '\n';
  const Json architecture = native::architecture_json(*cascade.architecture, &workload);
  for (const Json& level : architecture["levels"]) declare_level(level, *this);
  for (const Einsum& einsum : workload.einsums) declare_functions(einsum, *this);
  std::vector<std::string> arguments{"name=" + literal(name),
                                     formatted("levels=[{}]", fmt::join(levels, ", "))};
  if (!renamed.empty())
    arguments.push_back(formatted("dimensions={{{}}}", fmt::join(renamed, ", ")));
  if (!one_width)
    arguments.push_back("bits=" + value_text(native::workload_json(workload, name)["bits"]));
  if (const std::optional<int> resident = cascade.parts.front().design.resident) {
    arguments.push_back(formatted("resident={}", *resident));
  }
  for (const auto& [key, value] : architecture.items()) {
    if (key != "levels") arguments.push_back(formatted("{}={}", key, value.dump()));
  }
  text += formatted("\n\n@annotate({})\ndef nest():\n", fmt::join(arguments, ", "));
  if (const std::optional<SecondUnit>& unit = cascade.architecture->second_unit) {
    levels.erase(levels.begin() + unit->levels_above);
  }
}

}  // namespace einloom::python

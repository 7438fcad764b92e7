#include "formats/native/workload.hpp"

#include <algorithm>

#include "formats/native/einsum_parser.hpp"
#include "formats/numbers.hpp"
#include "ir/cascade.hpp"
#include "ir/names.hpp"
#include "ir/shapes.hpp"
#include "ir/unknown_among.hpp"

namespace einloom::native {
namespace {

constexpr Count kMaxBits = 4096;
constexpr std::size_t kMaxEinsums = 4096;

int read_bits(const yaml::Node& node) {
  return static_cast<int>(parse_count(node.name("'bits'"), "'bits'", 1, kMaxBits));
}

/// Where a role stands for several tensors and some have a width already, the others go by name.
void inherit_width(const Name& name, int bits, const Widths& own, Workload& workload) {
  std::vector<std::pair<Name, int>> open;
  bool any_given = false;
  for (const Einsum& einsum : workload.einsums) {
    const std::optional<int> id = find_tensor(einsum, name.text);
    if (!id) continue;
    const bool given = width_in(own, einsum, *id).has_value();
    if (!given) open.emplace_back(Name{einsum.tensors[*id].name, name.source}, bits);
    any_given = any_given || given;
  }
  if (!any_given) open = {{name, bits}};
  workload.bits.named.insert(workload.bits.named.end(), open.begin(), open.end());
}

}  // namespace

Widths read_widths(const yaml::Node& node) {
  Widths widths;
  if (node.kind != yaml::Node::Kind::kMap) {
    widths.others = read_bits(node);
    return widths;
  }
  for (const auto& [key, value] : node.map("'bits'")) {
    widths.named.emplace_back(key->name("a tensor"), read_bits(*value));
  }
  return widths;
}

Workload read_workload(const yaml::Node& node, Parameters& parameters) {
  Workload workload;
  const yaml::Node& einsums = node.require("einsum", "a workload");
  const yaml::Node& sizes = node.require("sizes", "a workload");
  const std::vector<Name> texts = einsums.names("'einsum'");
  if (texts.size() > kMaxEinsums) {
    throw Error(einsums.source, "the limit is {} Einsums in a cascade", kMaxEinsums);
  }
  if (sizes.map("'sizes'").size() > kMaxIds * std::max<std::size_t>(texts.size(), 1)) {
    throw Error(sizes.source, "the limit is {} dimensions for each Einsum", kMaxIds);
  }
  for (const auto& [key, value] : sizes.entries) {
    const std::string what = formatted("the size of '{}'", key->text);
    workload.dimensions.push_back({key->text, parameters.size(value->name(what), what)});
  }
  std::vector<bool> used(workload.dimensions.size());
  for (const Name& text : texts) {
    workload.einsums.push_back(parse_einsum(text, workload));
    for (const int id : dimensions_of(workload.einsums.back())) used[id] = true;
  }
  check_cascade(workload);
  if (workload.einsums.empty()) throw Error(einsums.source, "'einsum' is empty");
  for (int id = 0; id < std::ssize(sizes.entries); ++id) {
    const yaml::Node& key = *sizes.entries[id].key;
    if (!used[id]) throw Error(key.source, "'{}' has a size but indexes no tensor", key.text);
  }
  if (const yaml::Node* bits = node.find("bits")) workload.bits = read_widths(*bits);
  return workload;
}

std::set<std::string_view> tensors_and_roles(const Workload& workload) {
  std::set<std::string_view> names{"input", "weight", "output"};
  for (const Einsum& einsum : workload.einsums) {
    for (const Tensor& tensor : einsum.tensors) names.insert(tensor.name);
  }
  return names;
}

void inherit_widths(const Widths& common, std::vector<Layer>& layers) {
  std::map<std::string_view, const std::pair<Name, int>*> by_name;
  for (const auto& entry : common.named) by_name[entry.first.text] = &entry;
  std::set<std::string_view> known;
  for (Layer& layer : layers) {
    Workload& workload = layer.workload;
    const Widths own = workload.bits;
    if (!own.others) workload.bits.others = common.others;
    if (by_name.empty()) continue;
    for (const std::string_view name : tensors_and_roles(workload)) {
      known.insert(name);
      const auto found = by_name.find(name);
      if (found != by_name.end()) {
        inherit_width(found->second->first, found->second->second, own, workload);
      }
    }
  }
  for (const auto& [name, bits] : common.named) {
    if (!known.contains(name.text)) throw unknown_among("tensor", name, known);
  }
}

}  // namespace einloom::native

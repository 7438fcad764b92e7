#include "ir/names.hpp"

#include <vector>

#include "ir/unknown_among.hpp"

namespace einloom {
namespace {

/// Most names are a letter or two, and differ in the first.
bool same(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.empty() || (a[0] == b[0] && (a.size() == 1 || a == b)));
}

template <typename Kind>
int level_id(const Architecture& architecture, const Name& name, std::string_view kind) {
  const std::vector<Level>& levels = architecture.levels;
  for (int id = 0; id < std::ssize(levels); ++id) {
    if (!same(levels[id].name.text, name.text)) continue;
    if (std::holds_alternative<Kind>(levels[id].kind)) return id;
    throw Error(name.source, "level '{}' is not a {}", name.text, kind);
  }
  std::vector<std::string_view> known;
  for (const Level& level : levels) {
    if (std::holds_alternative<Kind>(level.kind)) known.emplace_back(level.name.text);
  }
  throw unknown_name(kind, name, known);
}

}  // namespace

std::optional<int> find_tensor(const Einsum& einsum, std::string_view name) {
  for (int id = 0; id < std::ssize(einsum.tensors); ++id) {
    if (same(einsum.tensors[id].name, name)) return id;
  }
  if (name == "output") return einsum.output();
  if (name == "input" && einsum.output() > 0) return 0;
  if (name == "weight" && einsum.output() > 1) return 1;
  return std::nullopt;
}

int tensor_id(const Einsum& einsum, const Name& name) {
  if (const std::optional<int> id = find_tensor(einsum, name.text)) return *id;
  std::vector<std::string_view> known;
  for (const Tensor& tensor : einsum.tensors) known.emplace_back(tensor.name);
  for (const std::string_view role : {"input", "weight", "output"}) {
    const std::optional<int> id = find_tensor(einsum, role);
    if (id && einsum.tensors[*id].name != role) known.push_back(role);
  }
  throw unknown_name("tensor", name, known);
}

std::optional<int> width_in(const Widths& widths, const Einsum& einsum, int tensor) {
  std::optional<int> found;
  for (const auto& [name, bits] : widths.named) {
    if (find_tensor(einsum, name.text) != tensor) continue;
    if (found.value_or(bits) != bits) {
      throw Error(name.source, "'{}' gets two widths, by its name and by its role",
                  einsum.tensors[tensor].name);
    }
    found = bits;
  }
  return found ? found : widths.others;
}

int own_width(const Workload& workload, int tensor) {
  return width_in(workload.bits, workload.einsums.front(), tensor).value_or(kDefaultBits);
}

int kept_width(const Workload& workload, const Memory& memory, int tensor) {
  return width_in(memory.bits, workload.einsums.front(), tensor)
      .value_or(own_width(workload, tensor));
}

std::optional<int> find_dimension(const Workload& workload, std::string_view name) {
  for (int id = 0; id < std::ssize(workload.dimensions); ++id) {
    if (same(workload.dimensions[id].name, name)) return id;
  }
  return std::nullopt;
}

int dimension_id(const Workload& workload, const Name& name) {
  if (const std::optional<int> id = find_dimension(workload, name.text)) return *id;
  throw unknown_among("dimension", name, workload.dimensions, &Dimension::name);
}

int memory_id(const Architecture& architecture, const Name& name) {
  return level_id<Memory>(architecture, name, "memory");
}

int fanout_id(const Architecture& architecture, const Name& name) {
  return level_id<Fanout>(architecture, name, "fanout");
}

}  // namespace einloom

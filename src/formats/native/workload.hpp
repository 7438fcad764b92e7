#pragma once

#include "formats/native/parameters.hpp"
#include "ir/network.hpp"

namespace einloom::native {

Widths read_widths(const yaml::Node& node);

/// Reads `einsum`, `sizes` and `bits` of a workload or a layer.
Workload read_workload(const yaml::Node& node, Parameters& parameters);

/// The names that can stand for its tensors.
std::set<std::string_view> tensors_and_roles(const Workload& workload);

/// Gives each layer those of the widths that its own `bits` leave open. Throws Error for a tensor
/// that no layer has.
void inherit_widths(const Widths& common, std::vector<Layer>& layers);

}  // namespace einloom::native

#pragma once

#include <string>
#include <vector>

#include "ir/cascade.hpp"
#include "ir/network.hpp"

namespace einloom {

/// The network with just the layers of this name. Of a cascade without a mapping, `RESULT` or
/// `LAYER.RESULT` picks one Einsum.
Network only_layer(Network network, const std::string& name);

/// A cascade's Einsums as layers without mappings, named `LAYER.RESULT`. Any other layer as it is.
std::vector<Layer> einsum_layers(const Layer& layer);

/// Throws Error unless the layer has a mapping and an architecture.
void check_mapped(const Layer& layer);

/// It points into `layer`. Throws Error unless that has a valid mapping.
Design resolved(const Layer& layer);

/// The same for any number of Einsums.
Cascade resolved_cascade(const Layer& layer);

}  // namespace einloom

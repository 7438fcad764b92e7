#pragma once

#include <string>

#include "ir/network.hpp"

namespace einloom::native {

/// The whole network as a native file: its layers, and whatever architectures, mappings and
/// objective it has. Reading it back gives the same numbers. Throws Error for a layer that no
/// Einsum describes.
std::string write_yaml(const Network& network);
/// The same in JSON.
std::string write_json(const Network& network);

/// The key `mapping` of a native file.
std::string write_yaml(const Mapping& mapping);

}  // namespace einloom::native

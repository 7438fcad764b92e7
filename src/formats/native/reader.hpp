#pragma once

#include <span>

#include "formats/input_file.hpp"
#include "ir/network.hpp"

namespace einloom::native {

/// Reads YAML or JSON files, merged by top-level key. Having no mapping is a layer's error.
Network read_network(std::span<const InputFile> files);

}  // namespace einloom::native

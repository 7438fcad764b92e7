#pragma once

#include <string>
#include <string_view>

#include "ir/design.hpp"

namespace einloom::python {

/// A Python module that declares the design's tensors and levels, and whose function `nest` is its
/// mapping. That function can be run, checked, and lifted back.
std::string write_nest(const Design& design, std::string_view name);

}  // namespace einloom::python

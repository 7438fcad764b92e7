#pragma once

#include <functional>
#include <string>

#include "ir/workload.hpp"

namespace einloom {

/// An Einsum's right-hand side in the notation that the native format and Python share. `spell`
/// gives the text of an operand, a constant, or a function's name.
std::string expression_text(const Einsum& einsum,
                            const std::function<std::string(const Operation&)>& spell);

}  // namespace einloom

#pragma once

#include "formats/timeloop/scopes.hpp"

namespace einloom::timeloop {

/// The value of a scalar as a Python expression: arithmetic, comparisons, `and`, `or`, `not`,
/// `a if c else b`, the common functions of `math`, and members and items of what `scopes` knows.
/// Throws Error for any other Python. `nesting` counts the parts, of this expression and of those
/// that need it, that are being worked out.
Value evaluate_expression(Scoped expression, Scopes& scopes, int& nesting);

}  // namespace einloom::timeloop

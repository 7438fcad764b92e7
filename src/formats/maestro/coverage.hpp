#pragma once

#include "formats/maestro/layer_types.hpp"
#include "formats/maestro/slices.hpp"

namespace einloom::maestro {

/// Throws an Error, which names the directive and says how many operations are omitted or repeated,
/// unless every step of the schedule partitions its range.
void check_coverage(const Schedule& schedule, const LayerText& layer, const Shape& shape);

}  // namespace einloom::maestro

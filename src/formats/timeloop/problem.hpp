#pragma once

#include "formats/timeloop/scopes.hpp"
#include "formats/timeloop/sections.hpp"
#include "ir/network.hpp"

namespace einloom::timeloop {

/// The name and the workload of a `problem`: its read-write data space gathers the product of the
/// others. Every dimension of the shape is there, even one that indexes no tensor. The problem may
/// name one of `shapes` by its file.
Layer read_problem(const yaml::Node& problem, const Shapes& shapes, Scopes& scopes, Notes& notes);

/// Removes the dimensions of size 1 that index no tensor, which no Einsum could name.
void drop_idle_dimensions(Workload& workload);

}  // namespace einloom::timeloop

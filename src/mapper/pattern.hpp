#pragma once

#include "mapper/problem.hpp"

namespace einloom::mapper {

/// A partial nest's nodes and gaps, outermost first. Throws Error for those that no search takes.
std::vector<Given> read_pattern(const Mapping& mapping, const Problem& problem);

/// Turns the pattern around, and narrows the problem's rules to what it leaves open, so that the
/// search does not find out only at the top of each nest.
void bind_pattern(Problem& problem);

/// The pattern with nothing in its gaps.
Draft bare_pattern(const Problem& problem);

/// The same above the keeps that the constraints ask for, each of one element. It fits wherever any
/// nest does, unless they also bound tiles or counts from below.
Draft plainest_draft(const Problem& problem);

/// For each dimension, the longest tile at the top of a keep's run.
Shape longest_reach(const Problem& problem, const Step& keep);

}  // namespace einloom::mapper

#include "mapper/mapspace.hpp"

#include "mapper/placements.hpp"

namespace einloom::mapper {

std::string describe_mapspace(const Problem& problem, bool any_shape) {
  const MapOptions& options = problem.options;
  if (problem.architecture.gpu) {
    return problem.has_pattern() ? "the given kernel"
                                 : "kernels with tiles of powers of two, and each technique";
  }
  return formatted("{}{} nests with {} tiles and direct reuse{}{}{}",
                   problem.has_pattern() ? "the given nest's completions to " : "",
                   options.by_level ? "level-by-level"
                   : any_shape      ? "all"
                                    : "interleaved",
                   options.exact_tiles ? "exact" : "nested ragged",
                   problem.timed ? ", at each depth" : "",
                   options.for_timeloop ? " that Timeloop can express" : "",
                   has_too_many_placements(problem)
                       ? ", in which a memory keeps all that it can or only what it must"
                       : "");
}

}  // namespace einloom::mapper

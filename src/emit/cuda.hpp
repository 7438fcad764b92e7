#pragma once

#include <string>
#include <vector>

#include "emit/plan.hpp"

namespace einloom::emit {

struct Request {
  std::string name;    ///< The launch function is `launch_` and this.
  Count resident = 1;  ///< The blocks on an SM for which the compiler must leave registers.
  std::vector<std::string> heading = {};  ///< Lines for the comment at the top.
};

struct CudaFile {
  std::string source;
  std::vector<std::string> notes;  ///< Where the kernel must depart from the mapping.
};

/// A kernel that does what the design's mapping says, with its launch function. The architecture
/// must be a GPU. Throws Error, with the reason, for a design outside the supported subset.
CudaFile write_cuda(const Design& design, const Request& request);

/// The plan that `write_cuda` follows, if there is one with which this many blocks fit on an SM.
std::optional<Plan> fitting_plan(const Design& design, Count resident);

}  // namespace einloom::emit

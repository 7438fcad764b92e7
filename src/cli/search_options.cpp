#include "cli/search_options.hpp"

#include "api/map.hpp"
#include "formats/numbers.hpp"
#include "formats/objective_text.hpp"

namespace einloom::cli {

std::vector<Option> SearchOptions::options() {
  return {
      {"--objective", &objective_, "NAME",
       "What to minimise: edp, energy or cycles. By default the design's own, or else edp"},
      {"--fresh", &flags_.fresh, "", "Search without the design's own mapping"},
      {"--by-level", &flags_.by_level, "", "Let all tensors enter a memory at the same loop"},
      {"--exact-tiles", &flags_.exact_tiles, "", "Allow no short last tile"},
      {"--no-fusion", &no_fusion_, "", "Run each Einsum of a cascade by itself"},
      {"--gap", &gap_, "PERCENT%", "End a search once it is proven that close to the best"},
      {"--time-limit", &time_limit_, "SECONDS", "End a design's search then, with the best so far"},
      {"--threads", &threads_, "N", "How many to use (one on each core)"}};
}

MapOptions SearchOptions::parsed() const {
  MapOptions options = flags_;
  options.fusion = !no_fusion_;
  if (objective_) options.objective = parse_objective({*objective_});
  if (gap_) options.gap = parse_share({*gap_}, "--gap");
  if (threads_) options.threads = parse_count({*threads_}, "--threads", 1, kMaxThreads);
  options.time_limit = parse_real({time_limit_}, "--time-limit");
  return options;
}

}  // namespace einloom::cli

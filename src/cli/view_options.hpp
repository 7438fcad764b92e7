#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/report.hpp"
#include "cli/shared_options.hpp"

namespace einloom::cli {

/// For the help of the commands that print a result.
inline constexpr const char* kLegend = R"(What the figures mean:
  Reads, Writes   Elements, summed over a memory's instances
  Tile            The most elements of a tensor that one instance holds
  Reuse           Operations for each element that enters the memory
  Uses            The bytes of one instance of a memory, or the instances of a fanout
  Busy cycles     For how long a level's busiest instance works. Blank without a bandwidth
  Utilisation     Operations over what all compute units could do in those cycles
  Energy          In pJ, where no unit is shown
--explain derives each count from the loops of the mapping.)";

/// --explain and --report, with the options that go with them.
class ViewOptions {
 public:
  /// The options of `shared`, and then these. They point into the two objects.
  std::vector<Option> options(SharedOptions& shared);

  /// Loads the network and, before any long work, throws Error for what these options get wrong.
  Network load(const SharedOptions& shared);

  /// Writes the command's own file and the page, prints the result with its explanation, and tells
  /// the notes and errors. A file that cannot be written does not keep the result from being shown.
  ExitStatus report(const SharedOptions& shared, const Network& network, const Result& result,
                    const std::function<void()>& write_own = {}) const;

 private:
  void load_beside(const SharedOptions& shared);

  bool explain_ = false;
  std::vector<std::string> focus_;
  std::optional<std::string> page_;
  std::vector<std::string> beside_files_;
  std::optional<std::string> window_at_;
  std::optional<std::string> window_steps_;
  ReportWindow window_;
  std::string beside_ = "null";  ///< Its `report_json`.
};

}  // namespace einloom::cli

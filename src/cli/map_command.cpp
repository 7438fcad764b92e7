#include <algorithm>

#include "api/convert.hpp"
#include "api/map.hpp"
#include "cli/command.hpp"
#include "cli/interrupt.hpp"
#include "cli/progress_bar.hpp"
#include "cli/search_options.hpp"
#include "cli/view_options.hpp"

namespace einloom::cli {
namespace {

constexpr const char* kSearchLegend = R"(

The column Search says 'proven' if nothing in the mapspace is better, or else by how much something
may be. The last line names the mapspace: the mappings that the search chooses among.)";

struct MapArguments {
  SharedOptions shared{Purpose::kSearch};
  ViewOptions views;
  SearchOptions search;
  bool front = false;
  bool for_timeloop = false;
  std::optional<std::string> save;
};

Mapped map_watched(Network network, const MapOptions& options) {
  const InterruptCatcher catcher;
  ProgressBar bar;
  return map(std::move(network), options, [&](const Progress& progress) {
    bar.show(progress);
    return !InterruptCatcher::caught();
  });
}

ExitStatus run(MapArguments& arguments) {
  MapOptions options = arguments.search.parsed();
  options.front = arguments.front;
  options.for_timeloop = arguments.for_timeloop;
  Network network = arguments.views.load(arguments.shared);
  if (arguments.save) check_savable(network, *arguments.save);
  const Mapped mapped = map_watched(std::move(network), options);
  return arguments.views.report(arguments.shared, mapped.network, mapped.result, [&] {
    if (arguments.save) save(mapped.network, *arguments.save);
  });
}

}  // namespace

Command map_command() {
  const auto arguments = std::make_shared<MapArguments>();
  Command command{"map", "Find the best mapping", arguments->views.options(arguments->shared),
                  [arguments] { return run(*arguments); }, kLegend + std::string(kSearchLegend)};
  std::ranges::copy(arguments->search.options(), std::back_inserter(command.options));
  command.options.insert(command.options.end(),
                         {{"--for-timeloop", &arguments->for_timeloop, "",
                           "Take only mappings that Timeloop can express"},
                          {"--front",
                           &arguments->front,
                           "",
                           "Also find every best trade of energy against cycles",
                           {"--csv"}},
                          {"--save", &arguments->save, "FILE",
                           "Write the mapping: .yaml or .json (the whole design), .py, .m "
                           "(MAESTRO) or .timeloop.yaml"}});
  return command;
}

}  // namespace einloom::cli

#include "api/evaluate.hpp"
#include "cli/command.hpp"
#include "cli/view_options.hpp"

namespace einloom::cli {

Command eval_command() {
  const auto shared = std::make_shared<SharedOptions>(Purpose::kCost);
  const auto views = std::make_shared<ViewOptions>();
  const auto run = [shared, views] {
    const Network network = views->load(*shared);
    return views->report(*shared, network, evaluate(network));
  };
  return {"eval", "Cost the given mapping, by formula", views->options(*shared), run, kLegend};
}

}  // namespace einloom::cli

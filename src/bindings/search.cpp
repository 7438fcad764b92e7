#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/convert.hpp"
#include "api/map.hpp"
#include "bindings/bindings.hpp"
#include "formats/numbers.hpp"
#include "formats/objective_text.hpp"

namespace einloom::bindings {
namespace {

/// A dataflow that could not be lowered is no obstacle to a search that leaves it aside.
void forget_mapping_errors(Network& network) {
  for (Layer& layer : network.layers) {
    if (layer.architecture && !layer.workload.einsums.empty()) layer.error.reset();
  }
}

std::pair<Network, Result> search(Network network, const std::optional<std::string>& objective,
                                  bool front, bool fresh, bool by_level, bool exact_tiles,
                                  bool for_timeloop, double time_limit, int threads, double gap,
                                  bool fusion) {
  MapOptions options{.front = front,
                     .fresh = fresh,
                     .by_level = by_level,
                     .exact_tiles = exact_tiles,
                     .for_timeloop = for_timeloop,
                     .time_limit = time_limit,
                     .threads = threads,
                     .fusion = fusion,
                     .gap = gap};
  if (objective) options.objective = parse_objective({*objective});
  if (fresh) forget_mapping_errors(network);
  bool interrupted = false;
  const auto watch = [&](const Progress&) {
    try {
      poll_signals();
    } catch (const nb::python_error& error) {
      const nb::gil_scoped_acquire lock;
      if (interrupted || !error.matches(PyExc_KeyboardInterrupt)) throw;
      interrupted = true;
    }
    return !interrupted;
  };
  Mapped mapped = map(std::move(network), options, watch);
  return {std::move(mapped.network), std::move(mapped.result)};
}

Network with_mappings(Network network, const std::vector<std::optional<Mapping>>& mappings) {
  for (std::size_t id = 0; id < network.layers.size(); ++id) {
    Layer& layer = network.layers[id];
    const std::optional<Mapping>& mapping = mappings.at(id);
    layer.mapping = mapping ? std::make_shared<const Mapping>(*mapping) : nullptr;
    if (mapping) layer.error.reset();
  }
  return network;
}

}  // namespace

void bind_search(nb::module_& module) {
  module.def("map", search, nb::arg("network"), nb::arg("objective").none(), nb::arg("front"),
             nb::arg("fresh"), nb::arg("by_level"), nb::arg("exact_tiles"), nb::arg("for_timeloop"),
             nb::arg("time_limit"), nb::arg("threads"), nb::arg("gap"), nb::arg("fusion"),
             Unlocked());
  module.def("with_mappings", with_mappings);
  module.def("save", save);
  module.def("parse_gap", [](const std::string& text) { return parse_share({text}, "gap"); });
  module.attr("MAX_THREADS") = kMaxThreads;
  module.attr("TIME_LIMIT") = MapOptions().time_limit;
}

}  // namespace einloom::bindings

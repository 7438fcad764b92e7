#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "api/timeline.hpp"
#include "bindings/bindings.hpp"
#include "formats/output_file.hpp"
#include "formats/results/timeline_text.hpp"

namespace einloom::bindings {
namespace {

/// The arguments of Python's Timeline.
nb::tuple timeline_tuple(const LayerTimeline& layer) {
  const nb::list tracks = decoded_list(layer.timeline.tracks);
  nb::list spans;
  for (const Timeline::Span& span : layer.timeline.spans) {
    spans.append(nb::make_tuple(tracks[span.track], decoded(kind_name(span.kind)),
                                decoded(span.label), span.begin, span.end));
  }
  return nb::make_tuple(tracks, spans, layer.timeline.whole, decoded(to_chart({&layer, 1})));
}

}  // namespace

void bind_timelines(nb::module_& module) {
  module.def("timeline", [](const Network& network, const Result& result, Count steps) {
    if (!result.layers.at(0).einsums.empty()) {
      throw Error(
          {}, "each Einsum of a cascade has its own timeline; simulate(trace=...) writes them all");
    }
    return timeline_tuple(timelines(network, result, steps, poll_signals).at(0));
  });
  module.def("check_timeline_steps", check_timeline_steps);
  module.def("check_writable", [](const std::string& path) { check_writable(path); });
  module.def(
      "write_trace",
      [](const Network& network, Result& result, const std::string& path,
         std::optional<Count> steps) { write_trace(network, result, path, steps, poll_signals); },
      nb::arg("network"), nb::arg("result"), nb::arg("path"), nb::arg("steps").none());
  module.attr("CHARTED_STEPS") = kChartedSteps;
}

}  // namespace einloom::bindings

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/explain.hpp"
#include "api/report.hpp"
#include "bindings/bindings.hpp"

namespace einloom::bindings {

void bind_reports(nb::module_& module) {
  using Names = std::vector<std::string>;
  module.def("explain_text", [](const Network& network, const Result& result, const Names& focus) {
    return decoded(explain_text(network, result, focus));
  });
  module.def("explain_json", [](const Network& network, const Result& result, const Names& focus) {
    return explain_json(network, result, focus);
  });
  module.def(
      "report_json",
      [](const Network& network, const Result& result, const std::map<std::string, Count>& at,
         Count steps) {
        return report_json(network, result, ReportWindow{at, steps});
      },
      Unlocked());
  module.def("comparison_json", [](const Network& network, const Result& result) {
    return report_json(network, result, std::nullopt);
  });
  module.attr("WINDOW_STEPS") = ReportWindow().steps;
}

}  // namespace einloom::bindings

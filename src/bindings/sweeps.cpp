#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "api/convert.hpp"
#include "bindings/bindings.hpp"
#include "sweep/writers.hpp"

namespace einloom::bindings {
namespace {

using sweep::Sweep;

InputFile read_model(const std::string& path, const Settings& settings) {
  nb::dict sizes;
  for (const auto& [name, value] : settings) sizes[name.c_str()] = value;
  const nb::object text =
      nb::module_::import_("einloom.onnx_reader").attr("native_text")(path, sizes);
  return make_input(nb::cast<std::string>(text), path + " (native)");
}

void run(Sweep& sweep, int threads, const nb::callable& watch) {
  const nb::gil_scoped_release unlocked;
  sweep.run(threads, [&] {
    poll_signals();
    const nb::gil_scoped_acquire lock;
    watch();
    return true;
  });
}

template <auto kWrite>
nb::object text_of(const Sweep& sweep) {
  std::string text;
  kWrite(sweep, {}, [&](std::string_view piece) { text += piece; });
  return decoded(text);
}

std::vector<sweep::TrafficCurve> curves_of(const Sweep& sweep) {
  const nb::gil_scoped_release unlocked;
  return traffic_curves(sweep.request(), sweep.space(), 0, [](const Progress&) {
    poll_signals();
    return true;
  });
}

}  // namespace

void bind_sweeps(nb::module_& module) {
  nb::class_<Sweep>(module, "Sweep")
      .def("__init__",
           [](Sweep* self, std::string_view request) {
             new (self) Sweep(sweep::read_request(request), read_model);
           })
      .def_static("open",
                  [](const std::string& path) { return new Sweep(sweep::ResultsReader(path)); })
      .def_static("is_results_file", sweep::is_results_file)
      .def_prop_ro("size", [](const Sweep& sweep) { return sweep.space().size(); })
      .def_prop_ro("done", [](const Sweep& sweep) { return sweep.rows().size(); })
      .def_prop_ro("batch", &Sweep::batch)
      .def("request", [](const Sweep& sweep) { return to_json(sweep.request()); })
      .def("keep_in", &Sweep::keep_in, Unlocked())
      .def("close", &Sweep::close)
      .def("run", run)
      .def(
          "lines_of",
          [](const Sweep& sweep, Count first, Count end) {
            return sweep.lines_of({first, end});
          },
          Unlocked())
      .def("add_lines", &Sweep::add_lines)
      .def("json", text_of<sweep::write_json>)
      .def("csv", text_of<sweep::write_csv>)
      .def("table", text_of<sweep::write_table>)
      .def("traffic", [](const Sweep& sweep) { return traffic_json(curves_of(sweep)); })
      .def("design",
           [](const Sweep& sweep, Count point) { return convert(sweep.design(point), "native"); });
}

}  // namespace einloom::bindings

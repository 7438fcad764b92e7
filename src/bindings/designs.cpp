#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/builtins.hpp"
#include "api/convert.hpp"
#include "api/evaluate.hpp"
#include "api/layers.hpp"
#include "api/load.hpp"
#include "bindings/bindings.hpp"
#include "formats/native/sections.hpp"
#include "formats/native/writer.hpp"
#include "formats/output_file.hpp"
#include "formats/results/writers.hpp"

namespace einloom::bindings {
namespace {

/// A source is a file's name, a dict, or a pair of a name and the text that it stands for.
InputFile input_of(nb::handle source) {
  if (nb::isinstance<nb::str>(source)) return open_input(nb::cast<std::string>(source));
  if (nb::isinstance<nb::tuple>(source)) {
    return make_input(nb::cast<std::string>(source[1]), nb::cast<std::string>(source[0]));
  }
  InputFile input = make_input("", "dict");
  input.tree = to_tree(source, "");
  return input;
}

Network load_sources(const nb::list& sources, const std::optional<std::string>& dataflow,
                     std::optional<Count> pes, const std::optional<std::string>& architecture,
                     const Settings& settings, const std::string& purpose) {
  std::vector<InputFile> files;
  for (const nb::handle source : sources) files.push_back(input_of(source));
  return load(files, {dataflow, pes, architecture, settings,
                      purpose == "search"    ? Purpose::kSearch
                      : purpose == "convert" ? Purpose::kConvert
                                             : Purpose::kAny});
}

Network with_mapping(const Network& network, const Mapping& mapping) {
  Network changed = network;
  const auto shared = std::make_shared<const Mapping>(mapping);
  for (Layer& layer : changed.layers) {
    if (!layer.architecture) continue;
    layer.mapping = shared;
    layer.error.reset();
  }
  return changed;
}

/// How the input was read, and which layers lost their mappings on the way.
nb::list remarks_on(const Network& network) {
  nb::list remarks = decoded_list(network.notes);
  for (const Layer& layer : network.layers) {
    if (!layer.error) continue;
    remarks.append(decoded(
        formatted("layer '{}' is written without a mapping: {}", layer.name, layer.error->what())));
  }
  return remarks;
}

}  // namespace

void bind_designs(nb::module_& module) {
  nb::class_<Mapping>(module, "Mapping").def("__init__", [](Mapping* self, nb::handle mapping) {
    new (self) Mapping(native::read_mapping(*to_tree(mapping, "mapping")));
  });

  nb::class_<Result>(module, "Result")
      .def("json", [](const Result& result) { return to_json(result); })
      .def("csv", [](const Result& result) { return decoded(to_csv(result)); })
      .def("table",
           [](const Result& result, bool details) { return decoded(to_table(result, details)); });

  nb::class_<Network>(module, "Network")
      .def("names",
           [](const Network& network) {
             nb::list names;
             for (const Layer& layer : network.layers) names.append(decoded(layer.name));
             return names;
           })
      .def("layer",
           [](const Network& network, std::size_t index) {
             return Network{{network.layers.at(index)}, network.objective, network.notes};
           })
      .def("only_layer", [](const Network& network,
                            const std::string& name) { return only_layer(network, name); })
      .def("remarks", remarks_on)
      .def("with_mapping", with_mapping)
      .def("validate", [](const Network& network) { resolved_cascade(network.layers.front()); })
      .def("native",
           [](const Network& network) {
             const Layer& layer = network.layers.front();
             return native::write_design(resolved_cascade(layer), layer.name);
           })
      .def("convert", [](const Network& network,
                         const std::string& format) { return convert(network, format); })
      .def("evaluate", [](const Network& network) { return evaluate(network, poll_signals); })
      .def(
          "simulate",
          [](const Network& network, Count max_operations) {
            return simulate(network, max_operations, poll_signals);
          },
          Unlocked());

  module.def("load", load_sources, nb::arg("sources"), nb::arg("dataflow").none(),
             nb::arg("pes").none(), nb::arg("arch").none(), nb::arg("settings"),
             nb::arg("purpose"));
  module.def("format_by_ending",
             [](const std::string& path) { return std::string(format_by_ending(path)); });
  module.def("write_file",
             [](const std::string& path, const std::string& text) { write_file(path, text); });
  module.def("builtins", [] {
    nb::list all;
    for (const Builtin& each : builtins()) {
      all.append(nb::make_tuple(std::string(each.name), std::string(each.kind()),
                                std::string(each.description())));
    }
    return all;
  });
  module.def("builtin_text",
             [](const std::string& name) { return std::string(find_builtin(name).text); });
  module.attr("SIMULATION_LIMIT") = kDefaultSimulationLimit;
}

}  // namespace einloom::bindings

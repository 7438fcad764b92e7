#include "api/load.hpp"

#include <algorithm>
#include <map>

#include "api/builtins.hpp"
#include "api/load_maestro.hpp"
#include "api/notes.hpp"
#include "api/onnx.hpp"
#include "formats/maestro/lowering.hpp"
#include "formats/native/constraints.hpp"
#include "formats/native/reader.hpp"
#include "formats/timeloop/reader.hpp"
#include "ir/design.hpp"

namespace einloom {
namespace {

using SharedArchitecture = std::shared_ptr<const Architecture>;

/// The native architecture that the options name, if any. MAESTRO's or Timeloop's joins `inputs`.
SharedArchitecture open_architecture(Inputs& inputs, const LoadOptions& options) {
  if (!options.architecture) return nullptr;
  const InputFile file = options.open(*options.architecture, "architecture");
  if (is_timeloop(file)) {
    if (inputs.timeloop.empty()) {
      throw Error(file.source,
                  "an architecture in Timeloop's format goes with one of its problems; 'einloom "
                  "convert' turns the two into a native file, which --arch takes");
    }
    inputs.timeloop.push_back(file);
    return nullptr;
  }
  if (format_of(file) == Format::kHardware) {
    inputs.add(file);
    return nullptr;
  }
  if (format_of(file) == Format::kDirectives) {
    throw Error(file.source, "this holds directives, and --arch takes an architecture");
  }
  if (inputs.hardware || options.pes) {
    throw Error({}, "--arch is a machine of its own; leave out --pes and MAESTRO's hardware file");
  }
  return std::make_shared<const Architecture>(native::read_architecture_of(file));
}

/// An architecture's names need match only one of the layers that share it.
void check_names(const Network& network) {
  const auto shares = [&](const Layer& layer) {
    return layer.architecture == network.layers.front().architecture;
  };
  if (std::ranges::all_of(network.layers, shares)) {
    return native::check_shared_names(network, *network.layers.front().architecture);
  }
  std::map<const Architecture*, Network> groups;
  for (const Layer& layer : network.layers)
    groups[layer.architecture.get()].layers.push_back(layer);
  for (const auto& [architecture, group] : groups) native::check_shared_names(group, *architecture);
}

/// Gives every layer `chosen`, or else its own architecture, or else MAESTRO's machine.
void settle_architecture(Network& network, SharedArchitecture chosen, const Inputs& inputs,
                         const LoadOptions& options) {
  const SharedArchitecture own = network.layers.front().architecture;
  const bool describes_hardware = inputs.hardware || options.pes;
  if (own && chosen) {
    network.notes.push_back(located(
        own->source, formatted("--arch {} replaces this architecture", *options.architecture)));
  } else if (own && describes_hardware) {
    throw Error(own->source,
                "--pes and a hardware file describe MAESTRO's machine, but this design has its "
                "own architecture; leave out one of the two");
  } else if (own) {
    return check_names(network);
  }
  if (!chosen && !describes_hardware && options.purpose == Purpose::kConvert) {
    return native::check_shared_names(network, {});
  }
  if (!chosen && !describes_hardware && inputs.directives.empty()) {
    throw Error((inputs.native.empty() ? inputs.timeloop : inputs.native).front().source,
                "the design needs 'architecture'; add one, or give --arch with a file or one of "
                "{}{}",
                builtin_names("architecture"),
                options.purpose == Purpose::kSearch ? "" : ", or give --dataflow");
  }
  if (!chosen) {
    chosen = std::make_shared<const Architecture>(
        maestro::open_architecture(load_hardware(inputs, options.pes, network.notes)));
  }
  native::check_shared_names(network, *chosen);
  for (Layer& layer : network.layers) {
    if (!layer.error) layer.architecture = chosen;
  }
}

void check_mappings(const Network& network, Purpose purpose) {
  if (purpose != Purpose::kCost) return;
  for (const Layer& layer : network.layers) {
    if (layer.error) continue;
    if (!layer.mapping) throw no_mapping(layer);
    check_complete(*layer.mapping);
  }
}

Network load_timeloop(const Inputs& inputs, const SharedArchitecture& chosen,
                      const LoadOptions& options) {
  for (const InputFile& file : inputs.timeloop) {
    if (!file.tree && format_of(file) == Format::kNative) continue;
    throw Error(file.source, "this is not one of Timeloop's files, so it cannot go with them");
  }
  if (options.dataflow) {
    throw Error({}, "--dataflow does not apply to Timeloop's files; 'einloom convert' them first");
  }
  if (!options.settings.empty()) {
    throw Error({}, "unknown parameter '{}'; Timeloop's files have none",
                options.settings.begin()->first);
  }
  Network network = timeloop::read_network(
      inputs.timeloop, options.purpose == Purpose::kSearch    ? timeloop::Use::kSearch
                       : options.purpose == Purpose::kConvert ? timeloop::Use::kConvert
                                                              : timeloop::Use::kCost);
  drop_repeats(network.notes);
  settle_architecture(network, chosen, inputs, options);
  check_mappings(network, options.purpose);
  return network;
}

}  // namespace

Network load(std::span<const InputFile> files, const LoadOptions& options) {
  if (files.empty()) throw Error({}, "there is no input");
  Inputs inputs;
  if (std::ranges::any_of(files, is_timeloop)) {
    inputs.timeloop.assign(files.begin(), files.end());
  } else {
    for (const InputFile& file : files) inputs.add(file);
  }
  const SharedArchitecture chosen = open_architecture(inputs, options);
  if (!inputs.timeloop.empty()) return load_timeloop(inputs, chosen, options);

  const bool has_directives = options.dataflow || !inputs.directives.empty();
  if (has_directives && !chosen && options.purpose != Purpose::kSearch) {
    return load_dataflows(inputs, options);
  }
  if (chosen && (options.dataflow || (has_directives && options.purpose == Purpose::kCost))) {
    throw Error({},
                "directives run only on MAESTRO's machine; leave out --arch, or let 'map' find a "
                "mapping for that architecture");
  }
  if (options.dataflow) throw Error({}, "a search finds its own mapping; leave out --dataflow");

  Network network = has_directives || inputs.native.empty()
                        ? load_without_dataflows(inputs, options.settings)
                        : native::read_network(inputs.native, options.settings);
  settle_architecture(network, chosen, inputs, options);
  check_mappings(network, options.purpose);
  return network;
}

Network load(std::span<const std::string> names, const LoadOptions& options) {
  std::vector<InputFile> files;
  LoadOptions remaining = options;
  for (const std::string& name : names) {
    files.push_back(is_onnx(name) ? read_onnx(name, options.settings) : open_input(name));
    if (is_onnx(name)) remaining.settings.clear();
  }
  return load(files, remaining);
}

}  // namespace einloom

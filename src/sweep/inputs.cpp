#include "sweep/inputs.hpp"

#include <algorithm>

#include "api/layers.hpp"
#include "api/load_maestro.hpp"
#include "api/onnx.hpp"
#include "formats/maestro/parser.hpp"
#include "formats/native/constraints.hpp"
#include "formats/native/reader.hpp"
#include "formats/native/yaml_writer.hpp"
#include "formats/numbers.hpp"
#include "formats/timeloop/templates.hpp"
#include "ir/names.hpp"
#include "ir/unknown_among.hpp"

namespace einloom::sweep {
namespace {

using Kind = Parameter::Kind;

/// A model is read anew for each combination of its open sizes.
constexpr Count kMaxModelReadings = 1000;

Count count_at(const Parameter& parameter, Count point) {
  return parse_count({parameter.value_at(point)}, parameter.name);
}

LoadOptions options_at(const Request& request, const Space& space, Count point) {
  LoadOptions options = request.load;
  for (const Parameter& each : space.parameters()) {
    if (each.kind == Kind::kArchitecture) options.architecture = each.value_at(point);
    if (each.kind == Kind::kDataflow) options.dataflow = each.value_at(point);
    if (each.kind == Kind::kPes) options.pes = count_at(each, point);
    if (each.kind == Kind::kSetting) options.settings[each.name] = count_at(each, point);
  }
  return options;
}

std::string model_key(std::string path, const Settings& settings) {
  for (const auto& [name, value] : settings) path += formatted(" {}={}", name, value);
  return path;
}

const std::vector<InputFile>& stored(const Request& request, const std::string& name) {
  const auto found = request.files.find(name);
  if (found == request.files.end()) throw Error({}, "the sweep does not hold '{}'", name);
  return found->second;
}

void check_known(const std::string& dimension, std::span<const std::string_view> known) {
  if (std::ranges::count(known, dimension) != 0) return;
  throw unknown_name("dimension", {dimension}, known);
}

void set_size(Network& network, const std::string& dimension, Count size) {
  std::vector<std::string_view> known;
  for (Layer& layer : network.layers) {
    for (Dimension& each : layer.workload.dimensions) {
      if (each.name == dimension) each.size = size;
      known.emplace_back(each.name);
    }
  }
  check_known(dimension, known);
}

void set_size(std::vector<maestro::LayerText>& layers, const std::string& dimension, Count size) {
  std::vector<std::string_view> known;
  for (maestro::LayerText& layer : layers) {
    for (int dim = 0; dim < maestro::kDims; ++dim) {
      const std::string_view name = maestro::kDimNames[dim];
      if (layer.declared[dim] == 0 && dim != maestro::kN) continue;
      if (name == dimension) layer.declared[dim] = size;
      known.push_back(name);
    }
  }
  check_known(dimension, known);
}

void set_bits(Network& network, const std::string& tensor, int bits) {
  for (Layer& layer : network.layers) {
    Widths& widths = layer.workload.bits;
    if (tensor.empty()) {
      widths = {bits, {}};
      continue;
    }
    for (const Einsum& einsum : layer.workload.einsums) {
      const std::optional<int> id = find_tensor(einsum, tensor);
      std::erase_if(widths.named, [&](const auto& entry) {
        return id && find_tensor(einsum, entry.first.text) == id;
      });
    }
    widths.named.emplace_back(Name{tensor}, bits);
  }
  native::check_shared_names(network, {});
}

template <typename Layers>
void set_sizes(Layers& layers, const Space& space, Count point) {
  for (const Parameter& each : space.parameters()) {
    if (each.kind == Kind::kSize) set_size(layers, each.subject(), count_at(each, point));
  }
}

bool has_dataflow(const InputFile& file) {
  const maestro::Document document = maestro::parse_document(file);
  return document.dataflow || std::ranges::any_of(document.layers, [](const auto& layer) {
           return layer.dataflow != nullptr;
         });
}

void keep_only(std::vector<maestro::LayerText>& layers, const std::string& name) {
  if (std::ranges::count(layers, name, &maestro::LayerText::name) == 0)
    throw unknown_among("layer", {name}, layers, &maestro::LayerText::name);
  std::erase_if(layers, [&](const maestro::LayerText& layer) { return layer.name != name; });
}

Loaded load_dataflows_at(Inputs inputs, LoadOptions options, const Space& space, Count point) {
  Loaded loaded{{}, {}, {}, true};
  loaded.hardware = load_hardware(inputs, options.pes, loaded.network.notes);
  if (!inputs.native.empty() && space.varies(Kind::kSize)) {
    // The sizes have the workload's own names, which a dataflow's layers have lost.
    Network network = native::read_network(inputs.native, std::exchange(options.settings, {}));
    set_sizes(network, space, point);
    inputs.native = {make_input(native::write_yaml(network), *inputs.native.front().source.file)};
  }
  loaded.dataflows = load_layers(inputs, options, loaded.network.notes);
  if (inputs.native.empty()) set_sizes(loaded.dataflows, space, point);
  return loaded;
}

}  // namespace

void gather_files(Request& request, const Space& space, const OnnxReader& read_model) {
  const auto gather = [&](const std::string& name, std::string_view kind) {
    if (request.files.contains(name)) return;
    const InputFile file = open_input(name, kind);
    request.files[name] = is_timeloop(file) ? timeloop::with_includes(file) : std::vector{file};
  };
  for (const std::string& name : request.inputs) {
    if (!is_onnx(name)) {
      gather(name, {});
      continue;
    }
    const Count run = space.run_within(Reach::kPes);
    if (space.size() / run > kMaxModelReadings) {
      throw Error({}, "{}: a sweep reads a model at most {} times; vary fewer of its sizes", name,
                  kMaxModelReadings);
    }
    for (Count point = 0; point < space.size(); point += run) {
      const Settings settings = options_at(request, space, point).settings;
      std::vector<InputFile>& parts = request.files[model_key(name, settings)];
      if (parts.empty()) parts = {read_model(name, settings)};
    }
  }
  if (request.load.architecture) gather(*request.load.architecture, "architecture");
  if (request.load.dataflow) gather(*request.load.dataflow, "dataflow");
  for (const Parameter& each : space.parameters()) {
    if (each.kind != Kind::kArchitecture && each.kind != Kind::kDataflow) continue;
    for (Count index = 0; index < each.values.size(); ++index) {
      gather(each.values.text(index), each.kind == Kind::kDataflow ? "dataflow" : "architecture");
    }
  }
}

Loaded load_point(const Request& request, const Space& space, Count point) {
  LoadOptions options = options_at(request, space, point);
  options.open = [&](const std::string& name, std::string_view) {
    return stored(request, name).back();
  };
  std::vector<InputFile> files;
  for (const std::string& name : request.inputs) {
    const auto& parts = stored(request, is_onnx(name) ? model_key(name, options.settings) : name);
    files.insert(files.end(), parts.begin(), parts.end());
  }
  if (std::ranges::any_of(request.inputs, is_onnx)) options.settings.clear();
  if (options.architecture) {
    const std::vector<InputFile>& parts = stored(request, *options.architecture);
    files.insert(files.end(), parts.begin(), parts.end() - 1);
  }

  Inputs inputs;
  if (std::ranges::none_of(files, is_timeloop)) {
    for (const InputFile& file : files) inputs.add(file);
  }
  bool native_machine = options.architecture.has_value();
  if (native_machine) {
    const InputFile& machine = stored(request, *options.architecture).back();
    native_machine = is_timeloop(machine) || format_of(machine) != Format::kHardware;
    if (!native_machine) inputs.add(machine);
  }
  const bool has_layers = !inputs.native.empty() || !inputs.directives.empty();
  const bool by_dataflow =
      has_layers && !native_machine && !request.search.fresh &&
      (options.dataflow || std::ranges::any_of(inputs.directives, has_dataflow));

  Loaded loaded;
  if (by_dataflow) {
    loaded = load_dataflows_at(inputs, options, space, point);
    if (request.layer) keep_only(loaded.dataflows, *request.layer);
  } else {
    loaded.fixed = request.fixed;
    options.purpose = request.fixed ? Purpose::kCost : Purpose::kSearch;
    loaded.network = load(files, options);
    if (request.layer) loaded.network = only_layer(std::move(loaded.network), *request.layer);
    set_sizes(loaded.network, space, point);
    if (!native_machine &&
        (inputs.hardware || options.pes || (has_layers && inputs.native.empty()))) {
      std::vector<std::string> told_already;
      loaded.hardware = load_hardware(inputs, options.pes, told_already);
    }
  }
  for (const Parameter& each : space.parameters()) {
    if (each.kind != Kind::kBits) continue;
    if (loaded.hardware) {
      throw Error({}, "MAESTRO's machine counts one byte an element, so '{}' would change nothing",
                  each.name);
    }
    set_bits(loaded.network, each.subject(), static_cast<int>(count_at(each, point)));
  }
  return loaded;
}

void set_hardware(maestro::Hardware& hardware, const std::string& key, const std::string& value) {
  const bool no_limit = value == kLeftOut && key.ends_with("_cstr");
  maestro::set_hardware_key(hardware, {key},
                            {no_limit ? std::to_string(maestro::kUnlimited) : value});
}

}  // namespace einloom::sweep

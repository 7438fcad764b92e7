#include "api/load_maestro.hpp"

#include <algorithm>
#include <filesystem>

#include "api/layers.hpp"
#include "formats/maestro/lowering.hpp"
#include "formats/maestro/parser.hpp"
#include "formats/maestro/standard_form.hpp"
#include "formats/native/constraints.hpp"
#include "formats/native/reader.hpp"
#include "ir/names.hpp"

namespace einloom {
namespace {

constexpr Count kDefaultPes = 256;

void append(maestro::Document part, maestro::Document& whole) {
  std::ranges::move(part.layers, std::back_inserter(whole.layers));
  if (!part.dataflow) return;
  if (whole.dataflow) {
    throw Error(part.dataflow->source, "only one dataflow can apply to all layers");
  }
  whole.dataflow = part.dataflow;
}

/// All of MAESTRO's files as one. It has layers exactly if there is no native file.
maestro::Document read_documents(const Inputs& inputs, const Settings& settings) {
  maestro::Document whole;
  for (const InputFile& file : inputs.directives) append(maestro::parse_document(file), whole);
  if (whole.layers.empty() && inputs.native.empty()) {
    throw Error({}, "there are no layers; give a file with a 'Network'");
  }
  if (whole.layers.empty()) return whole;
  if (!inputs.native.empty()) {
    throw Error(inputs.native.front().source,
                "this is not one of MAESTRO's files, so it cannot go with the layers of {}; if it "
                "is an architecture, give it with --arch",
                *whole.layers.front().source.file);
  }
  if (!settings.empty()) {
    throw Error({}, "unknown parameter '{}'; MAESTRO's files have none", settings.begin()->first);
  }
  return whole;
}

void note_replaced(const Layer& layer, std::vector<std::string>& notes) {
  if (layer.architecture) {
    notes.push_back(located(layer.architecture->source,
                            "the dataflow runs on MAESTRO's machine, not on this architecture"));
  }
  if (layer.mapping) {
    notes.push_back(located(layer.mapping->source, "the dataflow replaces this mapping"));
  }
  for (int tensor = 0; tensor <= layer.workload.einsums.front().output(); ++tensor) {
    if (own_width(layer.workload, tensor) == kDefaultBits) continue;
    notes.emplace_back("MAESTRO's machine counts one byte an element, so 'bits' is not used");
  }
}

bool is_contraction(const Einsum& einsum) {
  Architecture with_both_units;
  with_both_units.second_unit.emplace();
  return !runs_on_second_unit(einsum, with_both_units);
}

/// MAESTRO has one dimension of each kind, so plain ones that index the same tensors become one.
void merge_alike_dimensions(Workload& workload) {
  std::vector<Tensor>& tensors = workload.einsums.front().tensors;
  std::vector<IdSet> kinds(workload.dimensions.size());
  for (int id = 0; id < std::ssize(tensors); ++id) {
    for (const Term& term : tensors[id].terms) {
      if (term.coefficient != 1 || has(kinds[term.dimension], id) ||
          std::ranges::count(tensors[id].terms, term.rank, &Term::rank) > 1) {
        return;
      }
      kinds[term.dimension] |= only(id);
    }
  }
  std::vector<Dimension> merged;
  for (Tensor& tensor : tensors) tensor.terms.clear();
  for (auto kind = kinds.begin(); kind != kinds.end(); ++kind) {
    if (std::ranges::find(kinds, *kind) != kind) continue;
    Dimension& own = merged.emplace_back(workload.dimensions[kind - kinds.begin()].name, 1);
    for (std::size_t id = 0; id < kinds.size(); ++id) {
      if (kinds[id] == *kind) own.size = checked_mul(own.size, workload.dimensions[id].size);
    }
    for (int id = 0; id < std::ssize(tensors); ++id) {
      std::vector<Term>& terms = tensors[id].terms;
      if (has(*kind, id))
        terms.push_back({static_cast<int>(terms.size()), static_cast<int>(merged.size()) - 1});
    }
  }
  workload.dimensions = std::move(merged);
}

void add_native_layers(const Inputs& inputs, const Settings& settings, maestro::Document& document,
                       std::vector<std::string>& notes) {
  const Network network = native::read_network(inputs.native, settings);
  notes.insert(notes.end(), network.notes.begin(), network.notes.end());
  native::check_shared_names(network, {});
  // K is the sum of a GEMM but the filters of a CONV. Only a dataflow for a GEMM names M.
  const bool for_gemm =
      document.dataflow &&
      std::ranges::count(document.dataflow->directives, maestro::kM, &maestro::Directive::dim) != 0;
  const std::string name = std::filesystem::path(*inputs.native.front().source.file).stem();
  for (const Layer& layer : network.layers) {
    const bool is_split = layer.workload.einsums.size() > 1;
    const std::size_t before = document.layers.size();
    for (Layer& each : einsum_layers(layer)) {
      if (is_split && !is_contraction(each.workload.einsums.front())) continue;
      if (is_split && each.workload.einsums.front().tensors.size() == 3)
        merge_alike_dimensions(each.workload);
      document.layers.push_back(maestro::standard_form(each, for_gemm).text);
      document.layers.back().network = name;
      note_replaced(each, notes);
    }
    if (document.layers.size() == before) maestro::standard_form(layer, for_gemm);  // Refuses it.
    if (!is_split) continue;
    notes.emplace_back(
        "a dataflow takes a cascade's sums of products one by one, and leaves out its other "
        "Einsums");
  }
}

}  // namespace

std::vector<maestro::LayerText> load_layers(const Inputs& inputs, const LoadOptions& options,
                                            std::vector<std::string>& notes) {
  maestro::Document document = read_documents(inputs, options.settings);
  if (options.dataflow) {
    maestro::Document common = maestro::parse_document(options.open(*options.dataflow, "dataflow"));
    if (!common.layers.empty()) {
      throw Error(common.layers.front().source,
                  "a dataflow for all layers comes in a file with one 'Dataflow' and no layers");
    }
    append(std::move(common), document);
  }
  if (!inputs.native.empty()) add_native_layers(inputs, options.settings, document, notes);
  maestro::assign_dataflows(document.layers, document.dataflow, notes);
  return std::move(document.layers);
}

maestro::Hardware load_hardware(const Inputs& inputs, std::optional<Count> pes,
                                std::vector<std::string>& notes) {
  maestro::Hardware hardware;
  if (inputs.hardware) {
    const std::vector<std::string> keys = maestro::read_hardware(*inputs.hardware, hardware);
    if (!pes && std::ranges::count(keys, "num_pes") == 0) {
      notes.push_back(located(inputs.hardware->source,
                              "there is no 'num_pes', so there is 1 PE, as in MAESTRO"));
    }
  } else if (!pes) {
    hardware.pes = kDefaultPes;
    notes.push_back(
        formatted("costed on {} PEs with no limits; give a hardware file or --pes to change that",
                  kDefaultPes));
  }
  if (pes) hardware.pes = *pes;
  return hardware;
}

std::vector<maestro::LayerText> load_layers(std::span<const InputFile> files,
                                            const std::optional<std::string>& dataflow,
                                            std::vector<std::string>& notes) {
  Inputs inputs;
  for (const InputFile& file : files) {
    (format_of(file) == Format::kNative ? inputs.native : inputs.directives).push_back(file);
  }
  return load_layers(inputs, LoadOptions{.dataflow = dataflow}, notes);
}

Network load_dataflows(const Inputs& inputs, const LoadOptions& options) {
  Network network;
  const maestro::Hardware hardware = load_hardware(inputs, options.pes, network.notes);
  const std::vector<maestro::LayerText> layers = load_layers(inputs, options, network.notes);
  network.layers.reserve(layers.size());
  for (const maestro::LayerText& layer : layers) {
    network.layers.push_back(maestro::lower(layer, hardware, network.notes));
  }
  return network;
}

Network load_without_dataflows(const Inputs& inputs, const Settings& settings) {
  const maestro::Document document = read_documents(inputs, settings);
  Network network;
  if (!inputs.native.empty()) network = native::read_network(inputs.native, settings);
  std::shared_ptr<const maestro::Dataflow> dropped = document.dataflow;
  for (const maestro::LayerText& text : document.layers) {
    network.layers.push_back(maestro::lower_workload(text, network.notes));
    if (!dropped) dropped = text.dataflow;
  }
  if (dropped) {
    network.notes.push_back(
        located(dropped->source, "dataflows are not used here; only the layers are read"));
  }
  return network;
}

}  // namespace einloom

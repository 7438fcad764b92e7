#include "api/load.hpp"

#include <algorithm>
#include <filesystem>

#include "api/builtins.hpp"
#include "formats/maestro/lowering.hpp"
#include "formats/maestro/parser.hpp"
#include "formats/native/reader.hpp"

namespace einloom {
namespace {

constexpr Count kDefaultPes = 256;

enum class Format { kNative, kDirectives, kHardware };

Format format_of(const InputFile& file) {
  if (file.tree) return Format::kNative;
  if (maestro::starts_like_document(file)) return Format::kDirectives;
  if (maestro::starts_like_hardware(file)) return Format::kHardware;
  // Failing that, the name says which reader's message will help.
  if (!file.source.file->ends_with(".m")) return Format::kNative;
  return file.text.find('{') == std::string::npos ? Format::kHardware : Format::kDirectives;
}

maestro::Hardware hardware_of(const InputFile* file, const LoadOptions& options,
                              std::vector<std::string>& notes) {
  maestro::Hardware hardware;
  const bool has_pes =
      file != nullptr && std::ranges::count(maestro::read_hardware(*file, hardware), "num_pes") > 0;
  if (options.pes) {
    hardware.pes = *options.pes;
  } else if (file == nullptr) {
    hardware.pes = kDefaultPes;
    notes.push_back(
        formatted("costed on {} PEs with no limits; give a hardware file or --pes to change that",
                  kDefaultPes));
  } else if (!has_pes) {
    notes.push_back(
        located(file->source, "there is no 'num_pes', so there is 1 PE, as in MAESTRO"));
  }
  return hardware;
}

Network load_maestro(std::span<const InputFile> files, const LoadOptions& options) {
  std::vector<InputFile> documents;
  const InputFile* hardware_file = nullptr;
  for (const InputFile& file : files) {
    if (format_of(file) == Format::kDirectives) {
      documents.push_back(file);
    } else if (std::exchange(hardware_file, &file) != nullptr) {
      throw Error(file.source, "this is a second hardware file; give only one");
    }
  }
  Network network;
  const maestro::Hardware hardware = hardware_of(hardware_file, options, network.notes);
  const std::vector<maestro::LayerText> layers =
      load_layers(documents, options.dataflow, network.notes);
  network.layers.reserve(layers.size());
  for (const maestro::LayerText& layer : layers) {
    network.layers.push_back(maestro::lower(layer, hardware, network.notes));
  }
  return network;
}

}  // namespace

InputFile open_input(const std::string& name) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(name, ignored);
  const auto builtin = std::ranges::find(builtins(), name, &Builtin::name);
  if (builtin != builtins().end() && !is_regular_file(status)) {
    return make_input(std::string(builtin->text), name);
  }
  if (exists(status) || name.find_first_of("./") != std::string::npos) return read_input(name);
  std::vector<std::string_view> known;
  for (const Builtin& each : builtins()) known.push_back(each.name);
  throw unknown_name("file or built-in", {name}, known);
}

std::vector<maestro::LayerText> load_layers(std::span<const InputFile> files,
                                            const std::optional<std::string>& dataflow,
                                            std::vector<std::string>& notes) {
  std::vector<maestro::LayerText> layers;
  std::shared_ptr<const maestro::Dataflow> common;
  const auto add = [&](maestro::Document document) {
    std::ranges::move(document.layers, std::back_inserter(layers));
    if (!document.dataflow) return;
    if (common) throw Error(document.dataflow->source, "only one dataflow can apply to all layers");
    common = document.dataflow;
  };
  for (const InputFile& file : files) add(maestro::parse_document(file));
  if (layers.empty()) throw Error({}, "there are no layers; give a file with a 'Network'");
  if (dataflow) {
    maestro::Document document = maestro::parse_document(open_input(*dataflow));
    if (!document.layers.empty()) {
      throw Error(document.layers.front().source,
                  "a dataflow for all layers comes in a file with one 'Dataflow' and no layers");
    }
    add(std::move(document));
  }
  maestro::assign_dataflows(layers, common, notes);
  return layers;
}

Network load(std::span<const InputFile> files, const LoadOptions& options) {
  if (files.empty()) throw Error({}, "there is no input");
  const auto is_native = [](const InputFile& file) { return format_of(file) == Format::kNative; };
  const auto native = std::ranges::find_if(files, is_native);
  if (native == files.end()) return load_maestro(files, options);
  const auto other = std::ranges::find_if_not(files, is_native);
  if (other != files.end()) {
    throw Error(native->source, "this is not one of MAESTRO's files, so it cannot go with {}",
                *other->source.file);
  }
  if (options.dataflow || options.pes) {
    throw Error(native->source,
                "--dataflow and --pes are for MAESTRO's files, and this is not one");
  }
  return native::read_network(files);
}

Network load(std::span<const std::string> names, const LoadOptions& options) {
  std::vector<InputFile> files;
  for (const std::string& name : names) files.push_back(open_input(name));
  return load(files, options);
}

}  // namespace einloom

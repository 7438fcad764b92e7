#include "api/convert.hpp"

#include <algorithm>
#include <array>

#include "api/layers.hpp"
#include "formats/maestro/directive_writer.hpp"
#include "formats/native/yaml_writer.hpp"
#include "formats/output_file.hpp"
#include "formats/python/nest_writer.hpp"
#include "formats/timeloop/writer.hpp"
#include "ir/unknown_among.hpp"

namespace einloom {
namespace {

void check_plain(const Layer& layer, std::string_view format) {
  check_mapped(layer);
  if (!is_cascade(layer.workload, *layer.architecture, layer.mapping.get())) return;
  throw Error({},
              "{} has no cascades and no second compute unit, which '{}' needs (--no-fusion keeps "
              "connected layers apart)",
              format, layer.name);
}

/// For a format that has no words for time. It cannot hold a GPU's techniques. Returns a comment
/// for the file if some keep has a barrier, or other stages than reading the file would give it.
template <typename StagesWhenRead>
std::string timing_left_out(const Network& network, std::string_view comment,
                            const StagesWhenRead& stages_when_read) {
  bool differs = false;
  for (const Layer& layer : network.layers) {
    const Design design = resolved(layer);
    for (const Keep& keep : std::span(design.keeps).first(design.first_compute_keep())) {
      if (design.resident || keep.technique != Technique()) {
        throw Error({},
                    "the mapping of '{}' has 'hoist', 'async', 'vector', 'producers' or "
                    "'resident', which only the native format and a Python nest can express",
                    layer.name);
      }
      if (keep.parent == kNone) continue;
      differs = differs || keep.barrier ||
                keep.stages != stages_when_read(*design.level(keep.level).memory());
    }
  }
  return differs ? formatted("{}, so the cycles may differ from the mapping's.\n", comment) : "";
}

std::string timeloop_mapping(const Network& network) {
  check_plain(network.layers.front(), "Timeloop");
  const std::string comment = timing_left_out(
      network, "# Timeloop's mappings have no stages or barriers",
      [](const Memory& memory) { return memory.stages.empty() ? 0 : memory.stages.front(); });
  return comment + timeloop::write_mapping(resolved(network.layers.front()));
}

std::string python_nest(const Network& network) {
  return python::write_nest(resolved_cascade(network.layers.front()), network.layers.front().name);
}

std::string maestro_directives(const Network& network) {
  for (const Layer& layer : network.layers) check_plain(layer, "MAESTRO");
  const std::string comment =
      timing_left_out(network, "// Directives give every keep two stages and no barrier",
                      [](const Memory&) { return 2; });
  return maestro::write_directives(network) + comment;
}

struct OutputFormat {
  std::string_view name;
  std::vector<std::string_view> endings;
  std::string (*write)(const Network&);
  /// If it holds only one layer, what it calls that.
  std::string_view single = {};
  /// How to search for a mapping that it can express.
  std::string_view advice = {};
};

/// A longer ending comes before the one that it ends with.
const auto kFormats = std::to_array<OutputFormat>({
    {"timeloop",
     {".timeloop.yaml", ".timeloop.yml"},
     timeloop_mapping,
     "a mapping for Timeloop",
     "--for-timeloop"},
    {"native", {".yaml", ".yml"}, native::write_yaml},
    {"json", {".json"}, native::write_json},
    {"python", {".py"}, python_nest, "a Python nest"},
    {"maestro",
     {".m"},
     maestro_directives,
     {},
     "--by-level on three memories that each have 'keep: [input, weight, output]'"},
});

const OutputFormat& format_named(std::string_view name) {
  for (const OutputFormat& format : kFormats) {
    if (format.name == name) return format;
  }
  throw unknown_among("format", {std::string(name)}, kFormats, &OutputFormat::name);
}

const OutputFormat* find_by_ending(const std::string& path) {
  for (const OutputFormat& format : kFormats) {
    for (const std::string_view ending : format.endings) {
      if (path.ends_with(ending)) return &format;
    }
  }
  return nullptr;
}

const OutputFormat& format_for(const std::string& path) {
  if (const OutputFormat* format = find_by_ending(path)) return *format;
  std::string known;
  for (const OutputFormat& format : kFormats) {
    known += formatted("{}{} ({})", known.empty() ? "" : ", ", format.endings.front(), format.name);
  }
  throw Error({}, "cannot tell the format of '{}'; end its name with one of {}", path, known);
}

void check_layers(const Network& network, const OutputFormat& format) {
  if (format.single.empty() || network.layers.size() == 1) return;
  throw Error({}, "{} is that of one layer, and there are {}; choose one with --layer",
              format.single, network.layers.size());
}

std::string advice(const OutputFormat& format) {
  return format.advice.empty() ? ""
                               : formatted("; search with {}, or save as .yaml", format.advice);
}

}  // namespace

std::string convert(const Network& network, std::string_view format) {
  const OutputFormat& named = format_named(format);
  check_layers(network, named);
  return named.write(network);
}

std::string_view format_by_ending(const std::string& path) {
  const OutputFormat* format = find_by_ending(path);
  return format != nullptr ? format->name : "native";
}

void check_savable(const Network& network, const std::string& path) {
  check_layers(network, format_for(path));
  check_writable(path);
}

void save(const Network& network, const std::string& path) {
  const OutputFormat& format = format_for(path);
  check_layers(network, format);
  for (const Layer& layer : network.layers) {
    if (!layer.mapping) throw Error({}, "{} is not saved: '{}' has no mapping", path, layer.name);
  }
  std::string text;
  try {
    text = format.write(network);
  } catch (const Error& error) {
    throw Error({}, "{} is not saved: {}{}", path, error.what(), advice(format));
  }
  write_file(path, text);
}

}  // namespace einloom

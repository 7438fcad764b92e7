#include "formats/native/reader.hpp"

#include "formats/native/sections.hpp"
#include "formats/native/workload.hpp"
#include "formats/numbers.hpp"
#include "formats/objective_text.hpp"
#include "ir/names.hpp"

namespace einloom::native {
namespace {

constexpr std::size_t kMaxLayers = 100'000;

/// The top-level keys of all files, as one map.
yaml::Node merge(std::span<const InputFile> files, yaml::Documents& documents) {
  yaml::Node merged;
  merged.kind = yaml::Node::Kind::kMap;
  merged.source = files.front().source;
  for (const InputFile& file : files) {
    if (!file.tree && file.source.file->ends_with(".py")) {
      throw Error(
          file.source,
          "a Python nest is not read as a file; run it, and give its function to einloom.lift");
    }
    const std::vector<const yaml::Node*> roots =
        file.tree ? std::vector{file.tree.get()} : documents.parse(file.text, file.source);
    if (roots.empty()) throw Error(file.source, "the file is empty");
    for (const yaml::Node* root : roots) {
      if (const yaml::Node* version = root->find("version")) {
        if (parse_count(version->name("'version'"), "'version'") > kFormatVersion) {
          throw Error(version->source, "this einloom reads format version {}, not {}",
                      kFormatVersion, version->text);
        }
      }
      root->allow({"workload", "architecture", "mapping", "objective", "version"}, "a design");
      for (const yaml::Entry& entry : root->entries) {
        if (entry.key->text == "version") continue;
        if (const yaml::Node* earlier = merged.find(entry.key->text)) {
          throw Error(entry.key->source, "repeated key '{}'; {} has it too", entry.key->text,
                      *earlier->source.file);
        }
        merged.entries.push_back(entry);
      }
    }
  }
  return merged;
}

/// What a design gives to all its layers, unless one has its own.
struct Shared {
  std::shared_ptr<const Architecture> architecture;
  std::shared_ptr<const Mapping> mapping;

  void read(const yaml::Node& node) {
    if (const yaml::Node* own = node.find("architecture")) {
      architecture = std::make_shared<const Architecture>(read_architecture(*own));
    }
    if (const yaml::Node* own = node.find("mapping")) {
      mapping = std::make_shared<const Mapping>(read_mapping(*own));
    }
  }
};

/// Its `layers`, or else the workload itself.
std::vector<const yaml::Node*> layer_nodes(const yaml::Node& workload) {
  const yaml::Node* layers = workload.find("layers");
  if (layers == nullptr) {
    if (const yaml::Node* connected = workload.find("connected")) {
      throw Error(connected->source, "'connected' goes with 'layers'; remove it");
    }
    return {&workload};
  }
  for (const std::string_view key : {"einsum", "sizes"}) {
    if (const yaml::Node* stray = workload.find(key)) {
      throw Error(stray->source, "with 'layers', '{}' belongs inside each layer", key);
    }
  }
  if (layers->list("'layers'").empty()) throw Error(layers->source, "'layers' is empty");
  if (layers->items.size() > kMaxLayers) {
    throw Error(layers->source, "the limit is {} layers", kMaxLayers);
  }
  for (const yaml::Node* layer : layers->items) {
    layer->allow({"name", "einsum", "sizes", "bits", "architecture", "mapping", "whole"},
                 "a layer");
    layer->require("name", "a layer");
  }
  return layers->items;
}

Layer read_layer(const yaml::Node& node, Parameters& parameters, Shared shared) {
  Layer layer;
  layer.workload = read_workload(node, parameters);
  const yaml::Node* name = node.find("name");
  layer.name =
      name != nullptr ? name->scalar("'name'") : layer.workload.einsums.back().tensors.back().name;
  shared.read(node);
  layer.architecture = std::move(shared.architecture);
  layer.mapping = std::move(shared.mapping);
  if (const yaml::Node* whole = node.find("whole")) layer.whole = whole->names("'whole'");
  for (const Name& dimension : layer.whole) dimension_id(layer.workload, dimension);
  return layer;
}

}  // namespace

Architecture read_architecture_of(const InputFile& file) {
  yaml::Documents documents;
  const yaml::Node design = merge(std::span(&file, 1), documents);
  return read_architecture(design.require("architecture", "a file for --arch"));
}

Network read_network(std::span<const InputFile> files, const Settings& settings) {
  yaml::Documents documents;
  const yaml::Node design = merge(files, documents);
  const yaml::Node& workload = design.require("workload", "the design");
  workload.allow({"name", "einsum", "sizes", "bits", "layers", "parameters", "notes", "connected"},
                 "'workload'");
  Parameters parameters(workload.find("parameters"), settings);
  Shared common;
  common.read(design);

  Network network;
  if (const yaml::Node* notes = workload.find("notes")) {
    for (const Name& note : notes->names("'notes'")) network.notes.push_back(note.text);
  }
  read_optional(workload, "connected", network.connected, parse_bool);
  for (const yaml::Node* node : layer_nodes(workload)) {
    const Layer& layer = network.layers.emplace_back(read_layer(*node, parameters, common));
    if (!layer.architecture != !network.layers.front().architecture) {
      throw Error(node->source,
                  "only some layers have an 'architecture'; give the design one for the others");
    }
    if (const yaml::Node* whole = node->find("whole"); whole != nullptr && !network.connected) {
      throw Error(whole->source, "'whole' needs 'connected: true' beside 'layers'");
    }
  }
  if (const yaml::Node* bits = workload.find("bits");
      bits != nullptr && workload.find("layers") != nullptr) {
    inherit_widths(read_widths(*bits), network.layers);
  }
  if (common.mapping.use_count() == 1) {
    network.notes.push_back(
        located(common.mapping->source, "this mapping is not used, since every layer has its own"));
  }
  if (common.architecture.use_count() == 1) {
    network.notes.push_back(
        located(common.architecture->source,
                "this architecture is not used, since every layer has its own"));
  }
  read_optional(design, "objective", network.objective,
                [](const Name& name, std::string_view) { return parse_objective(name); });
  parameters.check_all_used();
  return network;
}

}  // namespace einloom::native

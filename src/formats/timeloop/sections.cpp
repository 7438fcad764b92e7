#include "formats/timeloop/sections.hpp"

#include <algorithm>
#include <filesystem>

#include "formats/numbers.hpp"
#include "formats/timeloop/reader.hpp"
#include "formats/timeloop/templates.hpp"

namespace einloom::timeloop {
namespace {

constexpr std::size_t kMaxProblems = 4096;
constexpr std::size_t kMaxSectionMebibytes = 1;
constexpr std::size_t kMaxKeys = 4096;

/// Adds the length of a node's text, with its aliases written out, to `bytes`.
void measure(const yaml::Node& node, const yaml::Node& section, std::size_t& bytes) {
  bytes += node.text.size() + 2;
  if (bytes > kMaxSectionMebibytes << 20) {
    throw Error(section.source, "'{}' is over the limit of {} MiB, with its aliases written out",
                section.text, kMaxSectionMebibytes);
  }
  if (node.entries.size() > kMaxKeys) {
    throw Error(node.source, "the limit is {} keys in a map", kMaxKeys);
  }
  for (const yaml::Node* item : node.items) measure(*item, section, bytes);
  for (const auto& [key, value] : node.entries) {
    measure(*key, section, bytes);
    measure(*value, section, bytes);
  }
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains_any(std::string_view text, Keywords parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool has_timeloop_keys(const yaml::Node& root) {
  if (root.find("workload") != nullptr) return false;
  return std::ranges::any_of(root.entries, [](const yaml::Entry& entry) {
    const std::string& key = entry.key->text;
    const yaml::Node& value = *entry.value;
    if (key == "mapping") return !value.items.empty() && value.items[0]->find("target") != nullptr;
    if (key == "architecture" || key == "arch") {
      return field(value, {"subtree", "local", "nodes", "storage", "arithmetic"}) != nullptr;
    }
    return is_one_of(key, {"problem", "mapper", "mapspace", "ERT", "ART", "compound_components"}) ||
           key.ends_with("constraints");
  });
}

/// Whether a section on sparsity asks for anything.
bool has_content(const yaml::Node& section) {
  if (section.kind != yaml::Node::Kind::kMap) return !is_empty(section);
  return std::ranges::any_of(section.entries, [](const yaml::Entry& entry) {
    return entry.key->text != "version" && !is_empty(*entry.value);
  });
}

void check_environment(const yaml::Node& globals) {
  const yaml::Node* variables = field(globals, "environment_variables");
  if (variables == nullptr) return;
  for (const yaml::Entry& entry : variables->map("'environment_variables'")) {
    const std::string& name = entry.key->text;
    if (name.starts_with("TIMELOOP_") && !contains_any(name, {"_STAT", "_PRINT", "_TRAC"})) {
      throw not_modelled(entry.key->source, name, "the variants of Timeloop's model");
    }
  }
}

class Gatherer {
 public:
  explicit Gatherer(Notes& notes) : notes_(notes) {}

  void add(const yaml::Node& key, const yaml::Node& value) {
    const std::string name = keyword(key.text);
    if (is_empty(value) || contains(name, "ignore")) return;
    if (name == "ERT" || name == "ART") {
      return set_once(name == "ERT" ? sections_.energies : sections_.areas, key, value);
    }
    std::size_t bytes = 0;
    if (name == "problem") {
      if (sections_.problems.size() == kMaxProblems) {
        throw Error(key.source, "the limit is {} problems", kMaxProblems);
      }
      sections_.problems.push_back(&value);
    } else if (name == "shape") {
      const yaml::Node*& shape = sections_.shapes[stem_of(*key.source.file)];
      if (shape == nullptr || !value.anchored) set_once(shape, key, value);
    } else if (name == "architecture" || name == "arch") {
      set_once(sections_.architecture, key, value);
    } else if (name == "variables") {
      set_once(sections_.variables, key, value);
    } else if (name == "mapper") {
      set_once(sections_.mapper, key, value);
    } else if (name == "mapping" || name == "mapspace" || name.ends_with("constraints")) {
      (name == "mapping" ? sections_.mappings : sections_.constraints).push_back(&value);
      return measure(value, key, directive_bytes_);
    } else {
      return add_unread(name, key, value);
    }
    measure(value, key, bytes);
  }

  Sections finish() && {
    note_unused_shapes();
    if (components_ != nullptr && sections_.energies == nullptr) {
      notes_.push_back(located(components_->source,
                               "compound components are for Accelergy; to use their energies, "
                               "pass the ERT file that it writes"));
    }
    return std::move(sections_);
  }

 private:
  static void set_once(const yaml::Node*& section, const yaml::Node& key, const yaml::Node& value) {
    if (section != nullptr) {
      throw Error(key.source, "repeated key '{}'; {} has it too", key.text, *section->source.file);
    }
    section = &value;
  }

  void note_unused_shapes() {
    Shapes unused = sections_.shapes;
    for (const yaml::Node* problem : sections_.problems) {
      if (const yaml::Node* own = field(*problem, "shape")) unused.erase(stem_of(own->text));
    }
    for (const auto& [name, shape] : unused) {
      if (shape->anchored) continue;
      notes_.push_back(
          located(shape->source,
                  formatted("this shape is not used, since no problem has 'shape: {}'", name)));
    }
  }

  void check_model(const yaml::Node& model) {
    allow_fields(model, {"version", "verbose", "out_prefix", "auto_bypass_on_failure"}, "'model'");
    const yaml::Node* flag = field(model, "auto_bypass_on_failure");
    if (flag == nullptr || !parse_bool(flag->name("it"), "'auto_bypass_on_failure'")) return;
    notes_.push_back(located(
        flag->source, "'auto_bypass_on_failure' is not used: tiles that do not fit are an error"));
  }

  void add_unread(const std::string& name, const yaml::Node& key, const yaml::Node& value) {
    if (name == "sparse_optimizations") {
      if (has_content(value)) throw not_modelled(key.source, key.text, "sparsity");
    } else if (name == "layout") {
      throw not_modelled(key.source, key.text, "data layouts and bank conflicts");
    } else if (name == "workload") {
      throw Error(key.source,
                  "'workload' is a native key, so it cannot go with Timeloop's files; turn those "
                  "into the native format with 'einloom convert'");
    } else if (name == "globals") {
      check_environment(value);
    } else if (name == "model") {
      check_model(value);
    } else if (name.ends_with("components")) {
      if (components_ == nullptr && has_content(value)) components_ = &key;
    } else if (!value.anchored && !is_one_of(name, {"dumped_by_timeloop_front_end", "version"})) {
      notes_.push_back(located(
          key.source, formatted("'{}' is not used, since Timeloop has no such section", key.text)));
    }
  }

  Notes& notes_;
  Sections sections_;
  const yaml::Node* components_ = nullptr;
  std::size_t directive_bytes_ = 0;
};

}  // namespace

std::string stem_of(const std::string& path) { return std::filesystem::path(path).stem(); }

bool recognises(const InputFile& file) {
  if (file.tree) return false;
  const std::string_view text = file.text;
  if (file.source.file->ends_with(".cfg")) return contains_any(text, {"arch", "problem"});
  // Most native files are told without being parsed twice.
  const bool plausible =
      contains_any(text, {"problem", "subtree", "local", "nodes", "arithmetic", "target", "mapper",
                          "mapspace", "constraints", "tables", "components", "include"});
  if (!plausible) return false;
  try {
    yaml::Documents documents(yaml::Dialect::kTimeloop);
    return std::ranges::any_of(documents.parse(text, file.source),
                               [](const yaml::Node* root) { return has_timeloop_keys(*root); });
  } catch (const Error&) {
    return !contains_any(text, {"einsum", "levels:", "nest:"});
  }
}

Sections gather_sections(std::span<const InputFile> files, yaml::Documents& documents,
                         Notes& notes) {
  Gatherer gatherer(notes);
  for (const InputFile& given : files) {
    if (given.source.file->ends_with(".cfg")) {
      throw Error(given.source, "Timeloop's libconfig files are not read; write this one as YAML");
    }
    bool any_root = false;
    for (const InputFile& file : with_includes(given)) {
      for (const yaml::Node* root : documents.parse(file.text, file.source)) {
        any_root = true;
        for (const auto& [key, value] : root->map("one of Timeloop's files")) {
          gatherer.add(*key, *value);
        }
      }
    }
    if (!any_root) notes.push_back(located(given.source, "the file is empty"));
  }
  return std::move(gatherer).finish();
}

}  // namespace einloom::timeloop

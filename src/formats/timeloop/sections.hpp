#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "formats/input_file.hpp"
#include "formats/timeloop/fields.hpp"

namespace einloom::timeloop {

/// The sections named `shape`, by the stem of their file. A problem may name one.
using Shapes = std::map<std::string, const yaml::Node*>;

/// The values of the top-level keys of all files, which Timeloop reads as one document.
struct Sections {
  std::vector<const yaml::Node*> problems;  ///< Each is a layer.
  Shapes shapes;
  const yaml::Node* architecture = nullptr;
  const yaml::Node* variables = nullptr;
  const yaml::Node* mapper = nullptr;
  std::vector<const yaml::Node*> mappings;
  std::vector<const yaml::Node*> constraints;
  const yaml::Node* energies = nullptr;  ///< The ERT.
  const yaml::Node* areas = nullptr;     ///< The ART.
};

/// A file's name without its folder and its ending.
std::string stem_of(const std::string& path);

/// Throws Error for Jinja other than `include_text`, and for a section that is not modelled or is
/// past the limits. The nodes belong to `documents`.
Sections gather_sections(std::span<const InputFile> files, yaml::Documents& documents,
                         Notes& notes);

}  // namespace einloom::timeloop

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input_file.hpp"

namespace einloom {

/// The file at `name`, or else the built-in of that name. If there is neither, the error offers the
/// built-ins of `kind`, or all of them.
InputFile open_input(const std::string& name, std::string_view kind = {});

enum class Format { kNative, kDirectives, kHardware };

/// Tells a file's format from its content.
Format format_of(const InputFile& file);

/// Timeloop's files are YAML too, so this tells them from native ones.
bool is_timeloop(const InputFile& file);

/// A command's files, by format.
struct Inputs {
  std::vector<InputFile> native;
  std::vector<InputFile> directives;  ///< MAESTRO's mapping, model and dataflow files.
  std::optional<InputFile> hardware;  ///< MAESTRO's.
  std::vector<InputFile> timeloop;    ///< If one file is Timeloop's, all are here.

  /// Throws Error for a second hardware file.
  void add(const InputFile& file);
};

}  // namespace einloom

#pragma once

#include <optional>
#include <span>
#include <string>

#include "formats/input_file.hpp"
#include "formats/maestro/syntax.hpp"
#include "ir/network.hpp"

namespace einloom {

/// Both apply to MAESTRO's files only.
struct LoadOptions {
  std::optional<std::string> dataflow;  ///< A file or a built-in, for every layer.
  std::optional<Count> pes;
};

/// The file at `name`, or else the built-in of that name.
InputFile open_input(const std::string& name);

/// The layers of MAESTRO's mapping, model and dataflow files, each with its dataflow.
std::vector<maestro::LayerText> load_layers(std::span<const InputFile> files,
                                            const std::optional<std::string>& dataflow,
                                            std::vector<std::string>& notes);

/// Tells each file's format from its content. Throws Error for input that cannot be read.
Network load(std::span<const InputFile> files, const LoadOptions& options = {});
Network load(std::span<const std::string> names, const LoadOptions& options = {});

}  // namespace einloom

#include "api/convert.hpp"
#include "cli/command.hpp"
#include "cli/shared_options.hpp"
#include "formats/output_file.hpp"

namespace einloom::cli {
namespace {

struct ConvertOptions {
  SharedOptions shared{Purpose::kConvert};
  std::optional<std::string> format;
  std::optional<std::string> output;
};

ExitStatus run(const ConvertOptions& options) {
  const Network network = options.shared.load();
  const std::string text = convert(
      network, options.format ? *options.format : format_by_ending(options.output.value_or("")));
  options.output ? write_file(*options.output, text) : print(text);
  // A layer whose mapping could not be read is written without one.
  std::vector<LayerResult> layers;
  for (const Layer& layer : network.layers) layers.push_back({layer.name, {}, {}, layer.error});
  return tell_outcome(network.notes, layers);
}

}  // namespace

Command convert_command() {
  const auto options = std::make_shared<ConvertOptions>();
  Command command{"convert", "Write a design or its mapping in another format",
                  options->shared.options(), [options] { return run(*options); }};
  command.options.push_back({"--to", &options->format, "FORMAT",
                             "native, json, python, maestro or timeloop. By default, as the ending "
                             "of -o says, or else native"});
  command.options.push_back(
      {"-o,--output", &options->output, "FILE", "Where to write, in place of standard output"});
  return command;
}

}  // namespace einloom::cli

#include <set>

#include "api/emit.hpp"
#include "cli/command.hpp"
#include "cli/shared_options.hpp"
#include "formats/output_file.hpp"

namespace einloom::cli {
namespace {

struct EmitArguments {
  SharedOptions shared{Purpose::kSearch};
  EmitOptions options;
  std::optional<std::string> output;
};

ExitStatus run(const EmitArguments& arguments) {
  if (arguments.output) arguments.shared.check_output("-o", *arguments.output, ".cu");
  const emit::CudaFile file = emit_cuda(arguments.shared.load(), arguments.options);
  arguments.output ? write_file(*arguments.output, file.source) : print(file.source);
  return tell_outcome(file.notes, {});
}

}  // namespace

Command emit_command() {
  const auto arguments = std::make_shared<EmitArguments>();
  Command command{"emit", "Write a CUDA kernel that follows the given mapping, or the best",
                  arguments->shared.options(), [arguments] { return run(*arguments); }};
  const std::set<std::string> inputs{"FILE", "--arch", "--set", "--layer"};
  std::erase_if(command.options, [&](const Option& each) { return !inputs.contains(each.name); });
  command.options.insert(
      command.options.end(),
      {{"-o,--output", &arguments->output, "FILE", "Where to write, in place of standard output"},
       {"--name", &arguments->options.name, "NAME", "The launch function is launch_NAME"},
       {"--fresh", &arguments->options.fresh, "", "Search without the design's own mapping"}});
  return command;
}

}  // namespace einloom::cli

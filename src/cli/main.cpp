#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/file_guard.hpp"
#include "cli/maestro_command.hpp"
#include "ir/unknown_among.hpp"

namespace einloom::cli {
namespace {

CLI::Option* add_value(CLI::App& parser, const Option& option, bool& value) {
  return parser.add_flag(option.name, value, option.help);
}

template <typename Value>
CLI::Option* add_value(CLI::App& parser, const Option& option, Value& value) {
  CLI::Option* added =
      parser.add_option(option.name, value, option.help)->type_name(option.placeholder);
  if constexpr (std::is_same_v<Value, std::string>) added->capture_default_str();
  // An option that repeats takes one value each time, and leaves the files after it alone.
  return option.name.starts_with('-') ? added->allow_extra_args(false) : added->required();
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App& parser = *app.add_subcommand(command.name, command.description);
  parser.footer(command.footer);
  for (const Option& option : command.options) {
    CLI::Option* added =
        std::visit([&](auto* value) { return add_value(parser, option, *value); }, option.value);
    for (const std::string& other : option.excludes) added->excludes(other);
  }
}

/// Throws the Error, with a suggestion, for the first option that the parser has left over.
void check_known(const CLI::App& parser) {
  std::vector<std::string> names;
  for (const CLI::Option* option : parser.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : parser.remaining()) {
    if (!word.starts_with("--") || word == "--") continue;
    throw unknown_among("option", {word.substr(0, word.find('='))}, names);
  }
}

ExitStatus run(int argc, char** argv) {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  // MAESTRO's flags follow rules of their own.
  if (!arguments.empty() && arguments.front() == "maestro") {
    return maestro_command(std::span(arguments).subspan(1));
  }
  CLI::App app("The exact cost and the best mapping of a tensor workload on an accelerator.",
               "einloom");
  app.set_version_flag("--version", "einloom " EINLOOM_VERSION);
  app.require_subcommand(1);
  app.footer("Try: einloom map resnet50 --arch eyeriss");
  const std::vector<Command> commands{
      eval_command(),    simulate_command(), map_command(),  sweep_command(),
      convert_command(), emit_command(),     list_command(), show_command(),
  };
  for (const Command& command : commands) add_command(app, command);
  app.add_subcommand("maestro", "Run with MAESTRO's flags, report and CSV");
  if (arguments.empty()) {
    print(app.help());
    return kSuccess;
  }
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands(nullptr)) names.push_back(command->get_name());
  if (!arguments.front().starts_with('-') && std::ranges::count(names, arguments.front()) == 0) {
    throw unknown_name("command", {std::string(arguments.front())}, names);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) {
      for (const CLI::App* chosen : app.get_subcommands()) check_known(*chosen);
    }
    std::ostringstream help;
    if (app.exit(error, help) != 0) return kBadInput;
    print(help.str());
    return kSuccess;
  }
  for (const Command& command : commands) {
    if (!app.got_subcommand(command.name)) continue;
    check_outputs(command);
    return command.run();
  }
  throw Error({}, "'maestro' must be the first argument");
}

}  // namespace
}  // namespace einloom::cli

int main(int argc, char** argv) {
  using namespace einloom::cli;
  prepare_console();
  try {
    return run(argc, argv);
  } catch (const einloom::Error& error) {
    tell("error", error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    tell("error", "out of memory");
    return kBadInput;
  } catch (const std::exception& error) {
    tell("internal error, please report it", error.what());
    return kOurFault;
  }
}

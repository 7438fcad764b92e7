#include "cli/file_guard.hpp"

#include <algorithm>
#include <filesystem>

namespace einloom::cli {
namespace {

namespace fs = std::filesystem;

struct NamedPath {
  std::string option;
  std::string path;
};

std::vector<NamedPath> values_of(const Command& command,
                                 std::initializer_list<std::string_view> names) {
  std::vector<NamedPath> all;
  for (const Option& option : command.options) {
    if (std::ranges::count(names, option.name) == 0) continue;
    const std::string name = option.name.substr(0, option.name.find(','));
    if (const auto* one = std::get_if<std::optional<std::string>*>(&option.value);
        one != nullptr && **one) {
      all.push_back({name, ***one});
    } else if (const auto* many = std::get_if<std::vector<std::string>*>(&option.value)) {
      for (const std::string& path : **many) all.push_back({name, path});
    }
  }
  return all;
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return is_regular_file(one, ignored) && equivalent(one, other, ignored);
}

bool would_be_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  if (exists(one, ignored)) return is_same_file(one, other);
  return weakly_canonical(absolute(one, ignored), ignored) ==
         weakly_canonical(absolute(other, ignored), ignored);
}

}  // namespace

void check_outputs(const Command& command) {
  const std::vector<NamedPath> inputs =
      values_of(command, {"FILE", "--arch", "--dataflow", "--beside"});
  const std::vector<NamedPath> outputs =
      values_of(command, {"-o,--output", "--save", "--trace", "--report", "--results"});
  for (const NamedPath& output : outputs) {
    for (const NamedPath& input : inputs) {
      if (!is_same_file(input.path, output.path)) continue;
      throw Error({}, "{} would replace the input {}; name another file", output.option,
                  input.path);
    }
    for (const NamedPath* other = outputs.data(); other != &output; ++other) {
      if (!would_be_same_file(other->path, output.path)) continue;
      throw Error({}, "{} would replace what {} writes to {}; name another file", output.option,
                  other->option, other->path);
    }
  }
}

}  // namespace einloom::cli

#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/load.hpp"
#include "cli/command.hpp"

namespace einloom::cli {

/// Reads an option's values, which are like `example`: names with whole numbers.
std::map<std::string, Count> parse_assignments(std::span<const std::string> assignments,
                                               std::string_view option, std::string_view example);

/// Those of --set.
Settings parse_settings(std::span<const std::string> assignments);

/// The options of every command that reads a design and prints a result.
class SharedOptions {
 public:
  explicit SharedOptions(Purpose purpose) : purpose_(purpose) {}

  /// FILE, --arch, --set, --pes, --layer; unless to convert, --json, --csv and --details; and
  /// unless for a search, --dataflow. They point into this object.
  std::vector<Option> options();

  const std::vector<std::string>& files() const { return files_; }
  const std::optional<std::string>& layer() const { return layer_; }
  LoadOptions load_options() const;
  Network load() const;

  /// For a file that is no design, and is usually named with `ending`. Throws Error if it cannot be
  /// written, or would replace a design, as in `--report design.yaml` with the page's name
  /// forgotten.
  void check_output(std::string_view option, const std::string& path,
                    std::string_view ending) const;

  /// The result in the chosen form.
  std::string text(const Result& result) const;
  bool json() const { return json_; }
  /// The files and built-ins that make the design.
  std::vector<std::string> input_names() const;

 private:
  Purpose purpose_;
  std::vector<std::string> files_;
  std::optional<std::string> architecture_;
  std::vector<std::string> settings_;
  std::optional<std::string> dataflow_;
  std::optional<std::string> pes_;
  std::optional<std::string> layer_;
  bool json_ = false;
  bool csv_ = false;
  bool details_ = false;
};

}  // namespace einloom::cli

#include "cli/shared_options.hpp"

#include <algorithm>
#include <array>

#include "api/builtins.hpp"
#include "api/layers.hpp"
#include "formats/numbers.hpp"
#include "formats/output_file.hpp"
#include "formats/results/writers.hpp"
#include "formats/text.hpp"

namespace einloom::cli {

std::map<std::string, Count> parse_assignments(std::span<const std::string> assignments,
                                               std::string_view option, std::string_view example) {
  std::map<std::string, Count> values;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == assignment.size()) {
      throw Error({}, "{} takes NAME=VALUE, such as {}, not '{}'", option, example, assignment);
    }
    const std::string name(trimmed(assignment.substr(0, equals)));
    const Count value =
        parse_count({assignment.substr(equals + 1)}, formatted("{} {}", option, name), 0);
    if (!values.emplace(name, value).second) throw Error({}, "{} has '{}' twice", option, name);
  }
  return values;
}

Settings parse_settings(std::span<const std::string> assignments) {
  return parse_assignments(assignments, "--set", "batch=4");
}

std::vector<Option> SharedOptions::options() {
  std::vector<Option> all{
      {"FILE", &files_, "",
       "Native YAML or JSON, ONNX, MAESTRO's or Timeloop's files, or a built-in from 'einloom "
       "list'"},
      {"--arch", &architecture_, "NAME|FILE",
       "The architecture: a file, or one of " + builtin_names("architecture")},
      {"--set", &settings_, "NAME=VALUE", "A parameter of the workload, such as batch=4"},
      {"--pes", &pes_, "N", "The PEs of MAESTRO's machine (the hardware file's, or else 256)"},
      {"--layer", &layer_, "NAME",
       "Only the layers of this name, or this Einsum of a cascade without a mapping"},
  };
  if (purpose_ != Purpose::kConvert) {
    all.push_back({"--json", &json_, "", "Print JSON"});
    all.push_back({"--csv", &csv_, "", "Print CSV", {"--json"}});
    all.push_back({"--details",
                   &details_,
                   "",
                   purpose_ == Purpose::kSearch ? "Show the levels, tensors and nest of every layer"
                                                : "Show the levels and tensors of every layer",
                   {"--json", "--csv"}});
  }
  if (purpose_ != Purpose::kSearch) {
    all.push_back({"--dataflow", &dataflow_, "NAME|FILE",
                   "Directives for every layer: a file, or one of " + builtin_names("dataflow")});
  }
  return all;
}

LoadOptions SharedOptions::load_options() const {
  LoadOptions options{.dataflow = dataflow_,
                      .architecture = architecture_,
                      .settings = parse_settings(settings_),
                      .purpose = purpose_};
  if (pes_) options.pes = parse_count({*pes_}, "--pes");
  return options;
}

Network SharedOptions::load() const {
  Network network = einloom::load(files_, load_options());
  if (layer_) return only_layer(std::move(network), *layer_);
  return network;
}

void SharedOptions::check_output(std::string_view option, const std::string& path,
                                 std::string_view ending) const {
  constexpr std::array kDesigns{".yaml", ".yml", ".json", ".m", ".onnx", ".onnxtxt", ".py"};
  const auto is_design = [&](const char* other) {
    return other != ending && path.ends_with(other);
  };
  if (std::ranges::any_of(kDesigns, is_design)) {
    throw Error({},
                "{} takes the name of the file to write, such as out{}; '{}' is that of a design",
                option, ending, path);
  }
  check_writable(path);
}

std::string SharedOptions::text(const Result& result) const {
  return json_  ? to_json(result)
         : csv_ ? to_csv(result)
                : to_table(result, details_ || result.layers.size() == 1);
}

std::vector<std::string> SharedOptions::input_names() const {
  std::vector<std::string> names = files_;
  if (architecture_) names.push_back(*architecture_);
  if (dataflow_) names.push_back(*dataflow_);
  return names;
}

}  // namespace einloom::cli

#include "cli/maestro_command.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "api/load_maestro.hpp"
#include "api/maestro_run.hpp"
#include "api/notes.hpp"
#include "cli/maestro_flags.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"

namespace einloom::cli {
namespace {

/// MAESTRO's name for the CSV can lie in a folder that does not exist, and it then writes nothing.
std::string csv_path(const std::string& mapping_file, std::vector<std::string>& notes) {
  const std::filesystem::path named = maestro::csv_name(mapping_file);
  std::error_code ignored;
  const bool folder_exists = !named.has_parent_path() || is_directory(named.parent_path(), ignored);
  if (folder_exists && named.filename() != ".csv") return named;
  std::string here = maestro::csv_name(std::filesystem::path(mapping_file).filename().string());
  notes.push_back(formatted("the CSV is {}, since MAESTRO's name for it, {}, is unusable", here,
                            named.string()));
  return here;
}

/// Adds all of the rows or none, also when several runs share the file.
void append_csv(const std::string& path, std::string rows) {
  const File file(std::fopen(path.c_str(), "abe"));
  if (!file) throw Error({}, "cannot write {}: {}", path, std::strerror(errno));
  const int descriptor = fileno(file.get());
  flock(descriptor, LOCK_EX);
  if (lseek(descriptor, 0, SEEK_END) == 0) rows.insert(0, maestro::csv_header());
  append_to_file(descriptor, path, rows);
}

}  // namespace

ExitStatus maestro_command(std::span<const std::string_view> arguments) {
  MaestroFlags flags = parse_maestro_flags(arguments);
  if (flags.help) {
    print(maestro_help());
    return kSuccess;
  }
  std::vector<InputFile> files{open_input(flags.mapping_file)};
  const std::vector<maestro::LayerText> layers = load_layers(files, flags.dataflow, flags.notes);

  std::string rows;
  std::vector<LayerResult> failures;
  for (const maestro::Hardware& hardware : flags.machines) {
    MaestroResult result = run_maestro(layers, hardware);
    if (flags.print_report && !result.rows.empty()) print(screen_report(result.rows, hardware));
    if (flags.write_csv && !result.rows.empty()) {
      print(bandwidth_report(result.rows, hardware));
      rows += csv_rows(result.rows, hardware);
    }
    flags.notes.insert(flags.notes.end(), result.notes.begin(), result.notes.end());
    drop_repeats(flags.notes);
    failures = std::move(result.failures);
  }
  if (!rows.empty()) append_csv(csv_path(flags.mapping_file, flags.notes), std::move(rows));
  return tell_outcome(flags.notes, failures);
}

}  // namespace einloom::cli

#include "api/inputs.hpp"

#include <algorithm>
#include <filesystem>

#include "api/builtins.hpp"
#include "formats/maestro/hardware.hpp"
#include "formats/maestro/parser.hpp"
#include "formats/timeloop/reader.hpp"

namespace einloom {

InputFile open_input(const std::string& name, std::string_view kind) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(name, ignored);
  const auto builtin = std::ranges::find(builtins(), name, &Builtin::name);
  if (builtin != builtins().end() && !is_regular_file(status)) {
    return make_input(std::string(builtin->text), name);
  }
  if (exists(status) || name.find_first_of("./") != std::string::npos) return read_input(name);
  std::vector<std::string_view> known;
  for (const Builtin& each : builtins()) {
    if (kind.empty() || each.kind() == kind) known.push_back(each.name);
  }
  throw unknown_name("file or built-in", {name}, known);
}

Format format_of(const InputFile& file) {
  if (file.tree) return Format::kNative;
  if (maestro::starts_like_document(file)) return Format::kDirectives;
  if (maestro::starts_like_hardware(file)) return Format::kHardware;
  // Failing that, the name says which reader's message will help.
  if (!file.source.file->ends_with(".m")) return Format::kNative;
  const auto has = [&](char mark) { return file.text.find(mark) != std::string::npos; };
  return has(':') && !has('{') ? Format::kHardware : Format::kDirectives;
}

bool is_timeloop(const InputFile& file) {
  // MAESTRO's files are no YAML, and their comments may have any of Timeloop's words.
  return timeloop::recognises(file) && format_of(file) == Format::kNative;
}

void Inputs::add(const InputFile& file) {
  switch (format_of(file)) {
    case Format::kNative:
      return native.push_back(file);
    case Format::kDirectives:
      return directives.push_back(file);
    case Format::kHardware:
      if (hardware) throw Error(file.source, "this is a second hardware file; give only one");
      hardware = file;
  }
}

}  // namespace einloom

#include "formats/timeloop/templates.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "formats/timeloop/fields.hpp"

namespace einloom::timeloop {
namespace {

constexpr std::size_t kMaxIncludes = 32;
constexpr std::size_t kMaxIncludedMebibytes = 16;
constexpr std::size_t kNowhere = std::string_view::npos;

/// Calls `visit(line, place)` for each line with Jinja in it. Comments are left out.
template <typename Visit>
void each_jinja_line(const InputFile& file, const Visit& visit) {
  std::string_view rest = file.text;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  for (int number = 1; !rest.empty(); ++number) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    line = line.substr(0, line.starts_with('#') ? 0 : std::min(line.find(" #"), line.find("\t#")));
    const std::size_t column = std::min({line.find("{{"), line.find("{%"), line.find("{#")});
    if (column == kNowhere) continue;
    visit(line, Source{file.source.file, number, static_cast<int>(column) + 1});
  }
}

/// The path in a line that is just `{{include_text('path')}}`.
std::optional<std::string> included_path(std::string_view line) {
  const std::size_t open = line.find_first_of("'\"");
  const std::size_t close = open == kNowhere ? kNowhere : line.find(line[open], open + 1);
  if (close == kNowhere || !line.starts_with("{{")) return std::nullopt;
  std::string frame(line.substr(0, open));
  frame += line.substr(close + 1);
  std::erase_if(frame, [](char c) { return c == ' ' || c == '\t' || c == '\r'; });
  if (frame != "{{include_text()}}") return std::nullopt;
  return std::string(line.substr(open + 1, close - open - 1));
}

/// What one file of the command line has included so far.
struct Included {
  std::size_t files = 0;
  std::size_t bytes = 0;
};

void expand(const InputFile& file, Included& so_far, std::vector<InputFile>& expanded) {
  InputFile rest = file;
  each_jinja_line(file, [&](std::string_view line, const Source& place) {
    const std::optional<std::string> path = included_path(line);
    if (!path) throw Error(place, "this file needs Jinja; {}", kUseProcessedInput);
    if (++so_far.files > kMaxIncludes) {
      throw Error(place, "over {} files are included; does one include itself?", kMaxIncludes);
    }
    const std::filesystem::path folder = std::filesystem::path(*file.source.file).parent_path();
    const std::filesystem::path included = folder / *path;
    std::error_code ignored;
    if (!is_regular_file(included, ignored)) {
      throw Error(place, "this Jinja includes '{}', which is not there; correct the path, or {}",
                  included.string(), kUseProcessedInput);
    }
    const InputFile inner = read_input(included.string());
    so_far.bytes += inner.text.size();
    if (so_far.bytes > kMaxIncludedMebibytes << 20) {
      throw Error(place, "the included files are over the limit of {} MiB", kMaxIncludedMebibytes);
    }
    expand(inner, so_far, expanded);
    rest.text.replace(line.data() - file.text.data(), line.size(), line.size(), ' ');
  });
  expanded.push_back(std::move(rest));
}

}  // namespace

std::vector<InputFile> with_includes(const InputFile& file) {
  std::vector<InputFile> expanded;
  Included so_far;
  expand(file, so_far, expanded);
  return expanded;
}

}  // namespace einloom::timeloop

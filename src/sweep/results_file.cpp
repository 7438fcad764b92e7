#include "sweep/results_file.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <thread>

#include "formats/output_file.hpp"
#include "sweep/row_text.hpp"
#include "sweep/stored_json.hpp"

namespace einloom::sweep {
namespace {

constexpr std::string_view kOpening = R"({"format":"einloom-sweep",)";
/// A sweep that was just killed may hold its lock for a moment longer.
constexpr int kLockTries = 20;
constexpr std::chrono::milliseconds kLockPause(100);

std::string header_line(const Header& header) {
  return formatted("{}\"version\":{},\"strides\":{},\"notes\":{},\"request\":{}}}\n", kOpening,
                   kResultsVersion, Json(header.strides).dump(),
                   Json(header.notes).dump(-1, ' ', false, Json::error_handler_t::replace),
                   to_json(header.request));
}

std::string first_bytes(const std::string& path, std::size_t count) {
  std::ifstream in(path, std::ios::binary);
  std::string start(count, '\0');
  start.resize(in.read(start.data(), static_cast<std::streamsize>(count)).gcount());
  return start;
}

}  // namespace

bool is_results_file(const std::string& path) {
  std::error_code ignored;
  // Another program may have put a byte-order mark or spaces in.
  return std::filesystem::is_regular_file(path, ignored) &&
         first_bytes(path, kOpening.size() + 8).find(R"("einloom-sweep")") != std::string::npos;
}

ResultsReader::ResultsReader(const std::string& path)
    : in_(path, std::ios::binary), source_{std::make_shared<const std::string>(path)} {
  if (!is_results_file(path)) {
    throw Error(source_, "this is not a sweep's results file, so it is left as it is");
  }
  const auto read_header = [&](const Json& json) {
    if (const Count version = count_of(json.at("version")); version > kResultsVersion) {
      throw Error(source_, "this einloom reads sweeps of version {}, not {}", kResultsVersion,
                  version);
    }
    Header header{read_request(json.at("request").dump()), {}, json.at("notes")};
    for (const Json& stride : json.at("strides")) header.strides.push_back(count_of(stride));
    // Its faults are those of this line.
    std::ignore = Space(header.request.axes, header.strides);
    return header;
  };
  std::optional<Header> header;
  try {
    if (next_line()) header = read_stored(line_, read_header);
  } catch (const Error& error) {
    throw error.or_at(source_);
  }
  if (!header) {
    throw Error(source_, "the first line is damaged; remove the file and run the sweep again");
  }
  header_ = *std::move(header);
}

bool ResultsReader::next_line() {
  if (!std::getline(in_, line_) || in_.eof()) {
    if (in_.bad()) throw Error(source_, "cannot read the file: {}", std::strerror(errno));
    return false;
  }
  ++source_.line;
  source_.column = 1;
  bytes_ += std::ssize(line_) + 1;
  return true;
}

Count ResultsReader::read_rows(Count points, Rows& rows) {
  while (next_line()) {
    if (line_.find_first_not_of(" \t\r") == std::string::npos) continue;
    const std::optional<Row> row = read_row(line_);
    if (!row || row->figures.point != rows.size() || rows.size() == points) {
      throw Error(source_,
                  "this is not the row of point {}; remove the lines from here on, and the sweep "
                  "will redo them",
                  rows.size());
    }
    rows.add(*row);
  }
  return bytes_;
}

void ResultsReader::read_unended_row(Count points, Rows& rows) const {
  const std::optional<Row> row = read_row(line_);
  if (row && row->figures.point == rows.size() && rows.size() < points) rows.add(*row);
}

ResultsWriter::ResultsWriter(std::string path, const Header& header, Count points, Rows& rows)
    : path_(std::move(path)) {
  std::error_code ignored;
  if (const auto status = std::filesystem::status(path_, ignored);
      exists(status) && !is_regular_file(status)) {
    throw Error({}, "cannot keep results in {}: it is not a plain file", path_);
  }
  file_.reset(std::fopen(path_.c_str(), "abe"));
  require(file_ != nullptr);
  lock();
  const std::string own = header_line(header);
  const std::string start = first_bytes(path_, own.size());
  Count whole_bytes = 0;
  if (start.size() == own.size() || !own.starts_with(start)) {
    ResultsReader reader(path_);
    const std::string differs =
        difference(to_json(header.request), to_json(reader.header().request));
    if (!differs.empty() || reader.header().strides != header.strides) {
      throw Error({},
                  "{} was made from other inputs: {} differs; name another results file, or "
                  "remove this one",
                  path_, differs.empty() ? "the order of the points" : differs);
    }
    whole_bytes = reader.read_rows(points, rows);
  }
  if (!start.empty()) require(ftruncate(fileno(file_.get()), whole_bytes) == 0);
  if (whole_bytes == 0) append(own);
}

void ResultsWriter::lock() const {
  for (int tries = 1; flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0; ++tries) {
    // Some clusters' file systems have no locks.
    if (errno != EWOULDBLOCK) return;
    if (tries == kLockTries) throw Error({}, "another sweep is writing {}", path_);
    std::this_thread::sleep_for(kLockPause);
  }
}

void ResultsWriter::require(bool succeeded) const {
  if (!succeeded) throw Error({}, "cannot write {}: {}", path_, std::strerror(errno));
}

void ResultsWriter::append(std::string_view lines) {
  append_to_file(fileno(file_.get()), path_, lines);
}

}  // namespace einloom::sweep

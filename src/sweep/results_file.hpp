#pragma once

#include <fstream>

#include "sweep/request.hpp"
#include "sweep/rows.hpp"

namespace einloom::sweep {

/// Later releases must open every version.
inline constexpr int kResultsVersion = 1;

/// The first line of a results file. Each later line is the next point's row, in JSON.
struct Header {
  Request request;
  std::vector<Count> strides;  ///< Of the parameters, which tell a point's values from its number.
  std::vector<std::string> notes;
};

/// Whether a path is that of a results file, by its first bytes.
bool is_results_file(const std::string& path);

/// Reads a results file. Each function throws Error.
class ResultsReader {
 public:
  explicit ResultsReader(const std::string& path);

  const Header& header() const { return header_; }
  /// Reads the rows of a sweep of so many points. Returns the bytes of all whole lines.
  Count read_rows(Count points, Rows& rows);
  /// Then takes a last line without its end too, unless that was cut short.
  void read_unended_row(Count points, Rows& rows) const;

 private:
  bool next_line();

  std::ifstream in_;
  Source source_;
  std::string line_;
  Count bytes_ = 0;
  Header header_;
};

/// Adds to a results file, which no other process can while it lives.
class ResultsWriter {
 public:
  /// Starts the file, or reads the `rows` that it has. Throws Error, and leaves the file as it is,
  /// if that was made from other inputs.
  ResultsWriter(std::string path, const Header& header, Count points, Rows& rows);

  /// All have reached the system when it returns, and none if it throws.
  void append(std::string_view lines);

 private:
  void require(bool succeeded) const;
  void lock() const;

  std::string path_;
  File file_;
};

}  // namespace einloom::sweep

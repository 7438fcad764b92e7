#pragma once

#include <string>
#include <string_view>

#include "formats/input_file.hpp"
#include "ir/error.hpp"

namespace einloom::maestro {

/// Splits MAESTRO's files into words and single marks, and skips comments.
class Lexer {
 public:
  explicit Lexer(const InputFile& file);

  /// The current token; empty at the end of the file.
  std::string_view peek() const { return token_; }
  bool at_word() const;
  bool at_number() const;
  Source here() const { return {file_.source.file, line_, column_}; }

  void advance();
  bool take(std::string_view token);
  void expect(std::string_view token);
  Name word(std::string_view what);
  /// Skips the punctuation that MAESTRO treats as space.
  void skip_separators();
  /// The text up to the next '{', which may hold any marks.
  std::string label();

  Error expected(std::string_view what) const;

 private:
  void skip_to(std::size_t position);

  const InputFile& file_;
  std::string_view text_;
  std::string_view token_;
  std::size_t at_ = 0;  ///< Just past the token.
  std::size_t line_start_ = 0;
  int line_ = 1;
  int column_ = 1;
};

}  // namespace einloom::maestro

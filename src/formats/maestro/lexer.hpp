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
  Lexer(const Lexer&) = delete;
  Lexer& operator=(const Lexer&) = delete;

  /// The current token; empty at the end of the file.
  std::string_view peek() const { return token_; }
  bool at_word() const;
  bool at_number() const;
  Source here() const { return {file_.file, line_, column_}; }

  void advance();
  bool take(std::string_view token);
  void expect(std::string_view token);
  Name word(std::string_view what);
  /// A word that is no number.
  Name keyword(std::string_view what);
  /// A word, with the sign of its exponent if it has one.
  Name number();
  /// Skips the punctuation that MAESTRO treats as space.
  void skip_separators();
  /// Takes a block's name, which may hold any marks or be empty, and the '{' after it.
  std::string label();

  Error expected(std::string_view what) const;

 private:
  void skip_to(std::size_t position);
  void skip_space_and_comments();
  void widen_token(std::size_t length);
  Name take_name();

  Source file_;
  std::string plain_;
  std::string_view text_;
  std::string_view token_;
  std::size_t at_ = 0;  ///< Just past the token.
  std::size_t line_start_ = 0;
  int line_ = 1;
  int column_ = 1;
};

}  // namespace einloom::maestro

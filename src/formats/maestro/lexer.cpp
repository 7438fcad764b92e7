#include "formats/maestro/lexer.hpp"

#include <algorithm>

namespace einloom::maestro {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' ||
         c == '\'' || static_cast<unsigned char>(c) > 127;
}

}  // namespace

Lexer::Lexer(const InputFile& file) : file_(file), text_(file.text) {
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  advance();
}

bool Lexer::at_word() const { return !token_.empty() && in_word(token_.front()); }

bool Lexer::at_number() const {
  return !token_.empty() && (is_digit(token_.front()) || token_.front() == '.');
}

void Lexer::skip_to(std::size_t position) {
  for (; at_ < std::min(position, text_.size()); ++at_) {
    if (text_[at_] == '\n' || (text_[at_] == '\r' && !text_.substr(at_).starts_with("\r\n"))) {
      ++line_;
      line_start_ = at_ + 1;
    }
  }
}

void Lexer::advance() {
  while (at_ < text_.size()) {
    const char c = text_[at_];
    if (c > '/' && c <= '~') break;
    const std::string_view rest = text_.substr(at_);
    if (c == ' ' || c == '\t') {
      ++at_;
    } else if (c >= '\n' && c <= '\r') {
      skip_to(at_ + 1);
    } else if (rest.starts_with(kNoBreakSpace)) {
      at_ += kNoBreakSpace.size();
    } else if (c == '#' || rest.starts_with("//")) {
      skip_to(text_.find_first_of("\r\n", at_));
    } else if (rest.starts_with("/*") && rest.find("*/", 2) != std::string_view::npos) {
      skip_to(at_ + rest.find("*/", 2) + 2);
    } else {
      break;
    }
  }
  const std::size_t begin = at_;
  column_ = static_cast<int>(begin - line_start_) + 1;
  while (at_ < text_.size() && in_word(text_[at_]) &&
         (text_[at_] != kNoBreakSpace.front() || !text_.substr(at_).starts_with(kNoBreakSpace))) {
    ++at_;
  }
  if (at_ == begin && at_ < text_.size()) at_ += text_.substr(at_).starts_with("->") ? 2 : 1;
  token_ = text_.substr(begin, at_ - begin);
}

bool Lexer::take(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!take(token)) throw expected(formatted("'{}'", token));
}

Name Lexer::word(std::string_view what) {
  if (!at_word()) throw expected(what);
  Name name{std::string(token_), here()};
  advance();
  return name;
}

void Lexer::skip_separators() {
  while (token_ == "," || token_ == ";" || token_ == ":" || token_ == "=" || token_ == "->") {
    advance();
  }
}

std::string Lexer::label() {
  skip_separators();
  std::string text;
  const int line = line_;
  for (const char* last_end = token_.data(); token_ != "{"; advance()) {
    if (token_.empty() || token_ == "}" || (line_ != line && !text.empty())) throw expected("'{'");
    if (token_.data() != last_end) text += ' ';
    text += token_;
    last_end = token_.data() + token_.size();
  }
  if (text.ends_with(':')) text.pop_back();
  advance();
  return text;
}

Error Lexer::expected(std::string_view what) const {
  if (token_.empty()) return {here(), "expected {}, but the file ends", what};
  if (static_cast<unsigned char>(token_.front()) < ' ') {
    return {here(), "expected {}, but found a control character; save the file as UTF-8 text",
            what};
  }
  return {here(), "expected {}, but found '{}'", what, token_.substr(0, 40)};
}

}  // namespace einloom::maestro

#include "formats/maestro/lexer.hpp"

#include <algorithm>
#include <bit>

#include "formats/text.hpp"

namespace einloom::maestro {
namespace {

constexpr std::size_t kMaxNameBytes = 1024;
constexpr std::size_t kNowhere = std::string_view::npos;

bool in_word(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         c == '.' || c == '\'' || static_cast<unsigned char>(c) > 127;
}

/// Whether it is UTF-8 with no control characters but tabs.
bool is_text(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size();) {
    const auto lead = static_cast<unsigned char>(bytes[at++]);
    if ((lead < ' ' && lead != '\t') || (lead >= 0x7F && lead < 0xC2) || lead > 0xF4) return false;
    // These bounds rule out overlong forms, surrogates, and what lies past the last plane.
    int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    int most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (int left = std::countl_one(lead) - 1; left > 0; --left, least = 0x80, most = 0xBF) {
      const int next = at < bytes.size() ? static_cast<unsigned char>(bytes[at++]) : 0;
      if (next < least || next > most) return false;
    }
  }
  return true;
}

/// Where a name stops: at a brace, the line's end, or a comment. A `#` may be a part of it.
std::size_t label_length(std::string_view text) {
  text = text.substr(0, kMaxNameBytes + 1);
  text = text.substr(0, text.find_first_of("{}\r\n"));
  return std::min(
      {text.size(), text.find("//"), text.find("/*"), text.find(" #"), text.find("\t#")});
}

}  // namespace

Lexer::Lexer(const InputFile& file)
    : file_(file.source), plain_(with_plain_spaces(file.text)), text_(plain_) {
  advance();
}

bool Lexer::at_word() const { return !token_.empty() && in_word(token_.front()); }

bool Lexer::at_number() const { return starts_with_digit(token_) || token_.starts_with('.'); }

void Lexer::skip_to(std::size_t position) {
  for (; at_ < std::min(position, text_.size()); ++at_) {
    if (text_[at_] == '\n' || (text_[at_] == '\r' && !text_.substr(at_).starts_with("\r\n"))) {
      ++line_;
      line_start_ = at_ + 1;
    }
  }
}

void Lexer::skip_space_and_comments() {
  while (at_ < text_.size()) {
    const char c = text_[at_];
    if (c > '/' && c <= '~') break;
    const std::string_view rest = text_.substr(at_);
    if (c == ' ' || c == '\t') {
      ++at_;
    } else if (c >= '\n' && c <= '\r') {
      skip_to(at_ + 1);
    } else if (c == '#' || rest.starts_with("//") ||
               // Editors take a .m file for MATLAB, and comment its lines out in that way.
               (c == '%' && text_.find_first_not_of(" \t", line_start_) == at_)) {
      skip_to(text_.find_first_of("\r\n", at_));
    } else if (rest.starts_with("/*") && rest.find("*/", 2) != kNowhere) {
      skip_to(at_ + rest.find("*/", 2) + 2);
    } else {
      break;
    }
  }
}

void Lexer::advance() {
  skip_space_and_comments();
  const std::size_t begin = at_;
  column_ = static_cast<int>(begin - line_start_) + 1;
  while (at_ < text_.size() && in_word(text_[at_])) ++at_;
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

Name Lexer::take_name() {
  if (token_.size() > kMaxNameBytes) {
    throw Error(here(), "the limit is {} bytes in a name or a number", kMaxNameBytes);
  }
  if (!is_text(token_)) throw expected("a word");
  Name name{std::string(token_), here()};
  advance();
  return name;
}

void Lexer::widen_token(std::size_t length) {
  const std::size_t begin = at_ - token_.size();
  token_ = text_.substr(begin, length);
  at_ = begin + length;
}

Name Lexer::word(std::string_view what) {
  if (!at_word()) throw expected(what);
  return take_name();
}

Name Lexer::keyword(std::string_view what) {
  if (at_number()) {
    throw Error(here(), "expected {}, but found '{:.40}'; a number has no commas or spaces in it",
                what, token_);
  }
  return word(what);
}

Name Lexer::number() {
  const std::string_view rest = text_.substr(at_);
  if (at_number() && (token_.ends_with('e') || token_.ends_with('E')) &&
      rest.find_first_of("+-") == 0) {
    widen_token(token_.size() + std::min(rest.find_first_not_of("0123456789", 1), rest.size()));
  }
  return word("a positive number");
}

void Lexer::skip_separators() {
  while (token_ == "," || token_ == ";" || token_ == ":" || token_ == "=" || token_ == "->") {
    advance();
  }
}

std::string Lexer::label() {
  skip_separators();
  if (take("{")) return {};
  widen_token(label_length(text_.substr(at_ - token_.size())));
  std::string text = take_name().text;
  text.erase(text.find_last_not_of(" \t:") + 1);
  skip_separators();
  expect("{");
  return text;
}

Error Lexer::expected(std::string_view what) const {
  if (token_.empty()) return {here(), "expected {}, but the file ends", what};
  if (token_ == "/" && text_.substr(at_).starts_with('*')) {
    return {here(), "this comment does not end; close it with '*/'"};
  }
  if (!is_text(token_)) {
    return {here(), "expected {}, but found other bytes than text; save the file as UTF-8", what};
  }
  return {here(), "expected {}, but found '{:.40}'", what, token_};
}

}  // namespace einloom::maestro

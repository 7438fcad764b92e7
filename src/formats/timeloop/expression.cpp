#include "formats/timeloop/expression.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <limits>
#include <span>

#include "formats/numbers.hpp"
#include "formats/timeloop/python_math.hpp"

namespace einloom::timeloop {
namespace {

constexpr std::size_t kMaxTokens = 200;
constexpr int kMaxNesting = 256;

using Tokens = std::span<const std::string_view>;

bool is_word_byte(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_quote(char c) { return c == '"' || c == '\''; }
bool is_number(std::string_view text) {
  return is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]));
}

std::size_t token_length(std::string_view text) {
  if (is_quote(text[0])) return std::min(text.find(text[0], 1), text.size() - 1) + 1;
  const bool number = is_number(text);
  if (!number && !is_word_byte(text[0])) {
    return is_one_of(text.substr(0, 2), {"**", "//", "<=", ">=", "==", "!=", "<<", ">>"}) ? 2 : 1;
  }
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    const bool signed_exponent = (c == '-' || c == '+') && std::tolower(text[end - 1]) == 'e';
    if (!is_word_byte(c) && !(number && (c == '.' || signed_exponent))) break;
  }
  return end;
}

/// Splits at the loosest operator and recurs, so that a branch not taken is never worked out.
class Evaluator {
 public:
  Evaluator(Scoped expression, Scopes& scopes, int& nesting)
      : expression_(expression), scopes_(scopes), nesting_(nesting) {}

  Value run() {
    std::vector<std::string_view> tokens;
    for (std::string_view rest = expression_.node->text; !rest.empty();) {
      const std::size_t length = token_length(rest);
      if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
        tokens.push_back(rest.substr(0, length));
      }
      if (tokens.size() > kMaxTokens) {
        throw unreadable(formatted("the limit is {} names, numbers and marks", kMaxTokens));
      }
      rest.remove_prefix(length);
    }
    return value(tokens);
  }

 private:
  Error unreadable(std::string_view reason) const {
    return {expression_.node->source, "cannot work out '{}': {}; write a number, or {}",
            std::string_view(expression_.node->text).substr(0, 80), reason, kUseProcessedInput};
  }

  /// The places of the `wanted` tokens that are outside all brackets.
  static std::vector<std::size_t> outer(Tokens tokens, Keywords wanted) {
    std::vector<std::size_t> places;
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i] == ")" || tokens[i] == "]") --depth;
      if (depth == 0 && std::ranges::count(wanted, tokens[i]) != 0) places.push_back(i);
      if (tokens[i] == "(" || tokens[i] == "[") ++depth;
    }
    return places;
  }

  static bool ends_operand(std::string_view token) {
    return is_word_byte(token.back()) || is_quote(token[0]) || is_number(token) || token == ")" ||
           token == "]";
  }

  double number(const Value& value) const {
    if (const double* plain = std::get_if<double>(&value)) return *plain;
    throw unreadable("a part of it is not a number");
  }

  bool holds(const Value& value) const { return number(value) != 0; }

  Value value(Tokens tokens) {
    if (tokens.empty()) throw unreadable("a value is missing");
    if (++nesting_ > kMaxNesting) {
      throw unreadable(formatted("operators and names are nested over {} deep", kMaxNesting));
    }
    Value result = logic(tokens);
    --nesting_;
    return result;
  }

  Value logic(Tokens tokens) {
    if (const auto ifs = outer(tokens, {"if"}); !ifs.empty()) {
      const Tokens rest = tokens.subspan(ifs[0] + 1);
      const std::vector<std::size_t> elses = outer(rest, {"else"});
      if (elses.empty()) throw unreadable("its 'if' has no 'else'");
      return value(holds(value(rest.first(elses[0]))) ? tokens.first(ifs[0])
                                                      : rest.subspan(elses[0] + 1));
    }
    for (const std::string_view word : {"or", "and"}) {
      const std::vector<std::size_t> places = outer(tokens, {word});
      if (places.empty()) continue;
      Value left = value(tokens.first(places[0]));
      return holds(left) == (word == "or") ? left : value(tokens.subspan(places[0] + 1));
    }
    if (tokens[0] == "not") return holds(value(tokens.subspan(1))) ? 0.0 : 1.0;
    const std::vector<std::size_t> comparisons = outer(tokens, {"<", ">", "<=", ">=", "==", "!="});
    if (comparisons.size() > 1) throw unreadable("it chains comparisons");
    if (!comparisons.empty()) return binary(tokens, comparisons[0]);
    return arithmetic(tokens);
  }

  Value arithmetic(Tokens tokens) {
    for (const Keywords operators :
         {Keywords{"<<", ">>"}, Keywords{"+", "-"}, Keywords{"*", "/", "//", "%"}}) {
      std::vector<std::size_t> places = outer(tokens, operators);
      std::erase_if(places, [&](std::size_t i) { return i == 0 || !ends_operand(tokens[i - 1]); });
      if (!places.empty()) return binary(tokens, places.back());
    }
    if (tokens[0] == "-") return -number(value(tokens.subspan(1)));
    if (tokens[0] == "+") return number(value(tokens.subspan(1)));
    if (const auto powers = outer(tokens, {"**"}); !powers.empty()) {
      return binary(tokens, powers[0]);
    }
    return postfix(tokens);
  }

  Value binary(Tokens tokens, std::size_t place) {
    const Value left = value(tokens.first(place));
    const Value right = value(tokens.subspan(place + 1));
    const std::optional<double> result = apply_operator(tokens[place], number(left), number(right));
    if (!result) throw unreadable("it divides by zero");
    return *result;
  }

  Value postfix(Tokens tokens) {
    if (tokens.size() == 1) return atom(tokens[0]);
    if (tokens.size() > 2 && tokens[tokens.size() - 2] == ".") {
      return member(value(tokens.first(tokens.size() - 2)), std::string(tokens.back()));
    }
    const std::vector<std::size_t> opens = outer(tokens, {"(", "["});
    const std::size_t open = opens.empty() ? 0 : opens.back();
    if (opens.empty() || tokens.back() != (tokens[open] == "(" ? ")" : "]")) {
      throw unreadable("it is not arithmetic");
    }
    const Tokens inside = tokens.subspan(open + 1, tokens.size() - open - 2);
    if (tokens[open] == "[") return member(value(tokens.first(open)), value(inside));
    if (open == 0) return value(inside);
    if (open == 1 || (open == 3 && tokens[0] == "math")) return call(tokens[open - 1], inside);
    throw unreadable("it calls a method");
  }

  Value atom(std::string_view token) {
    if (token.starts_with("0x")) {
      std::uint64_t number = 0;
      const char* end = token.data() + token.size();
      const auto [stop, error] = std::from_chars(token.data() + 2, end, number, 16);
      if (stop == end && error == std::errc()) return static_cast<double>(number);
    }
    if (is_number(token)) {
      return parse_real({std::string(token), expression_.node->source}, "a value");
    }
    if (is_quote(token[0])) return std::string(token.substr(1, token.size() - 2));
    if (token == "True" || token == "true") return 1.0;
    if (token == "False" || token == "false") return 0.0;
    if (std::optional<Value> found = scopes_.look_up(std::string(token), expression_)) {
      return *found;
    }
    if (token == "inf") return std::numeric_limits<double>::infinity();
    throw unreadable(formatted("no attribute or variable is named '{}'", token));
  }

  Value member(const Value& whole, const Value& key) {
    const Scoped* object = std::get_if<Scoped>(&whole);
    if (object == nullptr) throw unreadable("it takes a part of a single value");
    if (const std::string* name = std::get_if<std::string>(&key)) {
      const yaml::Node* found = field(*object->node, keyword(*name));
      if (found == nullptr) throw unreadable(formatted("there is no '{}'", *name));
      return scopes_.value_of({found, object->scope});
    }
    const double index = number(key);
    if (!(index >= 0 && index < static_cast<double>(object->node->items.size()))) {
      throw unreadable(formatted("there is no item {}", index));
    }
    return scopes_.value_of({object->node->items[static_cast<std::size_t>(index)], object->scope});
  }

  Value call(std::string_view function, Tokens inside) {
    if (function == "len") {
      const Value whole = value(inside);
      const Scoped* object = std::get_if<Scoped>(&whole);
      if (object == nullptr) throw unreadable("'len' needs a list or a map");
      return static_cast<double>(object->node->items.size() + object->node->entries.size());
    }
    std::vector<double> arguments;
    std::vector<std::size_t> ends = outer(inside, {","});
    ends.push_back(inside.size());
    std::size_t begin = 0;
    for (const std::size_t end : ends) {
      if (begin < end) arguments.push_back(number(value(inside.subspan(begin, end - begin))));
      begin = end + 1;
    }
    if (const std::optional<double> result = apply_function(function, arguments)) return *result;
    throw unreadable(formatted("there is no function '{}' for these arguments", function));
  }

  Scoped expression_;
  Scopes& scopes_;
  int& nesting_;
};

}  // namespace

Value evaluate_expression(Scoped expression, Scopes& scopes, int& nesting) {
  return Evaluator(expression, scopes, nesting).run();
}

}  // namespace einloom::timeloop

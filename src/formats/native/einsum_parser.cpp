#include "formats/native/einsum_parser.hpp"

#include <algorithm>
#include <cctype>

#include "formats/numbers.hpp"
#include "formats/text.hpp"
#include "ir/names.hpp"
#include "ir/reduction.hpp"

namespace einloom::native {
namespace {

bool is_name_byte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '\'' || byte > 127;
}

constexpr int kMaxNesting = 64;
constexpr std::size_t kMaxOperations = 4096;
constexpr std::size_t kMaxTerms = 252;

struct Summand {
  Name dimension;
  Count coefficient = 1;
};

class Scanner {
 public:
  explicit Scanner(const Name& text) : text_{with_plain_signs(text.text), text.source} {}

  Source here() {
    skip_space();
    Source source = text_.source;
    if (source.line > 0) source.column += static_cast<int>(at_);
    return source;
  }

  bool done() {
    skip_space();
    return at_ == text_.text.size();
  }

  bool take(std::string_view token) {
    skip_space();
    if (!rest().starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  Error expected(std::string_view what) {
    if (done()) return {here(), "expected {} at the end of '{}'", what, text_.text};
    return {here(), "expected {} before '{}'", what, rest().substr(0, 40)};
  }

  void expect(std::string_view token) {
    if (!take(token)) throw expected(formatted("'{}'", token));
  }

  bool at_number() { return !done() && std::isdigit(byte()) != 0; }

  Name number() {
    return word([this] { return std::isdigit(byte()) != 0 || byte() == '.'; }, "a number");
  }

  /// Unlike a coefficient, it may have an exponent, as in `1e-5`.
  Name constant() {
    Name name = number();
    const std::size_t digits = rest().substr(0, 2).find_first_of("+-") == 1 ? 2 : 1;
    if (rest().substr(0, 1).find_first_of("eE") == 0 && starts_with_digit(rest().substr(digits))) {
      name.text += rest().substr(0, digits);
      at_ += digits;
      name.text += number().text;
    }
    return name;
  }

  Name identifier(std::string_view what) {
    if (at_number()) throw expected(what);
    return word([this] { return is_name_byte(byte()); }, what);
  }

  /// A sum of dimensions with coefficients, written `2*p`, `p*2` or `2p`.
  std::vector<Summand> index() {
    std::vector<Summand> summands;
    do {
      Summand& summand = summands.emplace_back();
      if (at_number()) {
        summand.coefficient = parse_count(number(), "a coefficient");
        take("*");
      }
      if (const Source source = here(); take("(")) {
        throw Error(source, "multiply an index out, as in '2*p+2*r'");
      }
      summand.dimension = identifier("a dimension (an index has no constant part)");
      if (take("*")) {
        const Name factor = number();
        summand.coefficient *=
            parse_count(factor, "a coefficient", 1, kMaxCount / summand.coefficient);
      }
    } while (take("+"));
    const Source source = here();
    if (take("-")) {
      throw Error(source,
                  "an index only adds; count padding as stored, and flip a reversed filter");
    }
    return summands;
  }

 private:
  std::string_view rest() const { return std::string_view(text_.text).substr(at_); }
  int byte() const { return static_cast<unsigned char>(text_.text[at_]); }

  void skip_space() {
    while (at_ < text_.text.size() && std::isspace(byte()) != 0) ++at_;
  }

  template <typename Belongs>
  Name word(const Belongs& belongs, std::string_view what) {
    Name name{"", here()};
    while (at_ < text_.text.size() && belongs()) name.text += text_.text[at_++];
    if (name.text.empty()) throw expected(what);
    return name;
  }

  Name text_;
  std::size_t at_ = 0;
};

class EinsumParser {
 public:
  EinsumParser(const Name& text, Workload& workload, NewDimensions new_dimensions)
      : in_(text), workload_(workload), new_dimensions_(new_dimensions) {
    einsum_.source = text.source;
  }

  Einsum run() {
    const Name name = in_.identifier("the output tensor");
    const Tensor output = tensor(name, in_.take("["), true);
    for (const Reduction reduction : {Reduction::kSum, Reduction::kMax, Reduction::kMin}) {
      if (!in_.take(symbol_of(reduction))) continue;
      einsum_.reduction = reduction;
      break;
    }
    if (!in_.take("=")) throw in_.expected("'+=', '=', 'max=' or 'min='");
    sum(0);
    if (!in_.done()) throw in_.expected("an operator");
    if (einsum_.tensors.empty()) throw Error(name.source, "the Einsum has no operand");
    if (std::ranges::count(einsum_.tensors, output.name, &Tensor::name) != 0) {
      throw Error(name.source, "'{}' is both the output and an operand; write '+=' to accumulate",
                  name.text);
    }
    einsum_.tensors.push_back(output);
    return einsum_;
  }

 private:
  void emit(Operation::Kind kind, int argument, std::string text = "") {
    if (einsum_.expression.size() == kMaxOperations) {
      throw Error(in_.here(), "the limit is {} operands and operators in an Einsum",
                  kMaxOperations);
    }
    einsum_.expression.push_back({kind, argument, std::move(text)});
  }

  Tensor tensor(const Name& name, bool bracket, bool is_output) {
    Tensor read{name.text, {}};
    if (!bracket || in_.take("]")) return read;
    int rank = 0;
    do {
      const Source source = in_.here();
      const std::vector<Summand> summands = in_.index();
      if (is_output && (summands.size() > 1 || summands.front().coefficient != 1)) {
        throw Error(source, "the output's indices must be plain dimensions");
      }
      for (const Summand& summand : summands) add(read, rank, summand);
      ++rank;
    } while (in_.take(","));
    in_.expect("]");
    return read;
  }

  void add(Tensor& tensor, int rank, const Summand& summand) {
    std::vector<Dimension>& known = workload_.dimensions;
    if (new_dimensions_ == NewDimensions::kDeclare && known.size() < kMaxIds &&
        std::ranges::count(known, summand.dimension.text, &Dimension::name) == 0) {
      known.push_back({summand.dimension.text, 0});
    }
    const int dimension = dimension_id(workload_, summand.dimension);
    for (Term& term : tensor.terms) {
      if (term.rank != rank || term.dimension != dimension) continue;
      term.coefficient = checked_add(term.coefficient, summand.coefficient);
      return;
    }
    if (tensor.terms.size() == kMaxTerms) {
      throw Error(summand.dimension.source, "the limit is {} terms in the indices of '{}'",
                  kMaxTerms, tensor.name);
    }
    tensor.terms.push_back({rank, dimension, summand.coefficient});
  }

  void sum(int nesting) {
    product(nesting);
    for (bool plus = false; (plus = in_.take("+")) || in_.take("-");) {
      product(nesting);
      emit(plus ? Operation::Kind::kAdd : Operation::Kind::kSubtract, 2);
    }
  }

  void product(int nesting) {
    factor(nesting);
    for (bool times = false; (times = in_.take("*")) || in_.take("/");) {
      factor(nesting);
      emit(times ? Operation::Kind::kMultiply : Operation::Kind::kDivide, 2);
    }
  }

  void factor(int nesting) {
    if (nesting > kMaxNesting) throw Error(in_.here(), "nested over {} deep", kMaxNesting);
    if (in_.take("(")) {
      sum(nesting + 1);
      return in_.expect(")");
    }
    if (in_.take("-")) {
      factor(nesting + 1);
      return emit(Operation::Kind::kNegate, 1);
    }
    if (in_.at_number()) {
      const Name number = in_.constant();
      parse_real(number, "a constant");
      return emit(Operation::Kind::kConstant, 0, number.text);
    }
    const Name name = in_.identifier("a tensor");
    if (in_.take("(")) {
      int arity = 0;
      do {
        sum(nesting + 1);
        ++arity;
      } while (in_.take(","));
      in_.expect(")");
      return emit(Operation::Kind::kCall, arity, name.text);
    }
    in_.expect("[");
    emit(Operation::Kind::kOperand, operand(name));
  }

  int operand(const Name& name) {
    const Tensor read = tensor(name, true, false);
    const auto known = std::ranges::find(einsum_.tensors, read.name, &Tensor::name);
    const int id = static_cast<int>(known - einsum_.tensors.begin());
    if (id + 1 >= kMaxIds) throw Error(name.source, "the limit is {} tensors", kMaxIds);
    if (known == einsum_.tensors.end()) {
      einsum_.tensors.push_back(read);
    } else if (known->terms != read.terms) {
      throw Error(name.source, "'{}' is indexed in two ways; give its second use another name",
                  name.text);
    }
    return id;
  }

  Scanner in_;
  Workload& workload_;
  NewDimensions new_dimensions_;
  Einsum einsum_;
};

}  // namespace

Einsum parse_einsum(const Name& text, Workload& workload, NewDimensions new_dimensions) {
  try {
    return EinsumParser(text, workload, new_dimensions).run();
  } catch (const Error& error) {
    throw error.or_at(text.source);
  }
}

void parse_loop_target(const Name& text, LoopNode& loop) {
  Scanner in(text);
  std::vector<Summand> summands = in.index();
  if (!in.done()) throw in.expected("the end of the dimension");
  if (summands.back().coefficient != 1) std::ranges::reverse(summands);
  if (summands.size() > 2 || summands.back().coefficient != 1) {
    throw Error(text.source, "a loop cuts a dimension, or an index of the form 'stride*p + r'");
  }
  loop.dimension = summands.front().dimension;
  loop.stride = summands.front().coefficient;
  if (summands.size() == 2) loop.filter = summands.back().dimension;
}

bool is_identifier(std::string_view name) {
  return !name.empty() && !starts_with_digit(name) && std::ranges::all_of(name, is_name_byte) &&
         with_plain_signs(name) == name;
}

}  // namespace einloom::native

#include "formats/maestro/parser.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "formats/maestro/layer_types.hpp"
#include "formats/maestro/lexer.hpp"
#include "formats/numbers.hpp"

namespace einloom::maestro {
namespace {

constexpr std::size_t kMaxExpressionItems = 128;
constexpr std::size_t kMaxDirectives = 120;
constexpr std::size_t kMaxLayers = 100'000;
constexpr std::size_t kMaxConstants = 10'000;
constexpr int kMaxNesting = 32;

std::optional<Directive::Kind> directive_kind(std::string_view word) {
  if (word == "TemporalMap" || word == "Temporal_Map") return Directive::Kind::kTemporal;
  if (word == "SpatialMap" || word == "Spatial_Map") return Directive::Kind::kSpatial;
  if (word == "Cluster") return Directive::Kind::kCluster;
  return std::nullopt;
}

class Parser {
 public:
  explicit Parser(const InputFile& file) : in_(file) {}

  Document run() {
    if (in_.peek().empty()) throw Error(in_.here(), "the file is empty, or has only comments");
    for (in_.skip_separators(); !in_.peek().empty(); in_.skip_separators()) {
      const Source source = in_.here();
      const bool bare = directive_kind(in_.peek()).has_value();
      if (bare || in_.take("Dataflow")) {
        if (document_.dataflow) throw Error(source, "only one dataflow can stand outside a layer");
        document_.dataflow = dataflow(source, !bare);
      } else if (in_.take("Constant")) {
        constant();
      } else if (in_.take("Network")) {
        network(source);
      } else if (in_.peek() == "}" && !document_.layers.empty()) {
        in_.advance();  // One too many, as MAESTRO allows. No layer can be lost by it.
      } else if (in_.peek() == "Layer" && !document_.layers.empty()) {
        throw Error(source, "this layer is outside the network, which the '}}' on line {} closes",
                    last_closed_);
      } else if (in_.peek() == "Layer") {
        throw Error(source, "a layer must be inside 'Network name {{ ... }}'");
      } else if (in_.peek() == "Accelerator") {
        throw Error(source,
                    "put the accelerator in a hardware file, with lines like 'num_pes: 256'");
      } else {
        throw unknown("keyword", {"Network", "Constant", "Dataflow"});
      }
    }
    if (document_.layers.empty() && !document_.dataflow) throw in_.expected("'Network'");
    return std::move(document_);
  }

 private:
  Error unknown(std::string_view kind, std::initializer_list<std::string_view> known) {
    return unknown_name(kind, in_.keyword(formatted("a {}", kind)), known);
  }

  /// Whether the block that opened at `start` goes on.
  bool inside(const Source& start) {
    in_.skip_separators();
    if (in_.peek().empty()) {
      throw in_.expected(formatted("a '}}' to close the block of line {}", start.line));
    }
    if (in_.peek() == "}") last_closed_ = in_.here().line;
    return !in_.take("}");
  }

  void constant() {
    const Name name = in_.word("the constant's name");
    const Count value = fixed_number();
    if (constants_.size() == kMaxConstants) {
      throw Error(name.source, "the limit is {} constants", kMaxConstants);
    }
    if (constants_.try_emplace(name.text, value).first->second != value) {
      throw Error(name.source, "constant '{}' already has another value", name.text);
    }
  }

  void network(const Source& start) {
    const std::string name = in_.label();
    const std::size_t first = document_.layers.size();
    while (inside(start)) {
      const Source source = in_.here();
      if (!in_.take("Layer")) throw unknown("keyword", {"Layer"});
      if (document_.layers.size() == kMaxLayers) {
        throw Error(source, "the limit is {} layers in a file", kMaxLayers);
      }
      document_.layers.push_back(layer(source));
      document_.layers.back().network = name;
    }
    if (document_.layers.size() == first) throw Error(start, "the network has no layers");
  }

  LayerText layer(const Source& start) {
    LayerText layer;
    layer.source = start;
    layer.name = in_.label();
    if (layer.name.empty()) layer.name = formatted("layer{}", document_.layers.size() + 1);
    std::optional<Source> typed;
    std::optional<Source> strided;
    std::optional<Source> sized;
    std::optional<Source> mapped;
    const auto section = [&](std::string_view keyword, std::optional<Source>& seen) {
      if (in_.peek() != keyword) return false;
      if (seen) throw Error(in_.here(), "the layer already has '{}'", keyword);
      seen = in_.here();
      in_.advance();
      in_.skip_separators();
      return true;
    };
    while (inside(start)) {
      const Source source = in_.here();
      if (section("Type", typed)) {
        layer.type = layer_type(in_.word("a layer type"));
      } else if (section("Stride", strided)) {
        strides(layer, source);
      } else if (section("Dimensions", sized)) {
        layer.declared = sizes(source);
      } else if (section("Dataflow", mapped)) {
        layer.dataflow = dataflow(source, true);
      } else if (in_.peek() == "Layer") {
        throw in_.expected(formatted("a '}}' to close the layer of line {}", start.line));
      } else {
        throw unknown("keyword", {"Type", "Stride", "Dimensions", "Dataflow"});
      }
    }
    if (!typed) throw Error(start, "the layer needs a 'Type', such as 'Type: CONV'");
    if (!sized) throw Error(start, "the layer needs 'Dimensions'");
    check_dimensions(layer, *sized);
    return layer;
  }

  Sizes sizes(const Source& start) {
    Sizes sizes{};
    in_.expect("{");
    while (inside(start)) {
      const Source source = in_.here();
      const Dim dim = dimension();
      const Count size = fixed_number();
      if (sizes[dim] != 0 && sizes[dim] != size) {
        throw Error(source, "{} is given twice, as {} and {}", kDimNames[dim], sizes[dim], size);
      }
      sizes[dim] = size;
    }
    return sizes;
  }

  void strides(LayerText& layer, const Source& start) {
    const Sizes given = sizes(start);
    for (int dim = 0; dim < kLoopDims; ++dim) {
      if (given[dim] > 1) throw Error(start, "only Y and X have a stride, not {}", kDimNames[dim]);
    }
    layer.strides = {std::max<Count>(given[kY], 1), std::max<Count>(given[kX], 1)};
  }

  Dim dimension() {
    std::string name(in_.peek());
    for (const std::string_view prime : {"’", "′"}) {
      if (name.ends_with(prime)) name.replace(name.size() - prime.size(), prime.size(), "'");
    }
    const auto* found = std::ranges::find(kDimNames, name);
    if (found == kDimNames.end()) {
      throw unknown_name("dimension", in_.keyword("a dimension"), kDimNames);
    }
    in_.advance();
    return static_cast<Dim>(found - kDimNames.begin());
  }

  std::shared_ptr<const Dataflow> dataflow(const Source& start, bool braced) {
    auto read = std::make_shared<Dataflow>();
    read->source = start;
    read->directives.reserve(16);
    if (braced) in_.label();
    while (braced ? inside(start) : directive_kind(in_.peek()).has_value()) {
      if (read->directives.size() == kMaxDirectives) {
        throw Error(in_.here(), "the limit is {} directives in a dataflow", kMaxDirectives);
      }
      read->directives.push_back(directive());
      in_.skip_separators();
    }
    if (read->directives.empty()) throw Error(start, "the dataflow has no directives");
    return read;
  }

  Directive directive() {
    Directive read;
    read.source = in_.here();
    const std::optional<Directive::Kind> kind = directive_kind(in_.peek());
    if (!kind) throw unknown("directive", {"TemporalMap", "SpatialMap", "Cluster"});
    read.kind = *kind;
    in_.advance();
    const bool parenthesised = in_.take("(");
    read.size = argument("size");
    if (read.kind != Directive::Kind::kCluster) {
      read.offset = argument("offset");
    } else if (!in_.take("P") && !in_.take("L") && parenthesised && in_.at_word()) {
      throw unknown("kind of cluster", {"P", "L"});
    }
    if (parenthesised) in_.expect(")");
    in_.skip_separators();
    if (read.kind != Directive::Kind::kCluster) read.dim = dimension();
    return read;
  }

  Expression argument(std::string_view name) {
    if ((in_.peek() == "size" || in_.peek() == "offset") && !constants_.contains(in_.peek())) {
      if (!in_.take(name)) throw Error(in_.here(), "the size comes first, and then the offset");
      in_.expect("=");
    }
    Expression expression;
    sum(expression, 0);
    in_.take(",");
    return expression;
  }

  Count fixed_number() {
    in_.skip_separators();
    const Source source = in_.here();
    Expression expression;
    sum(expression, 0);
    if (std::ranges::count(expression, 'S', &Item::kind) != 0) {
      throw Error(source, "Sz() can be used only in a directive");
    }
    return evaluate(expression, {}, source);
  }

  void sum(Expression& expression, int nesting) {
    product(expression, nesting);
    while (in_.peek() == "+" || in_.peek() == "-") {
      const char kind = in_.peek().front();
      in_.advance();
      product(expression, nesting);
      expression.push_back({kind});
    }
  }

  void product(Expression& expression, int nesting) {
    primary(expression, nesting);
    while (in_.peek() == "*" || in_.peek() == "/") {
      const char kind = in_.peek().front();
      in_.advance();
      primary(expression, nesting);
      expression.push_back({kind});
    }
  }

  void primary(Expression& expression, int nesting) {
    if (nesting > kMaxNesting || expression.size() > kMaxExpressionItems) {
      throw Error(
          in_.here(),
          "the expression is too long: the limits are {} numbers and operators, nested {} deep",
          kMaxExpressionItems, kMaxNesting);
    }
    if (in_.take("(")) {
      sum(expression, nesting + 1);
      in_.expect(")");
    } else if (in_.take("Sz")) {
      const bool parenthesised = in_.take("(");
      expression.push_back({'S', dimension()});
      if (parenthesised) in_.expect(")");
    } else if (in_.at_number()) {
      expression.push_back({'0', parse_count(in_.number(), "a size", 0)});
    } else {
      expression.push_back({'0', constant_value(in_.word("a positive number"))});
    }
  }

  Count constant_value(const Name& name) const {
    const auto found = constants_.find(name.text);
    if (found != constants_.end()) return found->second;
    if (name.text == "TileSz") {
      throw Error(name.source,
                  "TileSz() stands for a free choice; write the tile size in its place");
    }
    if (constants_.empty() && in_.peek() != "(") {
      throw Error(name.source,
                  "unknown constant '{0}'; define it earlier in this file, as in 'Constant {0} 4;'",
                  name.text);
    }
    std::vector<std::string_view> known{"Sz"};
    for (const auto& [each, value] : constants_) known.emplace_back(each);
    throw unknown_name("constant", name, known);
  }

  Lexer in_;
  Document document_;
  int last_closed_ = 0;  ///< The line on which the latest block ended.
  std::map<std::string, Count, std::less<>> constants_;
};

}  // namespace

Document parse_document(const InputFile& file) { return Parser(file).run(); }

bool starts_like_document(const InputFile& file) {
  const Lexer in(file);
  const std::string_view first = in.peek();
  return first == "Network" || first == "Constant" || first == "Dataflow" || first == "Layer" ||
         first == "Accelerator" || directive_kind(first);
}

}  // namespace einloom::maestro

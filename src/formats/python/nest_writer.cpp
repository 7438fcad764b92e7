#include "formats/python/nest_writer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "formats/expression_text.hpp"
#include "formats/native/writer.hpp"
#include "formats/numbers.hpp"
#include "formats/python/declarations.hpp"
#include "formats/python/sum.hpp"
#include "ir/outline.hpp"
#include "ir/shapes.hpp"

namespace einloom::python {
namespace {

/// Python allows 20 nested blocks in a function.
constexpr int kMaxBlocks = 18;

std::string joined(const std::vector<std::string>& parts) {
  return formatted("{}", fmt::join(parts, ", "));
}

/// A dimension's current range, as the nest's variables give it.
struct Span {
  std::string stem;
  Sum begin;
  Sum end;
  Count longest = 0;
  bool ragged = false;  ///< Whether some range is shorter than the longest.
  int loops = 0;
  int band = kNone;  ///< The cut index whose Band takes its loops.
};

struct Holder {
  std::string variable;
  std::vector<Sum> origin;  ///< For each rank.
};

/// What a branch inherits from the nest around it, and leaves as it was.
struct Scope {
  Identifiers names;
  std::map<std::string, Span> spans = {};      ///< By dimension.
  std::map<std::string, Holder> holders = {};  ///< For each tensor, its innermost tile so far.
  int indent = 1;
  int blocks = 0;
};

class NestWriter {
 public:
  NestWriter(const Cascade& cascade, std::string_view name)
      : cascade_(cascade), declared_(cascade, name), scope_{declared_.names} {
    for (const auto& [dimension, size] : cascade.workload->dimensions) {
      Span& span = scope_.spans[dimension];
      span.stem = declared_.stems[dimension];
      span.end.constant = span.longest = size;
    }
    for (const auto& [tensor, own] : declared_.tensors) {
      scope_.holders[tensor] = {own.variable, std::vector<Sum>(own.shape.size())};
    }
  }

  std::string write() {
    write(outline_of(cascade_));
    return formatted("from einloom import {}\n\n{}{}", fmt::join(declared_.imports, ", "),
                     declared_.text, body_);
  }

 private:
  void write(const Outline& outline) {
    if (outline.branches.size() == 1 && outline.has_loop()) {
      throw Error({}, "a Python nest cannot show a sequence of one branch below a loop");
    }
    Scope outer = scope_;
    const std::size_t outer_calls = calls_.size();
    design_ = &cascade_.parts[outline.first].design;
    if (outline.branches.empty()) declare_bands();
    for (const auto& [cut, holding] : outline.nodes) {
      design_ =
          &cascade_.parts[holding != nullptr ? holding->uses.front().part : outline.first].design;
      if (holding != nullptr) {
        allocate(*holding);
      } else if (!design_->cuts[cut].skips_idle) {
        loop(design_->cuts[cut]);
      }
    }
    for (const Outline& branch : outline.branches) write(branch);
    if (outline.branches.empty()) {
      finish_loops();
      statement();
    }
    for (; calls_.size() > outer_calls; calls_.pop_back()) body_ += calls_.back();
    scope_ = std::move(outer);
  }

  Span& span_of(int dimension) {
    return scope_.spans.at(design_->workload->dimensions[dimension].name);
  }

  void declare_bands() {
    bands_.clear();
    for (const auto& [output, filter, stride] : design_->cut_indices) {
      for (const int id : {output, filter}) {
        span_of(id).band = static_cast<int>(bands_.size());
        if (span_of(id).longest == design_->size(id)) continue;
        throw Error(design_->einsum().source,
                    "a Python nest cannot cut an index below a shared loop over its '{}'",
                    design_->workload->dimensions[id].name);
      }
      declared_.imports.insert("Band");
      bands_.push_back(scope_.names.fresh("band"));
      line(formatted("{} = Band({}, {}, stride={})", bands_.back(), design_->size(output),
                     design_->size(filter), stride));
    }
  }

  std::string indented(const std::string& text) const {
    return std::string(4UL * scope_.indent, ' ') + text + '\n';
  }
  void line(const std::string& text) { body_ += indented(text); }

  void open(const std::string& header) {
    if (scope_.blocks++ == kMaxBlocks) {
      const std::string rest = scope_.names.fresh("rest");
      calls_.push_back(indented(rest + "()"));
      line(formatted("def {}():", rest));
      ++scope_.indent;
      scope_.blocks = 1;
    }
    line(header + ':');
    ++scope_.indent;
  }

  void open_loop(const Cut& cut, const std::string& variable, const std::string& tiles) {
    open(formatted("for {} in {}", variable,
                   cut.parallel()
                       ? formatted("{}.parallel({})", declared_.levels[cut.fanout], tiles)
                       : tiles));
  }

  void loop(const Cut& cut) {
    Span& span = span_of(cut.dimension);
    if (span.band != kNone) {
      const char* what = cut.index != kNone                                        ? "inputs"
                         : cut.dimension == design_->cut_indices[span.band].output ? "outputs"
                                                                                   : "filters";
      const std::string tiles = formatted("{}.{}({})", bands_[span.band], what, cut.tile);
      bands_[span.band] = scope_.names.fresh(formatted("band{}", ++band_loops_));
      return open_loop(cut, bands_[span.band], tiles);
    }
    const std::string variable =
        cut.tile == 1 ? span.stem : span.stem + std::to_string(++span.loops);
    const std::string begin = span.begin.text();
    open_loop(cut, variable,
              cut.tile > 1   ? formatted("range({}, {}, {})", begin, span.end.text(), cut.tile)
              : begin == "0" ? formatted("range({})", span.end.text())
                             : formatted("range({}, {})", begin, span.end.text()));
    span.ragged = cut.tile > 1 && (span.ragged || span.longest % cut.tile != 0);
    span.longest = cut.tile;
    span.begin = {};
    span.begin.add(1, variable);
    Sum end = span.begin;
    end.constant = cut.tile;
    if (span.ragged) {
      const std::string name = scope_.names.fresh(variable + "_end");
      line(formatted("{} = min({}, {})", name, end.text(), span.end.text()));
      end = {};
      end.add(1, name);
    }
    span.end = end;
  }

  /// Gives every dimension a variable, also those of size 1.
  void finish_loops() {
    for (std::size_t id = 0; id < bands_.size(); ++id) {
      Span& output = span_of(design_->cut_indices[id].output);
      Span& filter = span_of(design_->cut_indices[id].filter);
      open(formatted("for {}, {} in {}.points()", output.stem, filter.stem, bands_[id]));
      output.begin.add(1, output.stem);
      filter.begin.add(1, filter.stem);
    }
    for (int id = 0; id < design_->dimension_count(); ++id) {
      if (design_->size(id) == 1 && span_of(id).band == kNone) loop({.dimension = id});
    }
  }

  /// Whether the nest below may leave part of the box around a tile untouched.
  bool has_holes(const Tensor& tensor) {
    IdSet banded = 0;
    for (const CutIndex& index : design_->cut_indices) banded |= index.dimensions();
    IdSet seen = 0;
    bool holes = false;
    for_each_rank(tensor, [&](std::span<const Term> terms) {
      std::vector<Term> rank(terms.begin(), terms.end());
      std::ranges::sort(rank, {}, &Term::coefficient);
      Count solid = 1;
      for (const Term& term : rank) {
        const Span& span = span_of(term.dimension);
        holes = holes || has(banded, term.dimension);
        if (span.longest == 1) continue;
        holes = holes || term.coefficient > solid || has(seen, term.dimension);
        seen |= only(term.dimension);
        if (!span.ragged) solid += term.coefficient * (span.longest - 1);
      }
    });
    return holes;
  }

  void allocate(const Cascade::Holding& holding) {
    const Keep& keep = filled_keep(cascade_, holding);
    const Tensor& tensor = design_->einsum().tensors[keep.tensor];
    Holder& holder = scope_.holders.at(tensor.name);
    std::vector<std::string> slices;
    for_each_rank(tensor, [&](std::span<const Term> rank) {
      slices.push_back(slice(rank, holder.origin[slices.size()]));
    });
    std::string arguments = holder.variable;
    if (!slices.empty() && (keep.parent != kNone || keep.depth > 0)) {
      arguments += formatted("[{}]", joined(slices));
    }
    if (keep.parent != kNone && keep.retain) arguments += ", retain=True";
    const bool room_matters = keep.parent != kNone || design_->level(keep.level).memory()->capacity;
    // Another Einsum may reach further into the tensor.
    const bool is_padded =
        extents_of(*design_->workload, tensor) != declared_.tensors.at(tensor.name).shape;
    if (is_padded || (room_matters && has_holes(tensor))) {
      arguments += ", only_touched=True";
    }
    if (keep.stages > 0) arguments += formatted(", stages={}", keep.stages);
    if (keep.barrier) arguments += ", barrier=True";
    const auto& [hoist, async, vector, producers] = keep.technique;
    if (hoist) arguments += ", hoist=True";
    if (async) arguments += ", async_=True";
    if (vector > 0) arguments += formatted(", vector={}", vector);
    if (producers > 0) arguments += formatted(", producers={}", producers);
    holder.variable =
        scope_.names.fresh(tensor.name + "_in_" + design_->level(keep.level).name.text);
    open(formatted("with {}.allocate({}) as {}", declared_.levels[keep.level], arguments,
                   holder.variable));
  }

  Sum first_of(std::span<const Term> rank) {
    Sum first;
    for (const Term& term : rank) first.add(term.coefficient, span_of(term.dimension).begin);
    return first;
  }

  /// The rank's current range within a tile that starts at `origin`, which then moves to it.
  std::string slice(std::span<const Term> rank, Sum& origin) {
    Sum begin = first_of(rank);
    Sum end;
    end.constant = 1;
    bool single = true;
    for (const Term& term : rank) {
      const Span& span = span_of(term.dimension);
      end.add(term.coefficient, span.end);
      end.constant -= term.coefficient;
      single = single && span.longest == 1;
    }
    begin.add(-1, origin);
    const bool whole = begin.text() == "0";  // No loop has cut it since the parent's tile.
    end.add(-1, origin);
    origin = first_of(rank);
    if (whole || single) return whole ? ":" : begin.text();
    const bool simple = (begin.text() + end.text()).find(' ') == std::string::npos;
    return begin.text() + (simple ? ":" : " : ") + end.text();
  }

  std::string element(int id) {
    const Tensor& tensor = design_->einsum().tensors[id];
    const Holder& holder = scope_.holders.at(tensor.name);
    std::vector<std::string> indices;
    for_each_rank(tensor, [&](std::span<const Term> rank) {
      Sum index = first_of(rank);
      index.add(-1, holder.origin[indices.size()]);
      indices.push_back(index.text());
    });
    return formatted("{}[{}]", holder.variable, indices.empty() ? "()" : joined(indices));
  }

  std::string spell(const Operation& operation) {
    if (operation.kind == Operation::Kind::kConstant) {
      return formatted("{}", parse_real({operation.text}, "a constant"));
    }
    if (operation.kind == Operation::Kind::kCall) return declared_.functions.at(operation.text);
    const auto uses =
        std::ranges::count_if(design_->einsum().expression, [&](const Operation& other) {
          return other.kind == operation.kind && other.argument == operation.argument;
        });
    if (uses == 1) return element(operation.argument);
    // An operand is read once, however often it is used.
    auto [known, added] = operands_.try_emplace(operation.argument);
    if (added) {
      known->second = scope_.names.fresh("operand");
      line(formatted("{} = {}", known->second, element(operation.argument)));
    }
    return known->second;
  }

  void statement() {
    operands_.clear();
    const std::string output = element(design_->einsum().output());
    const std::string value = expression_text(
        design_->einsum(), [&](const Operation& operation) { return spell(operation); });
    if (design_->einsum().reduction == Reduction::kSum)
      return line(formatted("{} += {}", output, value));
    const char* reduce = design_->einsum().reduction == Reduction::kMax ? "maximum" : "minimum";
    declared_.imports.insert(reduce);
    line(formatted("{0} = {1}({0}, {2})", output, reduce, value));
  }

  const Cascade& cascade_;
  const Design* design_ = nullptr;  ///< Of the Einsum whose ids are in use.
  Declarations declared_;
  Scope scope_;
  std::vector<std::string> bands_;
  std::map<int, std::string> operands_;
  std::string body_;
  std::vector<std::string> calls_;  ///< Of the inner functions, which follow their definitions.
  int band_loops_ = 0;
};

}  // namespace

std::string write_nest(const Cascade& cascade, std::string_view name) {
  native::check_expressible(*cascade.workload);
  return NestWriter(cascade, name).write();
}

}  // namespace einloom::python

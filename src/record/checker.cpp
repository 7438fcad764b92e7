#include "record/checker.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/reduction.hpp"
#include "record/sizes.hpp"

namespace einloom::record {
namespace {

using Kind = Operation::Kind;

constexpr Count kMaxPoints = 20'000'000;

/// A value that a reduction takes in.
struct Contribution {
  int node = 0;
  bool negated = false;
};

struct Expected {
  Count missing = 0;  ///< Below 0 once it has been done too often.
  Count point = 0;    ///< The first that has it.
};

/// An element of the output.
struct Stored {
  Count version = 0;
  Count allocation = 0;
  int value = -1;
  bool has_work = false;
};

class Checker {
 public:
  Checker(Trace& trace, const Workload& workload, std::vector<int> tensors, bool is_intermediate)
      : trace_(trace),
        workload_(workload),
        einsum_(workload.einsums.front()),
        tensors_(std::move(tensors)),
        is_intermediate_(is_intermediate),
        point_(workload.dimensions.size()) {}

  std::vector<Problem> run(const std::function<void()>& poll) {
    const Count points = count_points(workload_).value_or(kMaxCount);
    if (points > kMaxPoints) {
      throw Error({}, "the Einsum has over {} operations, too many to check", kMaxPoints);
    }
    const std::size_t recorded = trace_.size();
    for (Count point = 0; point < points; ++point) {
      if (point % 65536 == 0) poll();
      for (const Contribution& part : split(evaluate(point))) {
        ++expected_.try_emplace(key(address(einsum_.output()), part), Expected{0, point})
              .first->second.missing;
      }
      trace_.truncate(recorded);
    }
    for (const Trace::Store& store : trace_.stores()) {
      if (store.tensor == tensors_.back()) check_store(store);
    }
    report_omissions();
    return std::move(problems_);
  }

 private:
  using Key = std::pair<Count, std::uint64_t>;
  struct Hash {
    std::size_t operator()(const Key& key) const { return mix(key.second, key.first); }
  };

  Key key(Count address, const Contribution& part) const {
    const std::uint64_t fingerprint = trace_.node(part.node).fingerprint;
    return {address, part.negated ? 0 - fingerprint : fingerprint};
  }

  const TensorInfo& info(int tensor) const { return *trace_.tensors()[tensors_[tensor]]; }

  Count address(int tensor) const {
    Count sum = 0;
    int rank = -1;
    for (const Term& term : einsum_.tensors[tensor].terms) {
      if (std::exchange(rank, term.rank) != term.rank) sum *= info(tensor).shape[rank];
      sum += term.coefficient * point_[term.dimension];
    }
    return sum;
  }

  /// Moves to a point, and adds the Einsum's value there to the trace.
  int evaluate(Count point) {
    for (std::size_t id = point_.size(); id-- > 0; point /= workload_.dimensions[id].size) {
      point_[id] = point % workload_.dimensions[id].size;
    }
    stack_.clear();
    for (const auto& [kind, argument, text] : einsum_.expression) {
      const std::span<const int> taken =
          std::span(stack_).last(kind == Kind::kOperand ? 0 : argument);
      const int value =
          kind == Kind::kOperand    ? trace_.operand(tensors_[argument], address(argument))
          : kind == Kind::kConstant ? trace_.constant(std::stod(text))
          : kind == Kind::kCall     ? trace_.call(text, taken)
                                    : trace_.apply(kind, taken[0], argument > 1 ? taken[1] : -1);
      stack_.resize(stack_.size() - taken.size());
      stack_.push_back(value);
    }
    return stack_.back();
  }

  /// The parts of a value under the Einsum's reduction, in which their order does not matter. The
  /// value `whole` is not taken apart.
  const std::vector<Contribution>& split(int value, int whole = -1) {
    const bool sums = einsum_.reduction == Reduction::kSum;
    const std::string_view extreme = symbol_of(einsum_.reduction);
    parts_.clear();
    for (open_ = {{value, false}}; !open_.empty();) {
      if (std::ssize(parts_) > kMaxPoints)
        throw Error({}, "a stored value has too many parts to check");
      const auto [id, negated] = open_.back();
      open_.pop_back();
      const Trace::Node& node = trace_.node(id);
      const bool joins = sums ? node.kind == Kind::kAdd || node.kind == Kind::kSubtract ||
                                    node.kind == Kind::kNegate
                              : node.kind == Kind::kCall && trace_.name(node.name) == extreme;
      if (joins && id != whole) {
        if (node.right >= 0)
          open_.push_back({node.right, negated != (node.kind == Kind::kSubtract)});
        open_.push_back({node.left, negated != (node.kind == Kind::kNegate)});
      } else if (node.kind != Kind::kConstant || trace_.name(node.name) != identity()) {
        parts_.push_back({id, negated});
      }
    }
    return parts_;
  }

  std::string_view identity() const {
    if (einsum_.reduction == Reduction::kSum) return "0";
    return einsum_.reduction == Reduction::kMax ? "-inf" : "inf";
  }

  std::string statement(Count address, const Contribution& part) const {
    return formatted("{} {}= {}", info(einsum_.output()).element_text(address),
                     part.negated ? "-" : symbol_of(einsum_.reduction), trace_.text(part.node));
  }

  std::string point_text() const {
    std::vector<std::string> parts;
    for (std::size_t id = 0; id < point_.size(); ++id) {
      parts.push_back(formatted("{}={}", workload_.dimensions[id].name, point_[id]));
    }
    return formatted("{}", fmt::join(parts, ", "));
  }

  template <typename Message>
  void report(const char* kind, const Trace::Store& at, const Message& message, Count count = 1) {
    const std::string& file = trace_.name(at.file);
    const auto known = std::ranges::find_if(problems_, [&](const Problem& problem) {
      return problem.line == at.line && problem.kind == kind && problem.file == file;
    });
    if (known == problems_.end())
      return problems_.push_back({kind, file, at.line, message(), count});
    known->count += count;
  }

  /// An operand that was read before its own last store, or in another allocation, if the value has
  /// one.
  int early_operand(int value, int depth = 0) const {
    const Trace::Node& node = trace_.node(value);
    if (node.kind == Kind::kOperand) {
      return !node.lost && node.version == trace_.version(node.left, node.address) ? -1 : value;
    }
    if (node.kind == Kind::kConstant || depth > kMaxIds) return -1;
    const int found = early_operand(node.left, depth + 1);
    return found >= 0 || node.right < 0 ? found : early_operand(node.right, depth + 1);
  }

  void check_store(const Trace::Store& store) {
    Stored& stored = stored_[store.address];
    const Count allocation = std::exchange(stored.allocation, store.allocation);
    if (is_intermediate_ ? stored.version > 0 && allocation != store.allocation
                         : last_store_.line != 0 && last_store_.allocation != store.allocation) {
      report("overwritten", store, [&] {
        return formatted(
            "'{}' has been allocated afresh, which loses its earlier results; allocate a part of "
            "its tile instead",
            info(einsum_.output()).name);
      });
    }
    last_store_ = store;
    const Count version = stored.version++;
    const int previous = std::exchange(stored.value, store.value);
    const bool had_work = stored.has_work;
    bool continues = false;
    for (const Contribution& part : split(store.value, previous)) {
      const Trace::Node& node = trace_.node(part.node);
      const bool read_back = node.kind == Kind::kOperand && node.left == store.tensor &&
                             node.address == store.address && node.version == version;
      if (!continues && !part.negated && (read_back || part.node == previous)) {
        continues = true;
        continue;
      }
      stored.has_work = true;
      check_contribution(store, part);
    }
    if (continues || !had_work) return;
    report("overwritten", store, [&] {
      return formatted("{} is overwritten, which loses its partial result",
                       info(einsum_.output()).element_text(store.address));
    });
  }

  void check_contribution(const Trace::Store& store, const Contribution& part) {
    const auto found = expected_.find(key(store.address, part));
    if (found == expected_.end()) {
      return report("wrong", store, [&] {
        return statement(store.address, part) + " is not an operation of the Einsum";
      });
    }
    if (--found->second.missing < 0) {
      report("repeated", store, [&] {
        evaluate(found->second.point);
        return formatted("{} ({}) is done twice", statement(store.address, part), point_text());
      });
    }
    if (const int early = early_operand(part.node); early >= 0) {
      report("early", store, [&] {
        return trace_.text(early) + (trace_.node(early).lost
                                         ? " is used after the block that made it has ended"
                                         : " is used before it is complete");
      });
    }
  }

  void report_omissions() {
    Count omitted = 0;
    std::pair<Count, Key> first{kMaxCount, {}};
    for (const auto& [its_key, expected] : expected_) {
      if (expected.missing <= 0) continue;
      omitted += expected.missing;
      first = std::min(first, {expected.point, its_key});
    }
    if (omitted == 0) return;
    if (last_store_.line == 0) last_store_.file = trace_.name_id("");
    const auto message = [&] {
      const Count address = first.second.first;
      const std::vector<Contribution>& parts = split(evaluate(first.first));
      const auto part = std::ranges::find(
          parts, first.second, [&](const Contribution& each) { return key(address, each); });
      return formatted("{} ({}) is never done", statement(address, *part), point_text());
    };
    report("omitted", last_store_, message, omitted);
  }

  Trace& trace_;
  const Workload& workload_;
  const Einsum& einsum_;
  std::vector<int> tensors_;  ///< The trace's id for each of the Einsum's.
  bool is_intermediate_;
  std::vector<Count> point_;
  std::vector<int> stack_;
  std::vector<Contribution> open_;
  std::vector<Contribution> parts_;
  std::unordered_map<Key, Expected, Hash> expected_;
  std::unordered_map<Count, Stored> stored_;  ///< By address.
  Trace::Store last_store_;
  std::vector<Problem> problems_;
};

}  // namespace

std::vector<Problem> check(Trace& trace, Workload workload, bool is_intermediate,
                           const std::function<void()>& poll) {
  std::vector<std::string_view> names;
  for (const auto& tensor : trace.tensors()) names.emplace_back(tensor->name);
  std::vector<int> ids;
  std::vector<const TensorInfo*> tensors;
  for (const Tensor& tensor : workload.einsums.front().tensors) {
    const auto found = std::ranges::find(names, tensor.name);
    if (found == names.end()) throw unknown_name("tensor of the nest", {tensor.name}, names);
    ids.push_back(static_cast<int>(found - names.begin()));
    tensors.push_back(trace.tensors()[ids.back()].get());
  }
  fit_sizes(workload, tensors);
  return Checker(trace, workload, std::move(ids), is_intermediate).run(poll);
}

}  // namespace einloom::record

#include "record/trace.hpp"

#include <bit>

#include "record/fault.hpp"

namespace einloom::record {
namespace {

constexpr std::size_t kMaxNodes = 50'000'000;
constexpr int kDeepestText = 6;

/// Fingerprints are added and multiplied, so all their bits must be good, and none may be even.
std::uint64_t scramble(std::uint64_t a, std::uint64_t b) {
  std::uint64_t value = mix(a, b);
  value = (value ^ (value >> 32)) * 0xd6e8feb86659fd93;
  return (value ^ (value >> 29)) | 1;
}

}  // namespace

int Trace::tensor_id(const std::shared_ptr<const TensorInfo>& tensor) {
  for (int id = 0; id < std::ssize(tensors_); ++id) {
    if (tensors_[id] == tensor) return id;
  }
  for (int id = 0; id < std::ssize(tensors_); ++id) {
    if (tensors_[id]->name != tensor->name) continue;
    if (tensors_[id]->shape == tensor->shape) return id;
    throw Fault(Fault::Kind::kMisuse, "two tensors of different shapes are named '{}'",
                tensor->name);
  }
  tensors_.push_back(tensor);
  versions_.emplace_back();
  return static_cast<int>(tensors_.size()) - 1;
}

int Trace::name_id(const std::string& name) {
  const auto [found, added] = name_ids_.try_emplace(name, static_cast<int>(names_.size()));
  if (added) names_.push_back(name);
  return found->second;
}

int Trace::add(const Node& node) {
  if (nodes_.size() == kMaxNodes) {
    throw Fault(Fault::Kind::kMisuse,
                "the nest makes over {} values, too many to check; check it at a smaller size",
                kMaxNodes);
  }
  nodes_.push_back(node);
  return static_cast<int>(nodes_.size()) - 1;
}

Count Trace::version(int tensor, Count address) const {
  const auto found = versions_[tensor].find(address);
  return found == versions_[tensor].end() ? 0 : found->second;
}

int Trace::operand(int tensor, Count address, bool blank) {
  const Count stores = version(tensor, address);
  return add({.lost = blank && stores > 0,
              .left = tensor,
              .address = address,
              .version = stores,
              .fingerprint = scramble(scramble(1, tensor), address)});
}

int Trace::constant(double value) {
  return add({.kind = Kind::kConstant,
              .name = name_id(formatted("{}", value)),
              .fingerprint = value == 0   ? 0
                             : value == 1 ? 1
                                          : scramble(2, std::bit_cast<std::uint64_t>(value))});
}

int Trace::apply(Kind kind, int left, int right) {
  const std::uint64_t a = nodes_[left].fingerprint;
  const std::uint64_t b = right < 0 ? 0 : nodes_[right].fingerprint;
  const std::uint64_t fingerprint = kind == Kind::kAdd        ? a + b
                                    : kind == Kind::kSubtract ? a - b
                                    : kind == Kind::kMultiply ? a * b
                                    : kind == Kind::kNegate   ? 0 - a
                                                              : a * scramble(3, b);
  return add({.kind = kind, .left = left, .right = right, .fingerprint = fingerprint});
}

int Trace::call(const std::string& function, std::span<const int> arguments) {
  const int left =
      arguments.size() > 2 ? call(",", arguments.first(arguments.size() - 1)) : arguments.front();
  const int right = arguments.size() > 1 ? arguments.back() : -1;
  const int name = name_id(function);
  std::uint64_t a = nodes_[left].fingerprint;
  std::uint64_t b = right < 0 ? 0 : nodes_[right].fingerprint;
  if ((function == "max" || function == "min") && a > b) std::swap(a, b);
  return add({.kind = Kind::kCall,
              .left = left,
              .right = right,
              .name = name,
              .fingerprint = scramble(scramble(scramble(4, name), a), b)});
}

void Trace::store(const Store& store) {
  stores_.push_back(store);
  ++versions_[store.tensor][store.address];
}

std::string Trace::text(int id, int depth) const {
  const Node& self = nodes_[id];
  if (self.kind == Kind::kOperand) return tensors_[self.left]->element_text(self.address);
  if (self.kind == Kind::kConstant) return names_[self.name];
  if (depth > kDeepestText) return "...";
  const auto inner = [&](int child) {
    const Kind kind = nodes_[child].kind;
    const bool loose = (kind == Kind::kAdd || kind == Kind::kSubtract) && self.kind != Kind::kCall;
    return formatted("{}{}{}", loose ? "(" : "", text(child, depth + 1), loose ? ")" : "");
  };
  if (self.kind == Kind::kNegate) return '-' + inner(self.left);
  if (self.kind == Kind::kCall) {
    const std::string arguments =
        inner(self.left) + (self.right < 0 ? "" : ", " + inner(self.right));
    return names_[self.name] == "," ? arguments : formatted("{}({})", names_[self.name], arguments);
  }
  const char symbol = self.kind == Kind::kAdd        ? '+'
                      : self.kind == Kind::kSubtract ? '-'
                      : self.kind == Kind::kMultiply ? '*'
                                                     : '/';
  return formatted("{} {} {}", inner(self.left), symbol, inner(self.right));
}

}  // namespace einloom::record

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/design.hpp"

namespace einloom::sim {

/// Arithmetic is modulo 2^64, so that a sum is the same in any order and is compared exactly.
using Value = std::uint64_t;

/// The tensors' layout and contents, and the Einsum's arithmetic.
class Values {
 public:
  explicit Values(const Design& design);

  /// An element's address is the sum, over the dimensions, of this times the dimension's value.
  Count stride(int tensor, int dimension) const { return strides_[tensor][dimension]; }

  static Value operand(int tensor, Count address);
  Value identity() const;
  Value reduce(Value a, Value b) const;
  Value evaluate(std::span<const Value> operands);

  /// The output by plain loops, for its `addresses` in ascending order.
  std::vector<Value> plain_result(std::span<const Count> addresses);

 private:
  const Design& design_;
  std::vector<std::vector<Count>> strides_;
  std::vector<Value> stack_;
};

}  // namespace einloom::sim

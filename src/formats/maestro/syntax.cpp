#include "formats/maestro/syntax.hpp"

namespace einloom::maestro {
namespace {

/// Evaluates the subexpression that ends just before `end`, and moves `end` to its start.
Count evaluate_back(const Item*& end, const Sizes& sizes, const Source& source) {
  const Item item = *--end;
  if (item.kind == '0') return item.value;
  if (item.kind == 'S') return sizes[item.value];
  const Count right = evaluate_back(end, sizes, source);
  const Count left = evaluate_back(end, sizes, source);
  if (item.kind == '/' && right <= 0) throw Error(source, "this divides by {}", right);
  if (item.kind == '/') return floor_div(left, right);
  Count result = 0;
  const bool overflow = item.kind == '+'   ? __builtin_add_overflow(left, right, &result)
                        : item.kind == '-' ? __builtin_sub_overflow(left, right, &result)
                                           : __builtin_mul_overflow(left, right, &result);
  if (overflow) throw Error(source, "this arithmetic overflows the limit of {}", kMaxCount);
  return result;
}

}  // namespace

Count evaluate(const Expression& expression, const Sizes& sizes, const Source& source) {
  const Item* end = expression.data() + expression.size();
  const Count value = evaluate_back(end, sizes, source);
  if (value < 1) throw Error(source, "a number here comes to {}, but must be at least 1", value);
  return value;
}

}  // namespace einloom::maestro

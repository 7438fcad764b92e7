#include "ir/count.hpp"

#include "ir/error.hpp"

namespace einloom {

void throw_overflow() {
  throw Error({}, "a count overflows the limit of {} (2^63 - 1); use smaller sizes", kMaxCount);
}

}  // namespace einloom

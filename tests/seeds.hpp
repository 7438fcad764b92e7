#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "ir/formatted.hpp"
#include "random_designs.hpp"

namespace einloom::testing {

/// One in so many of a test's seeds is tried, since the sanitizers slow each of them as much.
#ifdef EINLOOM_SANITIZED
constexpr Count kThinning = 20;
#else
constexpr Count kThinning = 1;
#endif

inline Count from_environment(const char* name, Count otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoll(value);
}

/// EINLOOM_DESIGNS and EINLOOM_FIRST_SEED ask for other seeds than the first `count`.
template <typename Check>
void for_each_seed(Count count, const Check& check) {
  const Count first = from_environment("EINLOOM_FIRST_SEED", 0);
  count = from_environment("EINLOOM_DESIGNS", (count + kThinning - 1) / kThinning);
  for (Count seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE(formatted("seed {}", seed));
    Random random(seed);
    check(random);
  }
}

}  // namespace einloom::testing

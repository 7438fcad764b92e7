#include "model/index_set.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "random_designs.hpp"

namespace einloom::testing {
namespace {

using model::IndexSet;
using model::IndexSets;

struct Both {
  IndexSet periodic;
  std::set<Count> plain;
};

Both random_set(Random& random, IndexSets& sets, int depth) {
  Both result;
  if (depth == 0) {
    const Count begin = random.between(-20, 20);
    result.periodic = {{begin, begin + random.between(1, 3)}};
    for (Count x = begin; x < result.periodic.span.end; ++x) result.plain.insert(x);
    return result;
  }
  const Both a = random_set(random, sets, depth - 1);
  if (depth == 1 || random.chance(40)) {
    const Count count = random.between(1, random.pick<Count>({3, 30}));
    const Count step = random.between(1, random.pick<Count>({7, 40}));
    result.periodic = sets.repeat(a.periodic, count, step);
    for (Count i = 0; i < count; ++i) {
      for (const Count x : a.plain) result.plain.insert(x + i * step);
    }
    return result;
  }
  const Both b = random_set(random, sets, depth - 1);
  const auto out = std::inserter(result.plain, result.plain.end());
  const Count operation = random.between(0, 2);
  if (operation == 0) {
    result.periodic = sets.unite(a.periodic, b.periodic);
    std::ranges::set_union(a.plain, b.plain, out);
  } else if (operation == 1) {
    result.periodic = sets.intersect(a.periodic, b.periodic);
    std::ranges::set_intersection(a.plain, b.plain, out);
  } else {
    result.periodic = sets.subtract(a.periodic, b.periodic);
    std::ranges::set_difference(a.plain, b.plain, out);
  }
  return result;
}

TEST(IndexSets, HoldWhatPlainSetsHold) {
  IndexSets sets;
  for (int seed = 0; seed < 4000; ++seed) {
    Random random(seed);
    sets.clear();
    const auto [periodic, plain] = random_set(random, sets, 1 + seed % 4);
    ASSERT_EQ(sets.size(periodic), std::ssize(plain)) << "seed " << seed;
    for (const Count x : plain) {
      ASSERT_FALSE(sets.intersect(periodic, {{x, x + 1}}).empty()) << "seed " << seed;
    }
  }
}

TEST(IndexSets, StaySmallForHugeSums) {
  constexpr Count kMany = 1'000'000'000;
  IndexSets sets;
  const IndexSet zero{{0, 1}};
  // 3a + 5b misses 1, 2, 4 and 7, and their mirror images.
  EXPECT_EQ(sets.size(sets.repeat(sets.repeat(zero, kMany, 3), kMany, 5)), 8 * (kMany - 1) + 1 - 8);
  // Multiples of 4, repeated by a multiple of 4, are still just that.
  const IndexSet fours = sets.repeat(sets.repeat(zero, kMany, 4), kMany / 10, 8);
  EXPECT_EQ(sets.size(fours), kMany + 2 * (kMany / 10 - 1));
  EXPECT_LT(fours.piece_count, 100);
}

}  // namespace
}  // namespace einloom::testing

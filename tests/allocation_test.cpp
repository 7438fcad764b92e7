#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "api/load.hpp"
#include "model/model.hpp"
#include "random_designs.hpp"

namespace {
thread_local long allocations = 0;
}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace einloom::testing {
namespace {

TEST(Model, AllocatesNothingOnceWarm) {
  Model model;
  Design design;
  Counts counts;
  Cost cost;
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const std::vector files{make_input(random_native_design(random), "design.yaml")};
    const Layer layer = load(files).layers.front();
    const auto allocations_to_evaluate = [&] {
      const long before = allocations;
      resolve(layer.workload, *layer.architecture, *layer.mapping, design);
      model.count(design, counts);
      price(design, counts, cost);
      return allocations - before;
    };
    // Scratch buffers swap roles, so each must have had its turn.
    allocations_to_evaluate();
    allocations_to_evaluate();
    ASSERT_EQ(allocations_to_evaluate(), 0) << "seed " << seed;
  }
}

}  // namespace
}  // namespace einloom::testing

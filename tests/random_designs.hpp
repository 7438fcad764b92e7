#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "ir/count.hpp"

namespace einloom::testing {

/// The same numbers on every platform, which the standard distributions do not promise.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  Count between(Count least, Count most) {
    return least + static_cast<Count>(engine_() % static_cast<std::uint64_t>(most - least + 1));
  }
  bool chance(int percent) { return between(1, 100) <= percent; }

  template <typename T>
  T pick(const std::vector<T>& options) {
    return options[between(0, std::ssize(options) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

struct Features {
  bool staged = false;  ///< With stages, barriers and latencies.
  Count scale = 1;      ///< How many times longer its dimensions may be.
};

/// A tree of sequences that may well be an illegal fusion.
std::string random_cascade(Random& random, bool staged);

/// A valid design in the native format, small enough to simulate.
std::string random_native_design(Random& random, Features features = {});

struct DirectiveFiles {
  std::string mapping;
  std::string hardware;
};

/// A one-layer network whose dataflow does each operation once.
DirectiveFiles random_directive_design(Random& random);

}  // namespace einloom::testing

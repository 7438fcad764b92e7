#pragma once

#include <functional>

#include "ir/network.hpp"
#include "model/model.hpp"

namespace einloom {

/// Called now and then during long work. It may throw to end that work.
using Poll = std::function<void()>;

/// Costs each layer in closed form. What is wrong with a layer's mapping becomes that layer's
/// error.
Result evaluate(const Network& network, const Poll& poll = {});

inline constexpr Count kDefaultSimulationLimit = 50'000'000;

/// Costs each layer by executing it. Before any work, throws Error if the layers together have more
/// than `max_operations`, or one of them would take too much memory.
Result simulate(const Network& network, Count max_operations = kDefaultSimulationLimit,
                const Poll& poll = {});

/// The headline figures of one mapping. They are 0 if it has an error.
struct Score {
  Count cycles = 0;
  Count compute_cycles = 0;
  double energy = 0;
  double utilisation = 0;
  std::optional<Error> error;
};

/// Scores one mapping after another for a search, reusing its storage. Use one for each thread.
class Scorer {
 public:
  Score operator()(const Workload& workload, const Architecture& architecture,
                   const Mapping& mapping);

 private:
  Model model_;
  Design design_;
  Counts counts_;
  Cost cost_;
};

}  // namespace einloom

#pragma once

#include <vector>

#include "ir/network.hpp"
#include "mapper/timings.hpp"
#include "model/model.hpp"
#include "sweep/knobs.hpp"

namespace einloom::sweep {

/// Costs fixed mappings as `evaluate` does, again and again. It keeps whatever a change of the
/// design leaves valid.
class Recoster {
 public:
  /// To be called after each change of the layers or their architectures.
  void changed(std::size_t layers, Reach reach);
  /// Returns the layer's error, if it has one. Otherwise `cost(id)` is then up to date,
  /// but for the causes of its stalls.
  const std::optional<Error>& update(const Layer& layer, std::size_t id);
  const Cost& cost(std::size_t id) const { return states_[id].cost; }

 private:
  struct State {
    Reach stale = Reach::kInputs;
    /// The levels with a bandwidth, and the fanouts with an energy: only their loads are counted.
    std::pair<IdSet, IdSet> metered;
    Design design;
    Counts counts;
    Cost cost;
    std::optional<Count> cycles;
    std::optional<Error> error;
  };

  void cost_anew(const Layer& layer, State& state);

  Model model_;
  mapper::Timings timings_;
  std::vector<State> states_;
};

}  // namespace einloom::sweep

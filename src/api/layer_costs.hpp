#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "ir/cascade.hpp"
#include "ir/network.hpp"

namespace einloom {

/// A layer that is ready to be costed, or else what is wrong with its mapping.
using Resolved = std::variant<Design, Cascade, Error>;

/// The result points into `layer`. The storage of a Design is reused.
void resolve_layer(const Layer& layer, Resolved& into);

/// A way to find costs: by formula, or by execution.
class Costing {
 public:
  virtual ~Costing() = default;
  virtual Cost cost(const Design& design) = 0;
  /// One for each Einsum.
  virtual std::vector<Cost> costs(const Cascade& cascade) = 0;
};

/// Costs the layers in turn, each as `resolved_at` gives it. An Error becomes that layer's.
Result cost_layers(const Network& network,
                   const std::function<const Resolved&(std::size_t)>& resolved_at,
                   Costing& costing);

}  // namespace einloom

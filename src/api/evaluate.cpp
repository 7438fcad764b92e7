#include "api/evaluate.hpp"

#include "api/layer_costs.hpp"

namespace einloom {
namespace {

class Formulas : public Costing {
 public:
  explicit Formulas(const Poll& poll) : poll_(poll) {}

  Cost cost(const Design& design) override {
    if (poll_) poll_();
    Cost cost;
    model_.cost(design, counts_, cost);
    return cost;
  }

  std::vector<Cost> costs(const Cascade& cascade) override { return model_.costs(cascade, poll_); }

 private:
  const Poll& poll_;
  Model model_;
  Counts counts_;
};

}  // namespace

Result evaluate(const Network& network, const Poll& poll) {
  Formulas formulas(poll);
  Resolved current;
  const auto resolved_at = [&](std::size_t id) -> const Resolved& {
    resolve_layer(network.layers[id], current);
    return current;
  };
  return cost_layers(network, resolved_at, formulas);
}

}  // namespace einloom

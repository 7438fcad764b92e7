#include "model/scorer.hpp"

#include "ir/cascade.hpp"

namespace einloom {
namespace {

Score score_of(const Cost& cost) {
  return {cost.cycles, cost.compute_cycles, cost.energy, cost.utilisation, std::nullopt};
}

}  // namespace

Score Scorer::operator()(const Workload& workload, const Architecture& architecture,
                         const Mapping& mapping) {
  if (is_cascade(workload, architecture, &mapping))
    return score_cascade(workload, architecture, mapping);
  Score score = stream(workload, architecture, mapping);
  return score.error ? score : time();
}

Score Scorer::stream(const Workload& workload, const Architecture& architecture,
                     const Mapping& mapping) {
  const auto resolve_into = [&](Design& design) {
    resolve(workload, architecture, mapping, design);
  };
  return stream(std::ref(resolve_into));
}

Score Scorer::stream(const std::function<void(Design&)>& resolve_into) {
  try {
    resolve_into(design_);
    model_.count(design_, counts_);
    price(design_, counts_, cost_);
  } catch (const Error& error) {
    return {.error = error};
  }
  if (std::optional<Error> error = check_fit(design_, cost_)) return {.error = std::move(error)};
  return score_of(cost_);
}

Score Scorer::score_cascade(const Workload& workload, const Architecture& architecture,
                            const Mapping& mapping) {
  try {
    const Cascade cascade = resolve_cascade(workload, architecture, mapping);
    const std::vector<Cost> parts = model_.costs(cascade);
    if (std::optional<Error> error = check_fit(cascade, parts)) return {.error = std::move(error)};
    cost_ = join_costs(cascade, parts);
  } catch (const Error& error) {
    return {.error = error};
  }
  return score_of(cost_);
}

Score Scorer::time() {
  try {
    model_.time(design_, counts_, cost_);
  } catch (const Error& error) {
    return {.error = error};
  }
  return score_of(cost_);
}

}  // namespace einloom

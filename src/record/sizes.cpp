#include "record/sizes.hpp"

#include <algorithm>

namespace einloom::record {
namespace {

struct Rank {
  const TensorInfo* tensor = nullptr;
  Count extent = 0;
  std::span<const Term> terms;
};

std::vector<Rank> ranks_of(const Einsum& einsum, std::span<const TensorInfo* const> tensors) {
  std::vector<Rank> ranks;
  for (std::size_t id = 0; id < tensors.size(); ++id) {
    const std::vector<Term>& terms = einsum.tensors[id].terms;
    const std::vector<Count>& shape = tensors[id]->shape;
    const std::size_t count = terms.empty() ? 0 : terms.back().rank + 1;
    const bool scalar = count == 0 && std::ranges::count(shape, 1) == std::ssize(shape);
    if (count != shape.size() && !scalar) {
      throw Error({}, "'{}' has {} ranks, but the Einsum gives it {}", tensors[id]->name,
                  shape.size(), count);
    }
    for_each_rank(einsum.tensors[id], [&](std::span<const Term> own) {
      ranks.push_back({tensors[id], shape[own.front().rank], own});
    });
  }
  // Plain ranks are the surest guide.
  std::ranges::stable_sort(ranks, {}, [](const Rank& rank) { return rank.terms.size(); });
  return ranks;
}

/// How many coordinates the dimensions with a size take up.
Count reach(const Workload& workload, const Rank& rank) {
  Count sum = 1;
  for (const Term& term : rank.terms) {
    const Count size = workload.dimensions[term.dimension].size;
    if (size > 0) sum = checked_add(sum, checked_mul(term.coefficient, size - 1));
  }
  return sum;
}

}  // namespace

void fit_sizes(Workload& workload, std::span<const TensorInfo* const> tensors) {
  std::vector<Dimension>& dimensions = workload.dimensions;
  const std::vector<Dimension> given = dimensions;
  const std::vector<Rank> ranks = ranks_of(workload.einsums.front(), tensors);
  const auto is_open = [&](const Term& term) { return dimensions[term.dimension].size == 0; };
  for (std::size_t round = 0; round < dimensions.size(); ++round) {
    for (const Rank& rank : ranks) {
      if (std::ranges::count_if(rank.terms, is_open) != 1) continue;
      const Term& term = *std::ranges::find_if(rank.terms, is_open);
      dimensions[term.dimension].size =
          std::max<Count>(rank.extent - reach(workload, rank), 0) / term.coefficient + 1;
    }
  }
  for (const Dimension& dimension : dimensions) {
    if (dimension.size > 0) continue;
    throw Error({}, "the shapes do not tell the size of '{}'; give it in 'sizes'", dimension.name);
  }
  for (const Rank& rank : ranks) {
    const Term& first = rank.terms.front();
    const bool exact =
        rank.terms.size() == 1 && first.coefficient == 1 && given[first.dimension].size == 0;
    const Count needed = reach(workload, rank);
    if (exact ? needed == rank.extent : needed <= rank.extent) continue;
    throw Error({}, "rank {} of '{}' has size {}, but with {} = {} the Einsum needs {}", first.rank,
                rank.tensor->name, rank.extent, dimensions[first.dimension].name,
                dimensions[first.dimension].size, needed);
  }
}

}  // namespace einloom::record

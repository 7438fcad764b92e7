#include "model/traffic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/nests.hpp"

namespace einloom::model {
namespace {

void multiply(Tally& product, const Tally& term) {
  product = {checked_mul(product.alone, term.alone), checked_mul(product.shared, term.shared),
             checked_mul(product.spared, term.spared)};
}

/// A sum of whole ranges with no stride, whose tiles have no holes.
bool is_dense_window(const Factor& factor) {
  return factor.kind == Factor::Kind::kWindow && factor.index == kNone &&
         std::ranges::all_of(std::span(factor.summands).first(factor.summand_count),
                             [](const Factor::Summand& each) { return each.coefficient == 1; });
}

bool is_zero(const Tally& tally) { return tally.alone == 0 && tally.spared == 0; }

}  // namespace

void Traffic::prepare(const Design& design) {
  design_ = &design;
  cache_.clear();
  lengths_.prepare(design);
  fanouts_of_.assign(design.dimension_count(), 0);
  multicasting_ = forwarding_ = spread_ = 0;
  for (const Cut& cut : design.cuts) {
    if (!cut.parallel()) continue;
    const Fanout& fanout = *design.level(cut.fanout).fanout();
    spread_ |= only(cut.fanout);
    fanouts_of_[cut.dimension] |= only(cut.fanout);
    if (fanout.multicast) multicasting_ |= only(cut.fanout);
    if (fanout.forward) forwarding_ |= only(cut.fanout);
  }
  if (has_same_factors(design)) return;
  if (factors_.size() < design.indexed_by.size()) factors_.resize(design.indexed_by.size());
  for (int tensor = 0; tensor <= design.einsum().output(); ++tensor) {
    find_factors(design, tensor, factors_[tensor]);
  }
  std::swap(factored_, signature_);
}

/// A search scores many mappings of one workload, whose factors need be found only once.
bool Traffic::has_same_factors(const Design& design) {
  signature_.clear();
  const auto add = [&](auto... values) { (signature_.push_back(values), ...); };
  for (const Dimension& dimension : design.workload->dimensions) add(dimension.size);
  for (const Tensor& tensor : design.einsum().tensors) {
    add(kNone);
    for (const Term& term : tensor.terms) add(term.rank, term.dimension, term.coefficient);
  }
  for (const CutIndex& index : design.cut_indices)
    add(kNone - 1, index.output, index.filter, index.stride);
  if (signature_ == factored_) return true;
  factored_.clear();
  return false;
}

Selection Traffic::selection(const Keep& keep, std::span<const Count> pins) const {
  Selection selection{
      .depth = keep.depth, .pins = pins, .since = keep.since, .retains = keep.retain};
  if (keep.parent == kNone) return selection;
  const IdSet between = ids_below(keep.level) & ~ids_below(design_->keeps[keep.parent].level);
  selection.sharing = between & (design_->is_output(keep) ? spread_ : multicasting_);
  if (!design_->is_output(keep)) selection.forwarding = between & forwarding_;
  return selection;
}

Tally Traffic::term(const Factor& factor, const Selection& selection) {
  const int dimension = std::countr_zero(factor.dimensions);
  switch (factor.kind) {
    case Factor::Kind::kPlain: {
      const Count elements = lengths_.elements(dimension, selection);
      return {elements, elements, elements};
    }
    case Factor::Kind::kForeign: {
      const Count alone = lengths_.visits(dimension, selection, 0);
      const bool shares = (fanouts_of_[dimension] & selection.sharing) != 0;
      const Count shared =
          shares ? lengths_.visits(dimension, selection, selection.sharing) : alone;
      return {alone, shared, shared};
    }
    case Factor::Kind::kWindow:
      break;
  }
  if (const std::optional<Tally> tally = dense_window_term(factor, selection)) return *tally;
  return cache_.get(*design_, factor, selection,
                    [&] { return windows_.tally(*design_, factor, selection); });
}

/// Most terms of a window are those of all its tiles, each on its own. With no holes in them, they
/// follow from how many tiles each dimension has.
std::optional<Tally> Traffic::dense_window_term(const Factor& factor, const Selection& selection) {
  if (!is_dense_window(factor) || !selection.pins.empty() || selection.as_source) return {};
  for (int id = 0; id < selection.depth; ++id) {
    const Cut& cut = design_->cuts[id];
    if (!has(factor.dimensions, cut.dimension)) continue;
    const bool special = cut.parallel() ? has(selection.sharing | selection.forwarding, cut.fanout)
                                        : id == selection.advancing || selection.starts_over(id);
    if (special) return {};
  }
  Count tiles = 1;
  Count elements = 1;
  for (const Factor::Summand& summand : std::span(factor.summands).first(factor.summand_count)) {
    const Count count = lengths_.visits(summand.dimension, {.depth = selection.depth}, 0);
    elements = elements * count + tiles * (design_->size(summand.dimension) - count);
    tiles *= count;
  }
  return Tally{elements, elements, elements};
}

Tally Traffic::staying(std::span<const Factor> factors, Selection selection) {
  // Going outward, a factor's term changes only when one of its own loops is passed.
  Tally sum;
  for (int loop = selection.depth - 1; loop >= selection.since; --loop) {
    const Cut& cut = design_->cuts[loop];
    if (cut.parallel()) continue;
    selection.advancing = loop;
    Tally product = selection.pin(loop) == kFirst ? Tally{} : Tally{1, 1, 1};
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const bool own_loop = has(factors[i].dimensions, cut.dimension);
      if (own_loop) terms_[i].reset();
      if (is_zero(product)) continue;
      const Tally each = terms_[i] ? *terms_[i] : term(factors[i], selection);
      multiply(product, each);
      if (own_loop) continue;
      terms_[i] = each;
      // A plain tile that these loops always move is moved by all outer ones too.
      if (factors[i].kind == Factor::Kind::kPlain && is_zero(each)) return sum;
    }
    sum = {sum.alone + product.alone, sum.shared + product.shared, sum.spared + product.spared};
  }
  return sum;
}

Entries Traffic::entries(const Keep& keep, Selection selection) {
  const Count operations = design_->operations;
  const bool at_compute = keep.level == design_->compute_level();
  if (at_compute && selection.sharing == 0 && selection.pins.empty()) {
    return {operations, operations, 0};
  }
  const std::span<const Factor> factors = factors_[keep.tensor];
  Tally all{1, 1, 1};
  terms_.assign(factors.size(), std::nullopt);
  for (std::size_t i = 0; i < factors.size() && !selection.as_source; ++i) {
    // Until one of its loops is passed, all of a factor's tile stays.
    multiply(all, terms_[i].emplace(term(factors[i], selection)));
  }
  const Tally stays = keep.retain ? staying(factors, selection) : Tally{};
  return {all.alone - stays.alone, all.shared - stays.shared, stays.spared - stays.shared};
}

Count Traffic::steps(const Selection& selection) {
  Count product = 1;
  IdSet in_indices = 0;
  for (int id = 0; id < std::ssize(design_->cut_indices); ++id) {
    const Factor factor = index_factor(*design_, id);
    in_indices |= factor.dimensions;
    product = checked_mul(product, windows_.steps(*design_, factor, selection));
  }
  for (int id = 0; id < design_->dimension_count(); ++id) {
    if (has(in_indices, id) || design_->size(id) == 1) continue;
    product = checked_mul(product, lengths_.visits(id, selection, spread_));
  }
  return product;
}

double Traffic::refilled_share(const Keep& keep, Selection selection, int depth) {
  selection.sharing = spread_;
  const auto entering = static_cast<double>(entries(keep, selection).shared);
  selection.depth = depth;
  double fresh = 1;
  for (const Factor& factor : factors_[keep.tensor]) {
    fresh *= static_cast<double>(term(factor, selection).shared);
    if (factor.index != kNone) fresh *= windows_.untouched_share(*design_, factor, selection);
  }
  return std::max(1 - std::round(fresh) / entering, 0.0);
}

Count Traffic::largest_tile(const Keep& keep) {
  Count product = 1;
  for (const Factor& factor : factors_[keep.tensor]) {
    if (is_dense_window(factor)) {
      Count length = 1;
      for (const Factor::Summand& summand :
           std::span(factor.summands).first(factor.summand_count)) {
        length += longest_range(*design_, summand.dimension, keep.depth) - 1;
      }
      product = checked_mul(product, length);
    } else if (factor.kind == Factor::Kind::kWindow) {
      product = checked_mul(product, windows_.largest_tile(*design_, factor, selection(keep)));
    } else if (factor.kind == Factor::Kind::kPlain) {
      const int dimension = std::countr_zero(factor.dimensions);
      product = checked_mul(product, longest_range(*design_, dimension, keep.depth));
    }
  }
  return product;
}

}  // namespace einloom::model

#include "mapper/timings.hpp"

#include <bit>

namespace einloom::mapper {
namespace {

constexpr std::size_t kMaxTimings = 250'000;

}  // namespace

/// Among so few, two unlike nests have the same 64 bits once in 10^9 times.
std::uint64_t Timings::key_of(const Design& design) {
  std::uint64_t key = 1;
  // After one round, latencies that differ in their exponents alone would change only 12 bits.
  const auto add = [&](auto... words) {
    ((key = mix(mix(key, static_cast<std::uint64_t>(words)), 0)), ...);
  };
  const auto bits_of = [](double real) { return std::bit_cast<std::uint64_t>(real); };
  for (const Level& level : design.architecture->levels) {
    for (const auto& rate : {level.bandwidth.shared, level.bandwidth.read, level.bandwidth.write}) {
      rate ? add(rate->bytes, rate->cycles) : add(0);
    }
    const Fanout* fanout = level.fanout();
    fanout != nullptr ? add(1, fanout->multicast, fanout->forward) : add(0);
    add(bits_of(level.latency));
  }
  const Compute& unit = design.architecture->compute;
  add(unit.lanes, unit.rate.bytes, unit.rate.cycles, bits_of(unit.latency));
  for (const Dimension& dimension : design.workload->dimensions) add(dimension.size);
  for (const Tensor& tensor : design.einsum().tensors) {
    add(tensor.terms.size());
    for (const Term& term : tensor.terms) add(term.rank, term.dimension, term.coefficient);
  }
  add(design.cuts.size());
  for (const CutIndex& index : design.cut_indices) add(index.output, index.filter, index.stride);
  for (const Cut& cut : design.cuts) add(cut.dimension, cut.index, cut.fanout, cut.tile);
  for (const Keep& keep : design.keeps) {
    add(keep.tensor, keep.level, keep.depth, keep.bits, keep.stages, keep.retain, keep.barrier,
        keep.nesting, keep.since);
  }
  for (const int depth : design.sequences) add(depth);
  return key | 1;
}

Count Timings::find(std::uint64_t key) {
  const std::scoped_lock lock(mutex_);
  if (cycles_.size() >= kMaxTimings) cycles_.clear();
  return cycles_.at(key).first;
}

Count Timings::add(std::uint64_t key, Count cycles) {
  const std::scoped_lock lock(mutex_);
  return cycles_.at(key).first = cycles;
}

}  // namespace einloom::mapper

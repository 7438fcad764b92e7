#include "mapper/timings.hpp"

#include <bit>

namespace einloom::mapper {
namespace {

constexpr std::size_t kMaxTimings = 250'000;

}  // namespace

/// Among so few, two unlike nests have the same 64 bits once in 10^9 times.
std::uint64_t Timings::key_of(const Design& design) {
  std::uint64_t key = 0;
  const auto add = [&](auto... words) {
    ((key = scattered(key + 1) + static_cast<std::uint64_t>(words)), ...);
  };
  const auto bits_of = [](double real) { return std::bit_cast<std::uint64_t>(real); };
  for (const Level& level : design.architecture->levels) {
    for (const auto& rate : {level.bandwidth.shared, level.bandwidth.read, level.bandwidth.write}) {
      rate ? add(rate->bytes, rate->cycles) : add(0);
    }
    const Fanout* fanout = level.fanout();
    fanout != nullptr ? add(fanout->size, fanout->multicast, fanout->forward) : add(0);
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
  for (const Cut& cut : design.cuts) add(cut.dimension, cut.index, cut.fanout, cut.tile);
  for (const Keep& keep : design.keeps) {
    add(keep.tensor, keep.level, keep.depth, keep.bits, keep.stages, keep.retain, keep.barrier,
        keep.since);
    add(keep.nesting, keep.since);
  }
  for (const int depth : design.sequences) add(depth);
  return scattered(key) | 1;
}

std::optional<Count> Timings::find(std::uint64_t key) {
  const std::scoped_lock lock(mutex_);
  if (cycles_.size() >= kMaxTimings) cycles_.clear();
  const Count cycles = cycles_.at(key).first;
  return cycles > 0 ? std::optional(cycles) : std::nullopt;
}

void Timings::add(std::uint64_t key, Count cycles) {
  const std::scoped_lock lock(mutex_);
  cycles_.at(key).first = cycles;
}

}  // namespace einloom::mapper

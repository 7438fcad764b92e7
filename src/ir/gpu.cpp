#include "ir/gpu.hpp"

#include <bit>

namespace einloom {
namespace {

constexpr int kWidestVector = 16;
constexpr Count kLargestFanoutInBlock = 1 << 20;
/// A copy that is not hoisted holds no more elements, or else it goes in rounds of a few loads.
constexpr Count kMostHeld = 32;
constexpr Count kLoadsInRound = 8;

void check_staging(const Keep& keep, bool is_output, const Source& source) {
  const auto& [hoist, async, vector, producers] = keep.technique;
  if (is_output && (hoist || async || producers > 0)) {
    throw Error(
        source,
        "'hoist', 'async' and 'producers' are for operands; give the output a keep of its own");
  }
  if (keep.level != Gpu::kShared && (async || producers > 0)) {
    throw Error(source,
                "'async' and 'producers' copy into the shared memory, and this keep is not in it");
  }
  if (hoist && async) {
    throw Error(source,
                "'hoist' holds loads in registers, which 'async' copies bypass; choose one");
  }
  if (producers > 0 && keep.stages < 2) {
    throw Error(source,
                "'producers' fill one buffer while the others work on another; add 'stages: 2'");
  }
  if (keep.level == Gpu::kRegisters && keep.stages > 1) {
    throw Error(source,
                "a keep in registers has one stage; 'hoist: true' loads its next tile early");
  }
}

}  // namespace

void check_gpu_levels(const Architecture& architecture, const Source& source) {
  constexpr IdSet kFanouts = only(Gpu::kBlocks) | only(Gpu::kWarps) | only(Gpu::kThreads);
  bool matches = architecture.levels.size() == Gpu::kRoles;
  for (int id = 0; matches && id < Gpu::kRoles; ++id) {
    matches = (architecture.levels[id].fanout() != nullptr) == has(kFanouts, id);
  }
  if (!matches) {
    throw Error(
        source,
        "a GPU has these levels: the global memory, a fanout of blocks, the shared memory, a "
        "fanout of warps, a fanout of threads, the registers and the compute unit");
  }
  for (const int id : {Gpu::kWarps, Gpu::kThreads}) {
    const Level& level = architecture.levels[id];
    if (level.fanout()->size <= kLargestFanoutInBlock) continue;
    throw Error(level.name.source, "on a GPU, the size of '{}' is at most {}", level.name.text,
                kLargestFanoutInBlock);
  }
}

void check_technique(const Design& design, const Keep& keep, const Source& source) {
  if (!design.architecture->gpu) {
    if (keep.technique == Technique()) return;
    throw Error(source,
                "'hoist', 'async', 'vector' and 'producers' need an architecture with a 'gpu' "
                "section, such as h100; elsewhere, 'stages' sets the overlap");
  }
  if (keep.parent == kNone && keep.technique != Technique()) {
    throw Error(source, "nothing moves into a tensor's first keep, so it takes no technique");
  }
  const int vector = keep.technique.vector;
  if (vector != 0 && (!std::has_single_bit(static_cast<unsigned>(vector)) ||
                      vector > kWidestVector || vector * 8 < keep.bits)) {
    throw Error(source, "'vector' is in bytes: a power of two from one element ({} bits) up to {}",
                keep.bits, kWidestVector);
  }
  check_staging(keep, design.is_output(keep), source);
}

Count held_elements(const Technique& technique, Count share, Count width) {
  if (technique.async) return 0;
  return technique.hoist || share <= kMostHeld ? share : kLoadsInRound * width;
}

}  // namespace einloom

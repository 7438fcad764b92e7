#include "model/gpu_registers.hpp"

#include <algorithm>
#include <cmath>

#include "ir/gpu.hpp"

namespace einloom::model {
namespace {

constexpr double kRegisterBits = 32;
/// The thread's place, the loop's counter, and the temporaries that form addresses.
constexpr double kBookkeeping = 10;
/// A global address, or a shared one beside the base of its buffers.
constexpr double kAddress = 2;
/// The compiler reads no further ahead than this many registers.
constexpr double kMostReadAhead = 16;
/// Asynchronous copies need an address each, and the compiler forms a few of them at a time.
constexpr double kMostCopyAddresses = 2;
/// So many, times the threads of a warp, still make a count.
constexpr double kMoreThanAnyGpuHas = 1e12;

double held(const GpuBlock& block, const Keep& keep) {
  const auto width = static_cast<Count>(block.vector(keep));
  return static_cast<double>(
      held_elements(keep.technique, static_cast<Count>(block.fetches(keep)) * width, width));
}

/// The further fragments that are on their way from the shared memory, if the work on one is too
/// short to cover its latency.
double read_ahead(const GpuBlock& block, const Keep& keep) {
  const Design& design = block.design();
  const Keep& parent = design.keeps[keep.parent];
  if (parent.level != Gpu::kShared) return 0;
  const double work = block.steps(design.cut_count()) / block.tiles(keep);
  return std::min(std::floor(design.level(Gpu::kShared).latency / work),
                  block.tiles(keep) / block.tiles(parent) - 1);
}

}  // namespace

Count count_registers(const GpuBlock& block) {
  const Design& design = block.design();
  double lasting = kBookkeeping;
  double producing = kBookkeeping;
  // Fragments and the copies that are not hoisted take turns in the same registers.
  double fragments = 0;
  double copying = 0;
  double ahead = 0;
  for (const Keep& keep : design.keeps) {
    const Technique& technique = keep.technique;
    const double words = keep.bits / kRegisterBits;
    if (keep.parent == kNone) {
      lasting += kAddress;
    } else if (keep.level == Gpu::kRegisters) {
      (design.is_output(keep) ? lasting : fragments) += block.tile(keep) * words;
      if (technique.hoist && block.tiles(keep) > 1) lasting += block.tile(keep) * words;
      ahead += read_ahead(block, keep) * block.tile(keep) * words;
    } else if (keep.level == Gpu::kShared && technique.producers > 0) {
      lasting += kAddress;
      producing += 2 * kAddress + held(block, keep) * words;
    } else if (keep.level == Gpu::kShared) {
      lasting += 2 * kAddress;
      if (technique.async) {
        lasting += kAddress * std::min(block.fetches(keep) - 1, kMostCopyAddresses);
      }
      (technique.hoist ? lasting : copying) += held(block, keep) * words;
    }
  }
  fragments += std::min(ahead, kMostReadAhead);
  const double registers = std::max(lasting + std::max(fragments, copying), producing);
  return static_cast<Count>(std::ceil(std::min(registers, kMoreThanAnyGpuHas)));
}

}  // namespace einloom::model

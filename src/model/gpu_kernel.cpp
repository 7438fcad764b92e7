#include "model/gpu_kernel.hpp"

#include <algorithm>

#include "ir/pipeline.hpp"
#include "model/gpu_demand.hpp"
#include "model/gpu_registers.hpp"

namespace einloom::model {
namespace {

/// A thread gets its registers in eights.
constexpr Count kRegisterUnit = 8;
constexpr Count kRegisterBytes = 4;

Occupancy find_occupancy(const GpuBlock& block, const Cost& cost) {
  const Design& design = block.design();
  const Gpu& gpu = *design.architecture->gpu;
  Occupancy use{.blocks = block.instances(Gpu::kBlocks),
                .threads = block.threads(),
                .registers = count_registers(block)};
  const Count warps = use.threads / block.warp_size();
  if (warps > design.level(Gpu::kWarps).fanout()->size) {
    throw Error({}, "with its producers a block has {} warps, and the limit is {}", warps,
                design.level(Gpu::kWarps).fanout()->size);
  }
  const Count most = cost.levels[Gpu::kRegisters].available.value_or(kMaxCount) / kRegisterBytes;
  if (use.registers > most) {
    throw Error({},
                "the mapping does not fit: with its addresses and the loads in flight, a thread "
                "needs about {} registers and has {}",
                use.registers, most);
  }
  // What a block may not have of the SM's shared memory is reserved for it.
  const LevelCost& shared = cost.levels[Gpu::kShared];
  const Count reserved = std::max<Count>(gpu.shared - shared.available.value_or(gpu.shared), 0);
  const Count registers =
      ceil_div(use.registers, kRegisterUnit) * kRegisterUnit * block.warp_size();
  const std::array<std::pair<Count, const char*>, 4> limits{{
      {gpu.blocks, "blocks"},
      {gpu.warps / warps, "warps"},
      {gpu.registers / gpu.schedulers / registers * gpu.schedulers / warps, "registers"},
      {gpu.shared / std::max<Count>(shared.needed + reserved, 1), "shared memory"},
  }};
  std::tie(use.resident, use.resident_limit) =
      *std::ranges::min_element(limits, {}, [](const auto& limit) { return limit.first; });
  if (use.resident < design.resident.value_or(1) &&
      shared.needed <= shared.available.value_or(kMaxCount)) {
    throw Error({},
                "the mapping does not fit: an SM's {} leave room for {} of these blocks, not {} "
                "(each has {} threads of about {} registers, and {} B of shared memory)",
                use.resident_limit, use.resident, design.resident.value_or(1), use.threads,
                use.registers, shared.needed);
  }
  use.resident = std::max<Count>(use.resident, 1);
  if (design.resident && *design.resident < use.resident)
    std::tie(use.resident, use.resident_limit) = std::pair(*design.resident, "the mapping");
  if (const Count each = ceil_div(use.blocks, gpu.sms); each < use.resident)
    std::tie(use.resident, use.resident_limit) = std::pair(each, "the grid");
  use.fraction = real(use.resident * warps) / real(gpu.warps);
  return use;
}

/// Cycles on an SM's share of the cache's port and of the global memory's.
struct PortCycles {
  double cache = 0;
  double memory = 0;
  double latency = 0;

  double cycles() const { return std::max(cache, memory); }
  void add(const PortCycles& other) {
    cache += other.cache;
    memory += other.memory;
    latency = std::max(latency, other.latency);
  }
};

PortCycles traffic_of(const GpuBlock& block, const Keep& keep, const Occupancy& use) {
  const Design& design = block.design();
  const Gpu& gpu = *design.architecture->gpu;
  const Level& global = design.level(Gpu::kGlobal);
  const double sharers = real(use.blocks) / real(ceil_div(use.blocks, gpu.sms));
  const double bytes = global_bytes(block, keep) * sharers;
  const double misses = miss_share(block, keep, std::min(use.resident * gpu.sms, use.blocks));
  const auto cycles = [&](const std::optional<Rate>& rate) {
    return rate ? bytes * real(rate->cycles) / real(rate->bytes) : 0;
  };
  const Bandwidth& limits = global.bandwidth;
  PortCycles traffic{
      .memory = misses * std::max(cycles(limits.shared),
                                  cycles(design.is_output(keep) ? limits.write : limits.read)),
      .latency = misses * global.latency};
  if (!gpu.cache) return traffic;
  traffic.cache = cycles(gpu.cache->bandwidth);
  traffic.latency += (1 - misses) * gpu.cache->latency;
  return traffic;
}

/// How many tiles a keep can have between their request and the end of their work.
std::pair<Kernel::Overlap, int> overlap_of(const Keep& keep) {
  const auto& [hoist, async, vector, producers] = keep.technique;
  if (async && keep.stages > 1 && !keep.barrier) return {Kernel::Overlap::kDeep, keep.stages};
  if (hoist || producers > 0 || (async && keep.stages > 1)) return {Kernel::Overlap::kSwap, 2};
  return {Kernel::Overlap::kNone, 1};
}

/// The keeps that fetch most often set the steps. Any other adds its waits to the block's start.
PortCycles add_transfers(const GpuBlock& block, const Occupancy& use, Kernel& kernel) {
  const Design& design = block.design();
  const auto is_global = [&](const Keep& keep) {
    return keep.parent != kNone && design.keeps[keep.parent].level == Gpu::kGlobal;
  };
  double steps = 1;
  for (const Keep& keep : design.keeps) {
    if (is_global(keep) && !design.is_output(keep)) steps = std::max(steps, block.tiles(keep));
  }
  PortCycles fetches;
  PortCycles stores;
  std::pair overlap(Kernel::Overlap::kDeep, kMaxIds * kMaxIds);
  for (const Keep& keep : design.keeps) {
    if (!is_global(keep)) continue;
    const PortCycles traffic = traffic_of(block, keep, use);
    const double tiles = block.tiles(keep);
    const bool stored_once = design.is_output(keep) && tiles == 1;
    (stored_once ? stores : fetches).add(traffic);
    if (stored_once) continue;
    if (tiles >= steps) {
      overlap = std::min(overlap, overlap_of(keep));
    } else if (overlap_of(keep).first == Kernel::Overlap::kNone) {
      kernel.start += tiles * traffic.latency;
    }
  }
  kernel.steps = whole_cycles(steps);
  std::tie(kernel.overlap, kernel.buffers) = overlap;
  kernel.fetch = fetches.cycles() / steps;
  kernel.latency = fetches.latency;
  kernel.store = stores.cycles();
  fetches.add(stores);
  return fetches;
}

}  // namespace

Kernel describe_kernel(const Design& design, const Counts& counts, Cost& cost) {
  const Gpu& gpu = *design.architecture->gpu;
  const GpuBlock block(design, counts);
  const Occupancy use = find_occupancy(block, cost);
  Kernel kernel{
      .blocks = ceil_div(use.blocks, gpu.sms), .resident = use.resident, .start = gpu.launch};
  const PortCycles traffic = add_transfers(block, use, kernel);

  const Demand demand = block_demand(block);
  // A warp stays with one scheduler and its lanes, so the scheduler with the most sets the pace.
  const Count warps = use.resident * block.instances(Gpu::kWarps);
  const double schedulers = real(warps) / real(ceil_div(warps, gpu.schedulers));
  const double lanes = demand.operations * real(block.warp_size()) / real(gpu.lanes);
  const double crowded_lanes = warps % gpu.schedulers == 0 ? 0 : lanes * real(gpu.schedulers);
  const double issue = std::max(demand.instructions, crowded_lanes) / schedulers;
  const double busy = std::max({lanes, issue, demand.shared_cycles});
  kernel.busy = busy / real(kernel.steps);
  kernel.work = std::max(busy, demand.warp_cycles) / real(kernel.steps);

  const auto on_the_sm = [&](double cycles) { return whole_cycles(cycles * real(kernel.blocks)); };
  for (LevelCost& level : cost.levels) level.cycles = 0;
  cost.levels[Gpu::kGlobal].cycles = on_the_sm(traffic.memory);
  cost.levels[Gpu::kShared].cycles = on_the_sm(demand.shared_cycles);
  cost.levels[Gpu::kRegisters].needed = use.registers * kRegisterBytes;
  cost.levels.back().cycles = cost.compute_cycles = on_the_sm(lanes);
  const auto add_port = [&](const char* name, double cycles) {
    cost.levels.insert(cost.levels.end() - 1, {.name = name,
                                               .kind = LevelCost::Kind::kPort,
                                               .cycles = on_the_sm(cycles),
                                               .available = {}});
  };
  add_port("issue", issue);
  if (gpu.cache) add_port("cache", traffic.cache);
  cost.gpu = use;
  return kernel;
}

}  // namespace einloom::model

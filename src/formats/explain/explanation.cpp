#include "formats/explain/explanation.hpp"

#include <nlohmann/json.hpp>

#include "formats/explain/nest_text.hpp"
#include "ir/names.hpp"
#include "model/model.hpp"

namespace einloom::explain {
namespace {

using Json = nlohmann::ordered_json;

std::vector<Port> ports_of(const Design& design) {
  Counts counts;
  Model().count(design, counts);
  std::vector<Port> ports;
  const auto add = [&](int level, std::string_view carries, std::optional<Rate> rate, Bits bits) {
    if (!rate) return;
    ports.push_back({level, carries, static_cast<double>(bits) / 8,
                     real(rate->bytes) / real(rate->cycles),
                     port_time({.both = bits}, {.shared = rate, .read = {}, .write = {}})});
  };
  const std::optional<Gpu>& gpu = design.architecture->gpu;
  if (gpu && gpu->cache) {
    add(Gpu::kGlobal, "requests, through the cache", gpu->cache->bandwidth,
        counts.levels[Gpu::kGlobal].port.both);
    return ports;
  }
  for (int id = 0; id < (gpu ? Gpu::kBlocks : design.compute_level()); ++id) {
    const Bandwidth& limits = design.level(id).bandwidth;
    const PortLoad& load = counts.levels[id].port;
    add(id, "reads and writes", limits.shared, load.both);
    add(id, "reads", limits.read, load.read);
    add(id, "writes", limits.write, load.written);
  }
  return ports;
}

Json transfer_json(const Explanation& explanation, int keep) {
  const Design& design = explanation.design;
  const Derivation& own = explanation.derivations[keep];
  Json causes = Json::array();
  for (const Cause& cause : own.causes) {
    causes.push_back({{"loop", cause.loop == kNone ? Json() : Json(loop_name(design, cause.loop))},
                      {"steps", cause.steps},
                      {"in_tiles", cause.in_tiles},
                      {"entries", cause.entries}});
  }
  Json savings = Json::object();
  for (const auto& [fanout, entries] : own.savings) {
    savings[design.level(fanout).name.text] = entries;
  }
  return {{"tensor", explanation.tensor(keep)},
          {"outer", explanation.place(design.keeps[keep].parent)},
          {"inner", explanation.place(keep)},
          {"steps", own.steps},
          {"instances", own.instances},
          {"tile", own.tile},
          {"in_tiles", own.in_tiles},
          {"causes", std::move(causes)},
          {"entries", own.entries},
          {"saved_across", std::move(savings)},
          {"shared_entries", own.shared},
          {"forwarded", own.forwarded},
          {"refills", own.refills}};
}

Json least_json(const Explanation& explanation, const Focus& focus) {
  const Design& design = explanation.design;
  Json json = Json::object();
  for (const MemoryBound& memory : explanation.least.memories) {
    Json tensors = Json::object();
    for (int id = 0; id < design.first_compute_keep(); ++id) {
      if (design.keeps[id].level != memory.level || !focus.has_keep(design.keeps[id])) continue;
      const KeepBound& bound = explanation.least.keeps[id];
      const KeepCounts& counts = explanation.cost.tensors[id].counts;
      tensors[explanation.tensor(id)] = {
          {"accesses", checked_add(counts.reads, counts.writes)},
          {"least", bound.accesses},
          {"reason", bound.operations_per_access ? "operands" : "compulsory"}};
    }
    if (tensors.empty()) continue;
    json[design.level(memory.level).name.text] = {{"bytes", memory.moved},
                                                  {"least", memory.least},
                                                  {"reason", memory.room ? "capacity" : "tensors"},
                                                  {"tensors", std::move(tensors)}};
  }
  return json;
}

}  // namespace

Explanation::Explanation(const Design& design, const Cost& cost)
    : design(design),
      cost(cost),
      derivations(derive(design)),
      flows(explain::flows(design, derivations)),
      ports(ports_of(design)),
      least(least_traffic(design, cost)) {}

Focus::Focus(const Design& design, std::span<const std::string> names) {
  for (const std::string& name : names) {
    if (const std::optional<int> tensor = find_tensor(design.einsum(), name)) {
      tensors_ |= only(*tensor);
    }
    for (int id = 0; id < design.compute_level(); ++id) {
      if (design.level(id).memory() != nullptr && design.level(id).name.text == name) {
        levels_ |= only(id);
      }
    }
  }
}

Json explanation_json(const Explanation& explanation, const Focus& focus) {
  constexpr std::array kKinds{"fill", "forward", "write-back", "refill"};
  const Design& design = explanation.design;
  const auto in_focus = [&](int one, int other) {
    return focus.has_keep(design.keeps[one]) || focus.has_keep(design.keeps[other]);
  };
  Json flows = Json::array();
  for (const Flow& flow : explanation.flows) {
    if (!in_focus(flow.from, flow.to)) continue;
    flows.push_back({{"tensor", explanation.tensor(flow.from)},
                     {"kind", kKinds[static_cast<int>(flow.kind)]},
                     {"from", explanation.place(flow.from)},
                     {"to", explanation.place(flow.to)},
                     {"reads", flow.reads},
                     {"writes", flow.writes}});
  }
  Json transfers = Json::array();
  for (int id = 0; id < std::ssize(design.keeps); ++id) {
    const int parent = design.keeps[id].parent;
    if (parent != kNone && in_focus(id, parent))
      transfers.push_back(transfer_json(explanation, id));
  }
  Json ports = Json::array();
  for (const Port& port : explanation.ports) {
    if (!focus.has_level(port.level)) continue;
    ports.push_back({{"resource", design.level(port.level).name.text},
                     {"carries", port.carries},
                     {"bytes", port.bytes},
                     {"bandwidth", port.bandwidth},
                     {"cycles", port.cycles}});
  }
  return {{"flows", std::move(flows)},
          {"transfers", std::move(transfers)},
          {"ports", std::move(ports)},
          {"least", least_json(explanation, focus)}};
}

}  // namespace einloom::explain

#include "formats/timeloop/machine.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/timeloop/attributes.hpp"
#include "ir/estimate.hpp"

namespace einloom::timeloop {
namespace {

class MachineBuilder {
 public:
  MachineBuilder(const Tables& tables, Scopes& scopes, Notes& notes)
      : tables_(tables), scopes_(scopes), notes_(notes) {}

  Machine run(const Hierarchy& hierarchy) && {
    machine_.architecture.source = hierarchy.source;
    const std::vector<Component>& storage = hierarchy.storage;
    if (std::ranges::all_of(storage, [](const Component& one) { return !one.attributes; })) {
      throw Error(hierarchy.source, "there is no storage level");
    }
    for (std::size_t i = 0; i < storage.size(); ++i) {
      Tier& tier = machine_.tiers.emplace_back(Tier{storage[i].name});
      if (storage[i].attributes != nullptr) tier.memory = add(memory_level(storage[i]));
      add_fanouts(tier, storage[i], i + 1 < storage.size() ? storage[i + 1] : hierarchy.compute);
    }
    add_compute(hierarchy.compute, storage.front());
    for (const Component& network : hierarchy.networks) check_network(network);
    if (const Actions* wires = actions_of("wire"); wires != nullptr && wires->any_priced()) {
      throw not_modelled(wires->source, "wire", "the energy of wires");
    }
    tell_unused(hierarchy);
    if (!tables_.areas.empty()) tell_area(hierarchy);
    return std::move(machine_);
  }

 private:
  void note(const Source& source, const std::string& text) {
    notes_.push_back(located(source, text));
  }

  void claim(const Name& name) {
    if (!names_.insert(name.text).second) {
      throw Error(name.source, "two levels are named '{}'; rename one", name.text);
    }
  }

  int add(Level level) {
    claim(level.name);
    std::vector<Level>& levels = machine_.architecture.levels;
    if (levels.size() == kMaxIds) throw Error(level.name.source, "the limit is {} levels", kMaxIds);
    levels.push_back(std::move(level));
    return static_cast<int>(levels.size()) - 1;
  }

  const Actions* actions_of(const std::string& component) {
    const auto found = tables_.energies.find(component);
    if (found == tables_.energies.end()) return nullptr;
    if (found->second.energy({"leak"}).value_or(0) > 0) {
      leaking_.push_back({component, found->second.source});
    }
    return &found->second;
  }

  Level memory_level(const Component& component) {
    const Attributes attributes(component, scopes_);
    attributes.check_modelled();
    const WordLayout layout = attributes.layout();
    Memory memory;
    memory.bits.others = layout.bits;
    const auto bytes = [&](Count words) {
      return static_cast<Count>(
          std::min<Bits>(ceil_div<Bits>(Bits{words} * layout.bits, 8), kMaxCount));
    };
    const std::optional<Count> size = attributes.size(layout);
    attributes.note_overruled(layout, size, notes_);
    if (size) memory.capacity = bytes(*size);
    if (!size && !attributes.is_dram()) {
      note(component.name.source,
           formatted("'{}' has no 'entries', 'depth' or 'sizeKB', so it holds any amount",
                     component.name.text));
    }
    price(component, attributes, layout, memory);
    if (size) memory.capacity = bytes(usable_words(component, attributes, *size, layout.bits));
    if (attributes.real({"min_utilization"}).value_or(0) > 0) {
      machine_.unmet.push_back(not_modelled(component.name.source, "min_utilization",
                                            "a lower limit on how full a memory is"));
    }
    return {component.name, std::move(memory), attributes.bandwidth(layout.bits),
            attributes.real({"network_fill_latency"}).value_or(0) +
                attributes.real({"network_drain_latency"}).value_or(0)};
  }

  Count usable_words(const Component& component, const Attributes& attributes, Count size,
                     int bits) {
    const double buffers = attributes.real({"multiple_buffering"}).value_or(1);
    const double words = std::floor(static_cast<double>(size) / buffers);
    if (!(words < 1e18)) {
      throw Error(component.name.source,
                  "the capacity of '{}' overflows; check its size and 'multiple_buffering'",
                  component.name.text);
    }
    const auto usable = static_cast<Count>(words);
    if (const auto spare = static_cast<int>(-(Bits{usable} * bits) & 7); spare >= bits) {
      note(component.name.source,
           formatted("capacities are whole bytes, so '{}' holds {} words and not {}",
                     component.name.text, usable + spare / bits, usable));
    }
    return usable;
  }

  void price(const Component& component, const Attributes& attributes, const WordLayout& layout,
             Memory& memory) {
    const double bytes =
        static_cast<double>(layout.block) * static_cast<double>(layout.cluster) * layout.bits / 8;
    if (const std::optional<double> energy = attributes.real({"vector_access_energy"})) {
      memory.read_energy = memory.write_energy = *energy / bytes;
      return;
    }
    const Actions* actions = actions_of(component.name.text);
    if (actions == nullptr && tables_.ert.file) unlisted_.push_back(component.name);
    if (actions == nullptr && memory.capacity && !attributes.is_dram()) {
      return estimate_from_capacity(memory);
    }
    if (actions == nullptr) {
      estimate_as_dram(memory);
      return note(component.name.source,
                  formatted("'{}' has no energy; {} pJ a byte is an estimate for DRAM",
                            component.name.text, memory.read_energy));
    }
    // Accelergy gives a plain register just `access`.
    const auto read = actions->energy({"random_read", "read", "access"});
    const auto fill = actions->energy({"random_fill", "random_write", "fill", "write", "access"});
    const auto update =
        actions->energy({"random_update", "random_write", "update", "write", "access"});
    const auto write = fill ? fill : update;
    if (!read && !write) {
      throw Error(actions->source,
                  "the table of '{}' needs the actions 'read' and 'write', or 'access'",
                  component.name.text);
    }
    memory.read_energy = read.value_or(write.value_or(0)) / bytes;
    memory.write_energy = write.value_or(read.value_or(0)) / bytes;
    if (!read || !write) {
      note(actions->source,
           formatted("the table of '{}' has no action '{}', so reads and writes cost the same",
                     component.name.text, read ? "write" : "read"));
    }
    if (fill && update && *fill != *update) {
      note(actions->source,
           formatted("a memory has one price for writes, so an update of '{}' costs {} pJ, as a "
                     "fill does, and not {}",
                     component.name.text, *fill, *update));
    }
  }

  void add_fanouts(Tier& tier, const Component& outer, const Component& inner) {
    if (inner.mesh_x % outer.mesh_x != 0 || inner.mesh_y % outer.mesh_y != 0) {
      throw Error(inner.name.source,
                  "the {} x {} instances of '{}' do not divide among the {} x {} of '{}'; check "
                  "'meshX' and 'meshY'",
                  inner.mesh_x, inner.mesh_y, inner.name.text, outer.mesh_x, outer.mesh_y,
                  outer.name.text);
    }
    const std::array sizes{inner.mesh_x / outer.mesh_x, inner.mesh_y / outer.mesh_y};
    for (int axis = 0; axis < 2; ++axis) {
      if (sizes[axis] == 1) continue;
      Fanout fanout;
      fanout.size = sizes[axis];
      const Name name{formatted("{}{}", tier.name.text, kAxisSuffixes[axis]), tier.name.source};
      tier.fanouts[axis] = add({name, std::move(fanout)});
    }
  }

  void add_compute(const Component& component, const Component& outermost) {
    const Attributes attributes(component, scopes_);
    claim(component.name);
    Compute& compute = machine_.architecture.compute;
    compute.name = component.name;
    // A mapping reaches only the units under the first instance of the outermost level.
    const Count units = component.mesh_x * component.mesh_y;
    compute.spare = units - units / (outermost.mesh_x * outermost.mesh_y);
    std::optional<double> energy;
    if (const Actions* actions = actions_of(component.name.text)) {
      energy = actions->energy({"mac_random", "mult_random", "mac", "mult", "compute"});
      if (!energy && actions->any_priced()) {
        note(actions->source,
             formatted("the table of '{}' is not used, as in Timeloop: it has no action "
                       "'mac_random', 'mac' or 'compute'",
                       component.name.text));
      }
    }
    if (!energy) energy = attributes.real({"energy"});
    if (!energy) {
      const int bits =
          attributes.count({"word_bits", "datawidth"})
              ? attributes.word_bits()
              : static_cast<int>(std::min<Count>(
                    attributes.count({"multiplier_width", "width"}).value_or(16), 4096));
      energy = estimate_multiply_add(bits);
      note(component.name.source,
           formatted("'{}' has no energy; {:.3g} pJ is an estimate for {} bits",
                     component.name.text, *energy, bits));
    }
    compute.energy = *energy;
  }

  void check_network(const Component& network) {
    const Attributes attributes(network, scopes_);
    attributes.check_modelled();
    const Actions* actions = actions_of(network.name.text);
    if ((actions != nullptr && actions->any_priced()) ||
        attributes.real({"fill_latency"}).value_or(0) > 0 ||
        attributes.real({"drain_latency"}).value_or(0) > 0) {
      throw not_modelled(network.name.source, network.name.text,
                         "a network component's energy or latency");
    }
    note(network.name.source,
         formatted("network '{}' has no energy here, and costs nothing", network.name.text));
  }

  void tell_unused(const Hierarchy& hierarchy) {
    std::vector<Name> unused;
    for (const Component& storage : hierarchy.storage) {
      if (storage.attributes != nullptr) Attributes(storage, scopes_).list_unused(true, unused);
    }
    Attributes(hierarchy.compute, scopes_).list_unused(false, unused);
    if (!unused.empty()) {
      note(unused.front().source,
           formatted("these attributes are not used, since at most Accelergy reads them: {}",
                     quoted_list(unused)));
    }
    if (!unlisted_.empty()) {
      note(tables_.ert, formatted("the ERT has no table for {}; estimates are used instead",
                                  quoted_list(unlisted_)));
    }
    if (!leaking_.empty()) {
      note(leaking_.front().source,
           formatted("leakage is not counted; the ERT has some for {}", quoted_list(leaking_)));
    }
  }

  void tell_area(const Hierarchy& hierarchy) {
    const std::map<std::string, double>& areas = tables_.areas;
    double total = 0;
    const auto add_area = [&](const Component& component) {
      const auto found = areas.find(component.name.text);
      if (found == areas.end() || component.attributes == nullptr) return;
      total += found->second * static_cast<double>(component.mesh_x * component.mesh_y);
    };
    std::ranges::for_each(hierarchy.storage, add_area);
    add_area(hierarchy.compute);
    note(tables_.art,
         formatted("by the ART, the levels take {:.4g} mm^2; area is no part of the cost",
                   total / 1e6));
  }

  const Tables& tables_;
  Scopes& scopes_;
  Notes& notes_;
  Machine machine_;
  std::set<std::string> names_;
  std::vector<Name> unlisted_;
  std::vector<Name> leaking_;
};

}  // namespace

Machine build_machine(const Hierarchy& hierarchy, const Tables& tables, Scopes& scopes,
                      Notes& notes) {
  return MachineBuilder(tables, scopes, notes).run(hierarchy);
}

}  // namespace einloom::timeloop

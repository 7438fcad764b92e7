#include "formats/timeloop/reader.hpp"

#include <algorithm>
#include <set>

#include "formats/timeloop/constraints.hpp"
#include "formats/timeloop/lowering.hpp"
#include "formats/timeloop/macros.hpp"
#include "formats/timeloop/objective.hpp"
#include "formats/timeloop/problem.hpp"

namespace einloom::timeloop {
namespace {

constexpr std::size_t kMaxNotes = 10'000;

/// The outermost memory's word becomes the workload's, so that only other widths need stating.
void share_width(Workload& workload, Architecture& architecture) {
  for (Level& level : architecture.levels) {
    Memory* memory = std::get_if<Memory>(&level.kind);
    if (memory == nullptr) continue;
    if (!workload.bits.others) workload.bits.others = memory->bits.others;
    if (memory->bits.others == workload.bits.others) memory->bits.others.reset();
  }
}

class NetworkReader {
 public:
  NetworkReader(std::span<const InputFile> files, Use use)
      : sections_(gather_sections(files, documents_, network_.notes)), use_(use) {
    if (sections_.problems.empty()) {
      throw Error(files.front().source,
                  "this is Timeloop's format, but no file has a 'problem'; pass that file too");
    }
    if (sections_.architecture != nullptr) tables_ = read_tables(sections_);
  }

  Network run() && {
    if (sections_.mapper != nullptr) request_ = read_mapper(*sections_.mapper);
    network_.objective = request_.objective;
    for (const yaml::Node* problem : sections_.problems) {
      add_layer(*problem);
      thin_notes();
    }
    const bool searches = !network_.layers.front().mapping && !network_.layers.front().error;
    if (searches && !request_.unmet.empty()) throw Error(request_.unmet.front());
    for (const Error& error : request_.unmet) {
      network_.notes.push_back(formatted("{} (this matters only to a search)", error.what()));
    }
    if (searches && !request_.steering.empty()) {
      note(request_.steering.front().source,
           formatted("these steer only Timeloop's own search, and are not used: {}",
                     quoted_list(request_.steering)));
    }
    return std::move(network_);
  }

 private:
  void note(const Source& source, const std::string& text) {
    network_.notes.push_back(located(source, text));
  }

  /// Each problem repeats most of the notes of the one before.
  void thin_notes() {
    Notes& notes = network_.notes;
    const auto is_spare = [&](const std::string& note) {
      return told_.size() > kMaxNotes || !told_.insert(note).second;
    };
    notes.erase(std::remove_if(notes.begin() + std::ssize(told_), notes.end(), is_spare),
                notes.end());
    if (notes.size() > kMaxNotes) notes.back() = "there are more notes, which are left out";
  }

  void add_layer(const yaml::Node& problem) {
    // Attributes and constraints may depend on the problem, so each has a machine of its own.
    Scopes scopes(sections_.variables, problem);
    Layer& layer = network_.layers.emplace_back(
        read_problem(problem, sections_.shapes, scopes, network_.notes));
    if (sections_.problems.size() > 1) {
      layer.name = stem_of(*problem.source.file);
    }
    if (sections_.architecture != nullptr) {
      add_machine(layer, scopes);
    } else {
      for (const auto* sections : {&sections_.mappings, &sections_.constraints}) {
        if (sections->empty()) continue;
        throw Error(sections->front()->source,
                    "these directives need Timeloop's 'architecture'; pass that file too");
      }
      if (sections_.energies != nullptr) {
        note(sections_.energies->source, "the ERT is not used without Timeloop's 'architecture'");
      }
    }
    drop_idle_dimensions(layer.workload);
  }

  void add_machine(Layer& layer, Scopes& scopes) {
    Notes& notes = network_.notes;
    const Hierarchy hierarchy = read_hierarchy(*sections_.architecture, scopes, notes);
    Machine machine = build_machine(hierarchy, tables_, scopes, notes);
    const Context context{layer.workload, hierarchy, machine, scopes, notes};
    Directives constraints = read_constraints(sections_, context);
    const bool has_mapping = !sections_.mappings.empty();
    if (has_mapping && use_ != Use::kSearch) {
      // In the 0.4 form, constraints and a mapping add up, for the model and the mapper alike.
      Directives mapping = hierarchy.has_nodes ? constraints : Directives();
      add_mappings(sections_, context, mapping);
      expand_macros(context, mapping);
      if (!mapping.unmodelled.empty()) throw Error(mapping.unmodelled.front());
      apply_switches(mapping, layer.workload, machine, notes);
      add_mapping(layer, mapping, machine, sections_.mappings.front()->source);
    } else if (has_mapping && hierarchy.has_nodes) {
      add_mappings(sections_, context, constraints);
      note(sections_.mappings.front()->source,
           "this mapping constrains the search, as in Timeloop's front end");
    } else if (has_mapping) {
      note(sections_.mappings.front()->source, "a search does not use this mapping");
    }
    expand_macros(context, constraints);
    if (!layer.mapping && !layer.error) {
      apply_switches(constraints, layer.workload, machine, notes);
      if (use_ == Use::kCost && hierarchy.has_nodes) try_as_mapping(layer, constraints, machine);
    }
    Notes unheard;
    constrain(constraints, layer.workload, machine, layer.mapping || layer.error ? unheard : notes);
    for (const auto* errors : {&constraints.unmodelled, &machine.unmet}) {
      if (request_.unmet.size() > kMaxNotes) break;
      request_.unmet.insert(request_.unmet.end(), errors->begin(), errors->end());
    }
    if (network_.layers.size() == 1) {
      std::ranges::move(constraints.steering, std::back_inserter(request_.steering));
    }
    share_width(layer.workload, machine.architecture);
    layer.architecture = std::make_shared<const Architecture>(std::move(machine.architecture));
  }

  static void add_mapping(Layer& layer, const Directives& directives, const Machine& machine,
                          const Source& source) {
    try {
      layer.mapping = std::make_shared<const Mapping>(
          to_nest(schedule_of(directives, machine, layer.workload, source), layer.workload,
                  machine.architecture, source));
    } catch (const Error& error) {
      layer.error = error;
    }
  }

  /// Constraints on nodes that fix every factor are a mapping.
  void try_as_mapping(Layer& layer, const Directives& constraints, const Machine& machine) {
    if (!constraints.unmodelled.empty()) return;
    add_mapping(layer, constraints, machine, sections_.architecture->source);
    layer.error.reset();
    if (layer.mapping) {
      note(sections_.architecture->source,
           "the constraints fix every factor, so they are the mapping, as in Timeloop's front end");
    }
  }

  Network network_;
  yaml::Documents documents_{yaml::Dialect::kTimeloop};
  Sections sections_;
  Tables tables_;
  Use use_;
  SearchRequest request_;
  std::set<std::string> told_;
};

}  // namespace

Network read_network(std::span<const InputFile> files, Use use) {
  return NetworkReader(files, use).run();
}

}  // namespace einloom::timeloop

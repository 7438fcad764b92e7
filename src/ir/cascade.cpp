#include "ir/cascade.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ir/names.hpp"
#include "ir/nests.hpp"
#include "ir/shapes.hpp"

namespace einloom {
namespace {

int count_leaves(const Nest& nest) {
  const SequenceNode* sequence = last_sequence(nest);
  if (sequence == nullptr) return 1;
  int leaves = 0;
  for (const Nest& branch : sequence->branches) leaves += count_leaves(branch);
  return leaves;
}

/// Walks the tree, and gives each Einsum the nodes on its path that concern it.
class Splitter {
 public:
  Splitter(const Mapping& mapping, Cascade& cascade)
      : workload_(*cascade.workload),
        architecture_(*cascade.architecture),
        mapping_(mapping),
        cascade_(cascade) {}

  void run() {
    check_complete(mapping_);
    check_cascade(workload_);
    if (!count_points(workload_)) throw_overflow();
    check_sequences(mapping_.nest);
    if (const int leaves = count_leaves(mapping_.nest); leaves != std::ssize(workload_.einsums)) {
      throw Error(mapping_.source,
                  "the workload has {} Einsums, and the nest has branches for {}; end it with a "
                  "'sequence' that has a nest for each, in order",
                  workload_.einsums.size(), leaves);
    }
    for (int id = 0; id < std::ssize(workload_.einsums); ++id) {
      const Einsum& einsum = workload_.einsums[id];
      for (const Tensor& tensor : einsum.tensors) users_[tensor.name].push_back(id);
      made_.insert(einsum.tensors.back().name);
    }
    cascade_.root = walk(mapping_.nest, 0);
  }

 private:
  /// A node on the path. A keep has one tensor, and a sequence no branches.
  struct Stop {
    Node node;
    int holding = kNone;
  };

  static void check_sequences(const Nest& nest) {
    for (const Node& node : nest) {
      const auto* sequence = std::get_if<SequenceNode>(&node.kind);
      if (sequence == nullptr) continue;
      if (sequence->branches.empty())
        throw Error(node.source, "this sequence has no branch; remove it");
      if (&node != &nest.back()) {
        throw Error((&node + 1)->source,
                    "nothing can follow a sequence; move this node above it, or into its branches");
      }
      std::ranges::for_each(sequence->branches, check_sequences);
    }
  }

  Cascade::Branch walk(const Nest& nest, int first) {
    Cascade::Branch branch{first, first + count_leaves(nest) - 1};
    const std::size_t mark = path_.size();
    for (const Node& node : nest) {
      if (const auto* loop = std::get_if<LoopNode>(&node.kind)) {
        check_loop(*loop, node.source, branch,
                   !std::holds_alternative<SequenceNode>(nest.back().kind));
        path_.push_back({node});
      } else if (const auto* keep = std::get_if<KeepNode>(&node.kind)) {
        add_keep(*keep, node.source, branch);
      } else {
        path_.push_back({{SequenceNode(), node.source}});
        for (const Nest& inner : std::get<SequenceNode>(node.kind).branches) {
          first = branch.branches.emplace_back(walk(inner, first)).last + 1;
        }
      }
    }
    if (branch.branches.empty()) {
      add_part(first);
    } else {
      branch.depth = cascade_.parts[branch.first].design.sequences[nesting() - 1];
    }
    path_.resize(mark);
    return branch;
  }

  std::size_t nesting() const {
    return std::ranges::count_if(path_, [](const Stop& stop) {
      return std::holds_alternative<SequenceNode>(stop.node.kind);
    });
  }

  void check_loop(const LoopNode& loop, const Source& source, const Cascade::Branch& branch,
                  bool is_leaf) const {
    if (loop.across) check_spread(fanout_id(architecture_, *loop.across), source, branch);
    if (is_leaf) return;
    if (loop.filter || architecture_.gpu) {
      throw Error(source, "{} cannot share a loop; move it into the branches",
                  loop.filter ? "Einsums that cut an index" : "a GPU's kernels");
    }
    const int dimension = dimension_id(workload_, loop.dimension);
    if (const auto obstacle = fusion_obstacle(workload_, branch.first, branch.last, dimension)) {
      throw Error(
          source,
          "these Einsums cannot share a loop over '{}': {}; move the loop into the branches",
          loop.dimension.text, *obstacle);
    }
  }

  /// An Einsum's own nest does not show the keeps of other Einsums' tensors.
  void check_spread(int fanout, const Source& source, const Cascade::Branch& branch) const {
    for (int part = branch.first; part <= branch.last; ++part) check_reach(part, fanout, source);
    for (const Stop& stop : path_) {
      const auto* keep = std::get_if<KeepNode>(&stop.node.kind);
      if (keep == nullptr || memory_id(architecture_, keep->memory) < fanout) continue;
      throw Error(source,
                  "this parallel across '{}' is below a keep in '{}', which is inside that fanout; "
                  "move it above the keep",
                  architecture_.levels[fanout].name.text, keep->memory.text);
    }
  }

  void check_reach(int part, int level, const Source& source) const {
    const Einsum& einsum = workload_.einsums[part];
    if (!runs_on_second_unit(einsum, architecture_) ||
        level < architecture_.second_unit->levels_above)
      return;
    throw Error(
        source,
        "the Einsum of '{}' is no sum of products, so it runs on '{}', which does not reach '{}'",
        einsum.tensors.back().name, architecture_.second_unit->compute.name.text,
        architecture_.levels[level].name.text);
  }

  /// A role stands for that tensor of each Einsum below.
  std::vector<std::string> tensors_named(const Name& name, const Cascade::Branch& branch) const {
    std::vector<std::string> found;
    for (int part = branch.first; part <= branch.last; ++part) {
      const Einsum& einsum = workload_.einsums[part];
      const std::optional<int> id = find_tensor(einsum, name.text);
      if (id && (!users_.contains(name.text) || einsum.tensors[*id].name == name.text))
        found.push_back(einsum.tensors[*id].name);
    }
    if (!found.empty()) return found;
    if (users_.contains(name.text))
      throw Error(name.source, "no Einsum below this keep uses '{}'", name.text);
    std::vector<std::string_view> known;
    for (const auto& [tensor, parts] : users_) known.push_back(tensor);
    throw unknown_name("tensor", name, known);
  }

  void add_keep(const KeepNode& node, const Source& source, const Cascade::Branch& branch) {
    if (architecture_.gpu && branch.first != branch.last &&
        memory_id(architecture_, node.memory) != Gpu::kGlobal) {
      throw Error(source,
                  "a GPU's kernels share only the global memory; move this keep into the branches");
    }
    std::set<std::string> seen;
    for (const Name& name : node.tensors) {
      for (const std::string& tensor : tensors_named(name, branch)) {
        if (!seen.insert(tensor).second) continue;
        if (keeps_of(tensor).empty()) check_first_keep({tensor, name.source}, branch);
        KeepNode single = node;
        single.tensors = {{tensor, name.source}};
        path_.push_back({{std::move(single), source}, static_cast<int>(cascade_.holdings.size())});
        cascade_.holdings.push_back({branch.first, branch.last});
      }
    }
  }

  std::vector<const Stop*> keeps_of(std::string_view tensor) const {
    std::vector<const Stop*> found;
    for (const Stop& stop : path_) {
      const auto* keep = std::get_if<KeepNode>(&stop.node.kind);
      if (keep != nullptr && keep->tensors.front().text == tensor) found.push_back(&stop);
    }
    return found;
  }

  void check_first_keep(const Name& tensor, const Cascade::Branch& branch) const {
    const std::vector<int>& users = users_.at(tensor.text);
    const int outside = users.front() < branch.first ? users.front() : users.back();
    if (outside < branch.first || outside > branch.last) {
      throw Error(tensor.source,
                  "the Einsum of '{0}' uses '{1}' too, and this keep is emptied when its branch "
                  "ends; keep '{1}' above the sequence first",
                  workload_.einsums[outside].tensors.back().name, tensor.text);
    }
    const auto is_loop = [](const Stop& stop) {
      return std::holds_alternative<LoopNode>(stop.node.kind);
    };
    const bool is_intermediate = made_.contains(tensor.text) && users.size() > 1;
    if (!is_intermediate && std::ranges::any_of(path_, is_loop)) {
      throw Error(tensor.source,
                  "the first keep of '{}' must stand above all loops; only an intermediate's may "
                  "be below them",
                  tensor.text);
    }
  }

  void add_part(int id) {
    const Einsum& einsum = workload_.einsums[id];
    Mapping path{.nest = {},
                 .retain = mapping_.retain,
                 .source = mapping_.source,
                 .resident = mapping_.resident};
    std::vector<int> holdings;
    for (const Stop& stop : path_) {
      if (const auto* keep = std::get_if<KeepNode>(&stop.node.kind)) {
        const std::string& tensor = keep->tensors.front().text;
        if (std::ranges::count(einsum.tensors, tensor, &Tensor::name) == 0) continue;
        // What lies outside a keep that is filled already is no concern of this Einsum.
        const auto is_filled_inside = [&](const Stop* other) {
          return other > &stop && !cascade_.holdings[other->holding].uses.empty();
        };
        if (std::ranges::any_of(keeps_of(tensor), is_filled_inside)) continue;
        check_reach(id, memory_id(architecture_, keep->memory), stop.node.source);
        holdings.push_back(stop.holding);
      }
      path.nest.push_back(stop.node);
    }
    const bool second = runs_on_second_unit(einsum, architecture_);
    if (second && !cascade_.second_machine)
      cascade_.second_machine =
          std::make_shared<const Architecture>(second_unit_machine(architecture_));
    Cascade::Part& part =
        cascade_.parts.emplace_back(Cascade::Part{workload_of(workload_, id), {}});
    resolve_path(part.workload, second ? *cascade_.second_machine : architecture_, path,
                 part.design);
    for (int keep = 0; keep < std::ssize(holdings); ++keep) {
      std::vector<Cascade::Use>& uses = cascade_.holdings[holdings[keep]].uses;
      if (!uses.empty()) share(uses.front(), {id, keep});
      uses.push_back({id, keep});
    }
  }

  void share(Cascade::Use filler, Cascade::Use reader) {
    const Design& theirs = cascade_.parts[filler.part].design;
    Design& own = cascade_.parts[reader.part].design;
    const Keep& filled = theirs.keeps[filler.keep];
    Keep& keep = own.keeps[reader.keep];
    keep.bits = filled.bits;
    if (keep.child >= own.first_compute_keep()) own.keeps[keep.child].bits = filled.bits;
    const Tensor& first = workload_.einsums[filler.part].tensors[filled.tensor];
    const Tensor& second = workload_.einsums[reader.part].tensors[keep.tensor];
    if (filled.parent == kNone || theirs.is_output(filled) ||
        has_same_tiles(first, second, own, keep.depth))
      return;
    throw Error(own.einsum().source,
                "the Einsums of '{}' and '{}' read different parts of '{}', so they cannot share "
                "its keep in '{}'; keep it in each branch",
                theirs.einsum().tensors.back().name, own.einsum().tensors.back().name, second.name,
                own.level(keep.level).name.text);
  }

  /// Indices may differ only in the names of dimensions that no shared loop cuts.
  bool has_same_tiles(const Tensor& first, const Tensor& second, const Design& design,
                      int depth) const {
    const auto is_cut = [&](int id) {
      return std::ranges::any_of(std::span(design.cuts).first(depth), [&](const Cut& cut) {
        return design.workload->dimensions[cut.dimension].name == workload_.dimensions[id].name;
      });
    };
    const auto repeats = [](const Tensor& tensor, int id) {
      return std::ranges::count(tensor.terms, id, &Term::dimension) > 1;
    };
    if (first.terms == second.terms) return true;
    return std::ranges::equal(first.terms, second.terms, [&](const Term& a, const Term& b) {
      if (a.rank != b.rank || a.coefficient != b.coefficient || repeats(first, a.dimension) ||
          repeats(second, b.dimension))
        return false;
      return a.dimension == b.dimension ||
             (workload_.dimensions[a.dimension].size == workload_.dimensions[b.dimension].size &&
              !is_cut(a.dimension) && !is_cut(b.dimension));
    });
  }

  const Workload& workload_;
  const Architecture& architecture_;
  const Mapping& mapping_;
  Cascade& cascade_;
  std::map<std::string_view, std::vector<int>> users_;  ///< For each tensor, in order.
  std::set<std::string_view> made_;
  std::vector<Stop> path_;
};

}  // namespace

Cascade resolve_cascade(const Workload& workload, const Architecture& architecture,
                        const Mapping& mapping) {
  Cascade cascade;
  cascade.workload = &workload;
  cascade.architecture = &architecture;
  Splitter(mapping, cascade).run();
  return cascade;
}

}  // namespace einloom

#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "mapper/crew.hpp"
#include "mapper/fusion/branch.hpp"
#include "mapper/fusion/lineup.hpp"

namespace einloom::mapper {

/// A branch to search, and its room.
struct Request {
  Branch* branch = nullptr;
  double room = kInfinity;
  bool operator==(const Request&) const = default;
};

/// Every branch that the search of a network has met. Alike Einsums share theirs.
class Branches {
 public:
  /// All the Einsums that differ only in names.
  struct Kind {
    Kind(const Lineup::Part& first, const MapOptions& options)
        : part(first), unfused(first.layer, options, first.setting()) {}

    const Lineup::Part& part;
    Problem unfused;
  };

  explicit Branches(const MapOptions& options) : options_(options) {}

  /// The part must outlive this.
  const Kind& kind_of(const Lineup::Part& part);
  /// A branch whose room in the memory `level` is left open.
  Branch& of(const Kind& kind, int level, const Setting& setting);
  /// The branch of a layer that is one Einsum, or of any Einsum where nothing can fuse.
  Branch& alone(const Kind& kind);

  /// Takes in what the search without fusion has found.
  void seed(Branch& branch, double room, const Aim& aim, const Searched& searched);
  /// Returns the effort that it took, in nodes. Some bases take the `widest` rates.
  Count search(std::span<const Request> requests, const Aim& aim, const Aim& widest, Crew& crew);

 private:
  /// Branches that can bound each other: they have the same tensors on chip.
  struct Family {
    const Kind* kind = nullptr;
    std::vector<Branch*> members = {};
    std::vector<Branch*> searched = {};
  };
  struct Ties {
    Family* family = nullptr;
    std::vector<Branch*> dependants = {};  ///< If it is a base.
    /// It is a base that is quick to search at all rates, which bounds its energy by itself.
    bool wide = false;
  };

  Branch& base_of(const Kind& kind, int level, const Setting& setting);
  void record(Branch& branch, Finding finding, std::vector<Option> options);

  const MapOptions& options_;
  std::deque<Kind> kinds_;
  std::map<std::tuple<const Kind*, int, Setting>, std::unique_ptr<Branch>> branches_;
  std::map<std::tuple<const Kind*, int, Setting>, std::unique_ptr<Branch>> bases_;
  std::map<const Kind*, Branch> alone_;
  std::map<std::tuple<const Kind*, int, IdSet, Room>, Family> families_;
  std::unordered_map<const Branch*, Ties> ties_;
  std::deque<Layer> roomy_layers_;
  std::deque<Finding> findings_;
};

}  // namespace einloom::mapper

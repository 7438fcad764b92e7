#pragma once

#include <compare>
#include <span>
#include <vector>

#include "ir/design.hpp"
#include "sim/instances.hpp"
#include "sim/meters.hpp"
#include "sim/recording.hpp"
#include "sim/values.hpp"

namespace einloom::sim {

struct Element {
  Count address = 0;
  Value value = 0;
  int sum = kNone;       ///< For an output, the sum on the network that it will be added to.
  bool started = false;  ///< For an output, whether it is a partial sum already.
};

/// The fanouts between a keep and its parent across which entries are shared, or forwarded.
struct Siblings {
  IdSet sharing = 0;
  IdSet forwarding = 0;
};

Siblings siblings_of(const Design& design, const Keep& keep);

/// The contents of every instance of every keep, and the moves between them.
class Buffers {
 public:
  Buffers(const Design& design, const Numbering& numbering, const Values& values, Meters& meters,
          Recording* recording = nullptr);

  /// Takes a keep to its next step, at which its instances have the given ranges.
  void step(int keep, const Instances& instances);
  /// Drops a keep's contents. Outputs go back to its parent first, and so do those below it.
  void empty(int keep);
  /// A first keep that another Einsum fills has the contents of that one's keep.
  void share(int keep, Buffers& filler, int its_keep);

  std::span<Element> contents(int keep, Count instance) {
    return buffers_[keep][instance].contents;
  }

 private:
  struct Buffer {
    std::vector<Element> contents;  ///< By address.
    std::vector<Count> tile;        ///< At the latest step, whether or not it had work.
    std::vector<Element> next_contents;
    std::vector<Count> next_tile;
    Count holder = 0;  ///< The instance of the parent that it lies in.
    Count group = 0;   ///< The same for all that share entries.
  };

  /// An element entering an instance, or held by one. Those of one group and address are together.
  struct Claim {
    Count group = 0;
    Count address = 0;
    Count instance = 0;
    auto operator<=>(const Claim&) const = default;
  };

  /// The outputs of one shared entry, on their way back to the parent.
  struct Sum {
    Value value = 0;
    Count awaited = 0;
  };

  void fill_first(int keep, const Instances& instances);
  Value supplied(int keep, Count instance, Count address);
  void find_entries(int keep, const Instances& instances);
  void fetch(int keep, std::span<const Claim> entry);
  const Claim* forwarder(int keep, std::span<const Claim> entry) const;
  void open_sum(int keep, std::span<const Claim> entry);
  void evict(int keep, int changing);
  void write_back(int keep, Count instance, const Element& element);
  Element& in_parent(int keep, Count instance, Count address);
  Count name(int keep, Count instance) const;
  Count parent_name(int keep, Count instance) const;

  const Design& design_;
  const Numbering& numbering_;
  const Values& values_;
  Meters& meters_;
  Recording* recording_;
  std::vector<std::vector<Buffer>> buffers_;  ///< For each keep and instance.
  std::vector<IdSet> forwarding_;             ///< For each keep, fanouts between it and its parent.
  std::vector<std::pair<Buffers*, int>> fillers_;
  std::vector<Claim> entries_;
  std::vector<Claim> holders_;
  std::vector<Count> takers_;
  std::vector<Sum> sums_;
  std::vector<int> free_sums_;
};

}  // namespace einloom::sim

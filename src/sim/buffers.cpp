#include "sim/buffers.hpp"

#include <algorithm>
#include <stdexcept>

namespace einloom::sim {
namespace {

Element& find(std::vector<Element>& contents, Count address) {
  // Where a tile has no holes, an address says where its element is.
  const Count place = contents.empty() ? 0 : address - contents.front().address;
  if (Range{0, std::ssize(contents)}.contains(place) && contents[place].address == address)
    return contents[place];
  const auto found = std::ranges::lower_bound(contents, address, {}, &Element::address);
  if (found == contents.end() || found->address != address) {
    throw std::logic_error("the simulator needs an element that a buffer does not hold");
  }
  return *found;
}

}  // namespace

Siblings siblings_of(const Design& design, const Keep& keep) {
  Siblings siblings;
  if (keep.parent == kNone) return siblings;
  for (int level = design.keeps[keep.parent].level; level < keep.level; ++level) {
    const Fanout* fanout = design.level(level).fanout();
    if (fanout == nullptr) continue;
    if (fanout->multicast || design.is_output(keep)) siblings.sharing |= only(level);
    if (fanout->forward && keep.retain && !design.is_output(keep)) {
      siblings.forwarding |= only(level);
    }
  }
  return siblings;
}

Buffers::Buffers(const Design& design, const Numbering& numbering, const Values& values,
                 Meters& meters, Recording* recording)
    : design_(design),
      numbering_(numbering),
      values_(values),
      meters_(meters),
      recording_(recording) {
  for (const Keep& keep : design.keeps) {
    buffers_.emplace_back(numbering.instances_at(keep.depth));
    fillers_.emplace_back(nullptr, kNone);
    const Siblings siblings = siblings_of(design, keep);
    forwarding_.push_back(siblings.forwarding);
    const int id = static_cast<int>(buffers_.size()) - 1;
    for (Count instance = 0; instance < std::ssize(buffers_[id]) && keep.parent != kNone;
         ++instance) {
      Buffer& buffer = buffers_[id][instance];
      buffer.holder = numbering.instance(name(id, instance), design.keeps[keep.parent].depth);
      buffer.group = numbering.ignoring(name(id, instance), siblings.sharing);
    }
  }
}

Count Buffers::name(int keep, Count instance) const {
  return numbering_.name(instance, design_.keeps[keep].depth);
}

Count Buffers::parent_name(int keep, Count instance) const {
  return name(design_.keeps[keep].parent, buffers_[keep][instance].holder);
}

Element& Buffers::in_parent(int keep, Count instance, Count address) {
  const int parent = design_.keeps[keep].parent;
  return find(buffers_[parent][buffers_[keep][instance].holder].contents, address);
}

void Buffers::step(int keep, const Instances& instances) {
  const Keep& self = design_.keeps[keep];
  std::vector<Buffer>& buffers = buffers_[keep];
  for (Count instance = 0; instance < instances.count(); ++instance) {
    instances.tile(instance, self, values_, buffers[instance].next_tile);
    meters_.hold(keep, std::ssize(buffers[instance].next_tile));
  }
  if (self.parent == kNone) return fill_first(keep, instances);
  if (design_.is_output(self)) evict(keep, keep);

  find_entries(keep, instances);
  for (auto begin = entries_.begin(); begin != entries_.end();) {
    const auto end = std::find_if(begin, entries_.end(), [&](const Claim& claim) {
      return claim.group != begin->group || claim.address != begin->address;
    });
    takers_.clear();
    for (auto claim = begin; claim != end; ++claim) {
      meters_.enter(keep);
      takers_.push_back(name(keep, claim->instance));
    }
    if (design_.is_output(self)) {
      open_sum(keep, {begin, end});
    } else {
      fetch(keep, {begin, end});
    }
    begin = end;
  }
  for (Count instance = 0; instance < instances.count(); ++instance) {
    Buffer& buffer = buffers[instance];
    buffer.tile.swap(buffer.next_tile);
    if (instances.takes_tile(instance, self)) buffer.contents.swap(buffer.next_contents);
  }
}

void Buffers::share(int keep, Buffers& filler, int its_keep) {
  fillers_[keep] = {&filler, its_keep};
}

void Buffers::fill_first(int keep, const Instances& instances) {
  const Keep& self = design_.keeps[keep];
  for (Count instance = 0; instance < instances.count(); ++instance) {
    Buffer& buffer = buffers_[keep][instance];
    buffer.contents.clear();
    if (instances.has_work(instance)) {
      for (const Count address : buffer.next_tile) {
        if (!self.retain || !std::ranges::binary_search(buffer.tile, address)) meters_.enter(keep);
        if (fillers_[keep].first != nullptr) continue;
        buffer.contents.push_back({address, design_.is_output(self)
                                                ? values_.identity()
                                                : values_.operand(self.tensor, address)});
      }
    }
    buffer.tile = self.depth > 0 ? std::move(buffer.next_tile) : std::vector<Count>();
    buffer.next_tile = std::vector<Count>();
  }
}

/// An input as the keep's parent has it.
Value Buffers::supplied(int keep, Count instance, Count address) {
  const int parent = design_.keeps[keep].parent;
  const auto [filler, its_keep] = fillers_[parent];
  if (filler == nullptr) return in_parent(keep, instance, address).value;
  const Count holder = buffers_[keep][instance].holder;
  const bool is_made_there = filler->design_.is_output(filler->design_.keeps[its_keep]);
  const std::optional<Count> there =
      is_made_there ? values_.address_in_maker(design_.keeps[keep].tensor, address) : address;
  return there ? find(filler->buffers_[its_keep][holder].contents, *there).value : 0;
}

/// Lays out each working instance's next contents, and lists the elements that must enter them.
void Buffers::find_entries(int keep, const Instances& instances) {
  const bool retain = design_.keeps[keep].retain;
  entries_.clear();
  holders_.clear();
  for (Count instance = 0; instance < instances.count(); ++instance) {
    if (!instances.takes_tile(instance, design_.keeps[keep])) continue;
    Buffer& buffer = buffers_[keep][instance];
    const Count group = buffer.group;
    buffer.next_contents.clear();
    for (const Count address : buffer.next_tile) {
      if (retain && std::ranges::binary_search(buffer.tile, address)) {
        buffer.next_contents.push_back(find(buffer.contents, address));
      } else {
        buffer.next_contents.push_back({address, values_.identity()});
        entries_.push_back({group, address, instance});
      }
    }
    if (forwarding_[keep] == 0 || buffer.next_tile.empty()) continue;
    const Count reach = numbering_.ignoring(group, forwarding_[keep]);
    for (const Count address : buffer.tile) holders_.push_back({reach, address, instance});
  }
  if (!std::ranges::is_sorted(entries_)) std::ranges::sort(entries_);
  std::ranges::sort(holders_);
}

/// The first holder, if every taker has a holder that differs from it only along forwarding
/// fanouts.
const Buffers::Claim* Buffers::forwarder(int keep, std::span<const Claim> entry) const {
  if (holders_.empty()) return nullptr;
  const auto chain = [&](const Claim& claim) {
    return numbering_.ignoring(name(keep, claim.instance), forwarding_[keep]);
  };
  const Count reach = numbering_.ignoring(entry.front().group, forwarding_[keep]);
  const Count address = entry.front().address;
  const std::span holders(std::ranges::lower_bound(holders_, Claim{reach, address, 0}),
                          std::ranges::lower_bound(holders_, Claim{reach, address + 1, 0}));
  const bool served = std::ranges::all_of(entry, [&](const Claim& taker) {
    return std::ranges::find(holders, chain(taker), chain) != holders.end();
  });
  return served ? &holders.front() : nullptr;
}

void Buffers::fetch(int keep, std::span<const Claim> entry) {
  const Claim& first = entry.front();
  Value value = 0;
  const Claim* source = forwarder(keep, entry);
  const Count supplier =
      source != nullptr ? name(keep, source->instance) : parent_name(keep, first.instance);
  if (recording_ != nullptr) recording_->fetch(keep, takers_, source != nullptr, supplier);
  if (source != nullptr) {
    value = find(buffers_[keep][source->instance].contents, first.address).value;
    meters_.read(keep, supplier);
  } else {
    value = supplied(keep, first.instance, first.address);
    meters_.read(design_.keeps[keep].parent, supplier);
  }
  meters_.carry(keep, takers_, Meters::Direction::kInward);
  for (const Claim& taker : entry) {
    find(buffers_[keep][taker.instance].next_contents, first.address).value = value;
    meters_.write(keep, name(keep, taker.instance));
  }
}

void Buffers::open_sum(int keep, std::span<const Claim> entry) {
  if (free_sums_.empty()) {
    free_sums_.push_back(static_cast<int>(sums_.size()));
    sums_.emplace_back();
  }
  const int sum = free_sums_.back();
  free_sums_.pop_back();
  sums_[sum] = {values_.identity(), std::ssize(entry)};
  const Claim& first = entry.front();
  for (const Claim& taker : entry) {
    find(buffers_[keep][taker.instance].next_contents, first.address).sum = sum;
  }
  meters_.carry(keep, takers_, Meters::Direction::kOutward);

  Element& above = in_parent(keep, first.instance, first.address);
  if (recording_ != nullptr) {
    recording_->open_sum(keep, takers_, parent_name(keep, first.instance), first.address,
                         above.started);
  }
  if (!std::exchange(above.started, true)) return;
  Element& below = find(buffers_[keep][first.instance].next_contents, first.address);
  below.value = std::exchange(above.value, values_.identity());
  below.started = true;
  meters_.read(design_.keeps[keep].parent, parent_name(keep, first.instance));
  meters_.carry(keep, std::span(takers_).first(1), Meters::Direction::kInward);
  meters_.write(keep, takers_.front());
}

/// Writes back from `keep`, and first from the keeps below it, the outputs that the keep `changing`
/// does not retain at its next step.
void Buffers::evict(int keep, int changing) {
  if (design_.keeps[keep].child != kNone) evict(design_.keeps[keep].child, changing);
  const Keep& outer = design_.keeps[changing];
  for (Count instance = 0; instance < std::ssize(buffers_[keep]); ++instance) {
    std::vector<Element>& contents = buffers_[keep][instance].contents;
    if (contents.empty()) continue;
    const Count above =
        keep == changing ? instance : numbering_.instance(name(keep, instance), outer.depth);
    const std::vector<Count>& next = buffers_[changing][above].next_tile;
    std::erase_if(contents, [&](const Element& element) {
      if (outer.retain && std::ranges::binary_search(next, element.address)) return false;
      write_back(keep, instance, element);
      return true;
    });
  }
}

void Buffers::write_back(int keep, Count instance, const Element& element) {
  meters_.read(keep, name(keep, instance));
  Sum& sum = sums_[element.sum];
  sum.value = values_.reduce(sum.value, element.value);
  if (--sum.awaited > 0) return;
  Element& above = in_parent(keep, instance, element.address);
  above.value = values_.reduce(above.value, sum.value);
  meters_.write(design_.keeps[keep].parent, parent_name(keep, instance));
  free_sums_.push_back(element.sum);
}

void Buffers::empty(int keep) {
  const Keep& self = design_.keeps[keep];
  for (Buffer& buffer : buffers_[keep]) buffer.next_tile.clear();
  if (design_.is_output(self) && self.parent != kNone) evict(keep, keep);
  for (Buffer& buffer : buffers_[keep]) {
    buffer.tile.clear();
    buffer.contents.clear();
  }
}

}  // namespace einloom::sim

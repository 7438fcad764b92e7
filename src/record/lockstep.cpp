#include "record/lockstep.hpp"

#include <bit>

#include "record/fault.hpp"

namespace einloom::record {
namespace {

enum Edge { kSite, kIteration, kRun, kRunCount, kInstance };

}  // namespace

std::size_t Lockstep::Hash::operator()(const Key& key) const {
  std::uint64_t hash = 0;
  for (const Count word : key) {
    hash = (std::rotl(hash, 23) ^ static_cast<std::uint64_t>(word)) * 0x9e3779b97f4a7c15;
  }
  return hash;
}

Count Lockstep::intern(Count parent, Count kind, Count value) {
  return ids_.try_emplace({parent, kind, value}, ++last_id_).first->second;
}

void Lockstep::open_loop(Count site) {
  loops_.push_back({position_, intern(position_.step, kSite, site)});
}

void Lockstep::open_parallel(const Level& fanout) {
  // An instance may start several parallel loops in one step; each is a step of its own.
  const Count run = ids_[{position_.step, kRunCount, position_.visit}]++;
  loops_.push_back({position_, intern(position_.step, kRun, run), &fanout});
  instance_.push_back(0);
}

void Lockstep::advance(Count index) {
  Loop& loop = loops_.back();
  loop.index = index;
  position_ = loop.outer;
  if (loop.fanout == nullptr) {
    position_.step = intern(loop.id, kIteration, index);
    return;
  }
  const Fanout& fanout = *loop.fanout->fanout();
  Count needed = 1;
  for (const Loop& each : loops_) {
    if (each.fanout == loop.fanout) needed = saturating_mul(needed, each.index + 1);
  }
  if (needed > fanout.size) {
    throw Fault(Fault::Kind::kCapacity,
                "fanout '{}' has {} instances, but the parallel loops across it need more",
                loop.fanout->name.text, fanout.size);
  }
  instance_.back() = index;
  ++position_.depth;
  position_.step = loop.id;
  position_.visit = ++last_id_;
  if (!fanout.multicast) position_.apart = intern(position_.apart, kInstance, index);
  if (!fanout.reduce) position_.summed = intern(position_.summed, kInstance, index);
}

void Lockstep::close() {
  position_ = loops_.back().outer;
  if (loops_.back().fanout != nullptr) instance_.pop_back();
  loops_.pop_back();
  if (!loops_.empty()) return;
  ids_.clear();
  claims_.clear();
}

bool Lockstep::claim(const Position& at, Count tile, Count element, Access access, bool is_output) {
  const Key key{at.step, is_output ? 0 : at.apart, tile, element, static_cast<Count>(access)};
  Claims& claims = claims_.try_emplace(key, Claims{.summed = at.summed}).first->second;
  if (is_output && access != Access::kRead && claims.summed != at.summed) {
    throw Fault(Fault::Kind::kMisuse,
                "instances of a fanout with reduce=False add to the same output");
  }
  if (std::exchange(claims.visit, at.visit) != at.visit) claims.made = 0;
  if (++claims.made <= claims.most) return false;
  claims.most = claims.made;
  return true;
}

void Lockstep::withdraw(Count tile, Count element, bool is_output, bool was_first) {
  const auto found = claims_.find({position_.step, is_output ? 0 : position_.apart, tile, element,
                                   static_cast<Count>(Access::kRead)});
  if (found == claims_.end()) return;
  --found->second.made;
  if (was_first) --found->second.most;
}

}  // namespace einloom::record

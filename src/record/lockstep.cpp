#include "record/lockstep.hpp"

#include "record/fault.hpp"

namespace einloom::record {
namespace {

/// The first three are the kinds of Access.
enum Edge { kLoop = 3, kIteration, kInstance, kTimes };

}  // namespace

std::size_t Lockstep::Hash::operator()(const Key& key) const {
  std::uint64_t hash = 0;
  for (const Count word : key) hash = mix(hash, word);
  return hash;
}

Count Lockstep::intern(Count parent, Count kind, Count value, Count turn) {
  return ids_.try_emplace({parent, kind, value, turn}, ++last_id_).first->second;
}

Count& Lockstep::times(Count kind, Count value) {
  return ids_[{position_.step, kTimes + kind, value, position_.visit}];
}

void Lockstep::open(const Level* fanout) {
  const Count turn = times(kLoop, 0)++;
  loops_.push_back({position_, intern(position_.step, kLoop, 0, turn), fanout});
  if (fanout != nullptr) instance_.push_back(0);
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

Position Lockstep::take_turn(Count tile, Access access) {
  const auto kind = static_cast<Count>(access);
  Position turn = position_;
  turn.step = intern(position_.step, kind, tile, times(kind, tile)++);
  return turn;
}

bool Lockstep::claim(const Position& turn, Count element, bool is_output, bool adds) {
  const auto [first, is_new] =
      claims_.try_emplace({turn.step, is_output ? 0 : turn.apart, element}, turn.summed);
  if (adds && first->second != turn.summed) {
    throw Fault(Fault::Kind::kMisuse,
                "instances of a fanout with reduce=False add to the same output");
  }
  return is_new;
}

void Lockstep::withdraw(Count tile, Count element, bool is_output, bool was_first) {
  const auto kind = static_cast<Count>(Access::kRead);
  if (times(kind, tile) == 0) return;
  const Count step = intern(position_.step, kind, tile, --times(kind, tile));
  if (was_first) claims_.erase({step, is_output ? 0 : position_.apart, element});
}

}  // namespace einloom::record

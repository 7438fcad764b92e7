#include "model/tile_finder.hpp"

#include <algorithm>

namespace einloom::model {

void TileFinder::start(const Schedule& schedule, const Lane& lane, int id, bool distances) {
  schedule_ = &schedule;
  lane_ = id;
  outer_ = lane.outer != kNone ? lane.outer : id;
  output_ = lane.output;
  distances_ = distances && lane.output && schedule.refills_wait();
  streak_.numbers = {};
  const int root = schedule.root();
  if (frames_.empty()) frames_.emplace_back();
  depth_ = 0;
  frames_.front() = {.loop = {root, root + 1}, .end = schedule.tiles(root, id)};
}

/// Goes into one trip of a loop, counting the tiles that have begun by its first step.
TileFinder::Cursor TileFinder::descend(Cursor cursor, Count trip) const {
  const Schedule::Runs loop = std::exchange(cursor.loop, {});
  for (int id = loop.begin; id < loop.end && schedule_->run(id).first_trip <= trip; ++id) {
    const Schedule::Run& run = schedule_->run(id);
    const Count passed = std::min(trip - run.first_trip, run.count);
    cursor.tiles += passed * schedule_->tiles(id, lane_);
    if (passed == run.count) continue;
    cursor.tiles += has(run.changes, lane_) ? 1 : 0;
    cursor.loop = run.inner;
  }
  return cursor;
}

/// The same outputs were last here in the last trip of a loop that sums, and in this trip of
/// another.
TileFinder::Cursor TileFinder::follow(Cursor earlier, Count trip) const {
  if (earlier.loop.begin == earlier.loop.end) return earlier;
  const Schedule::Run& last = schedule_->run(earlier.loop.end - 1);
  return descend(earlier, last.revisits ? last.first_trip + last.count - 1 : trip);
}

void TileFinder::search(Count number, Found& found) {
  const Schedule& schedule = *schedule_;
  while (number < frames_[depth_].first || number >= frames_[depth_].end) --depth_;
  auto [loop, first, end, outer_tile, step, revisiting, earlier] = frames_[depth_];
  for (;;) {
    const Cursor start{loop, first};
    int id = loop.begin;
    Count trips = 0;
    Count each = 0;
    for (;; ++id) {
      const Count count = schedule.run(id).count;
      const Count left = number - first;
      each = schedule.tiles(id, lane_);
      trips = left >= count * each ? count : left < each ? 0 : each == 1 ? left : left / each;
      first += trips * each;
      outer_tile += trips * schedule.tiles(id, outer_);
      step += trips * schedule.steps(id);
      if (trips < count) break;
    }
    const Schedule::Run& run = schedule.run(id);
    end = first + each;
    loop = run.inner;
    revisiting = revisiting || (output_ && run.revisits);
    if (distances_ && run.revisits) {
      earlier = descend(start, run.first_trip + trips - 1);
    } else if (distances_) {
      earlier = follow(earlier, run.first_trip + trips);
    }
    if (run.loads != kNone) {
      if (has(run.changes, outer_)) ++outer_tile;
      if (has(run.changes, lane_) && first++ == number) {
        describe(id, revisiting, step, outer_tile, found);
        if (distances_ && revisiting) {
          while (earlier.loop.begin != earlier.loop.end) earlier = follow(earlier, 0);
          found.tile.distance = number + 1 - earlier.tiles;
        } else if (each == 1 && run.count - trips > 1) {
          streak_ = {{number, number + run.count - trips}, id, revisiting, step, outer_tile};
        }
        return;
      }
      ++step;
    }
    if (++depth_ == frames_.size()) frames_.emplace_back();
    frames_[depth_] = {loop, first, end, outer_tile, step, revisiting, earlier};
  }
}

ScheduleScript::ScheduleScript(const Pipeline& pipeline, const Schedule& schedule)
    : schedule_(schedule), finders_(pipeline.lanes.size()) {
  for (int id = 0; id < pipeline.lane_count(); ++id)
    finders_[id].start(schedule, pipeline.lanes[id], id);
  context_.flows.resize(schedule.flow_count());
}

double ScheduleScript::work(Count step, double* streamed) const {
  context_.revisiting = false;
  for (int id = schedule_.root();; id = schedule_.run(id).inner.begin) {
    for (; step >= schedule_.run(id).count * schedule_.steps(id); ++id)
      step -= schedule_.run(id).count * schedule_.steps(id);
    const Schedule::Run& run = schedule_.run(id);
    step %= schedule_.steps(id);
    context_.revisiting = context_.revisiting || run.revisits;
    if (run.loads == kNone) continue;
    if (step-- == 0) {
      schedule_.stream(run, context_, streamed);
      return run.compute;
    }
    schedule_.enter(run, context_);
  }
}

}  // namespace einloom::model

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
  frames_.assign(1, {.loop = {root, root + 1}, .end = schedule.tiles(root, id)});
}

/// Goes into one trip of a loop, counting the tiles that have begun by its first step.
void TileFinder::descend(Cursor& cursor, Count trip) const {
  const Schedule::Runs loop = std::exchange(cursor.loop, {});
  for (int id = loop.begin; id < loop.end && schedule_->run(id).first_trip <= trip; ++id) {
    const Schedule::Run& run = schedule_->run(id);
    const Count passed = std::min(trip - run.first_trip, run.count);
    cursor.tiles += passed * schedule_->tiles(id, lane_);
    if (passed == run.count) continue;
    cursor.tiles += has(run.changes, lane_) ? 1 : 0;
    cursor.loop = run.inner;
  }
}

/// The same outputs were last here in the last trip of a loop that sums, and in this trip of
/// another.
void TileFinder::follow(Cursor& earlier, Count trip) const {
  if (earlier.loop.begin == earlier.loop.end) return;
  const Schedule::Run& last = schedule_->run(earlier.loop.end - 1);
  descend(earlier, last.revisits ? last.first_trip + last.count - 1 : trip);
}

TileFinder::Found TileFinder::search(Count number) {
  const Schedule& schedule = *schedule_;
  while (number < frames_.back().first || number >= frames_.back().end) frames_.pop_back();
  for (Frame at = frames_.back();; frames_.push_back(at)) {
    const Cursor start{at.loop, at.first};
    int id = at.loop.begin;
    const auto pass = [&](Count trips) {
      at.first += trips * schedule.tiles(id, lane_);
      at.outer_tile += trips * schedule.tiles(id, outer_);
      at.step += trips * schedule.steps(id);
    };
    for (; number - at.first >= schedule.run(id).count * schedule.tiles(id, lane_); ++id)
      pass(schedule.run(id).count);
    const Schedule::Run& run = schedule.run(id);
    const Count each = schedule.tiles(id, lane_);
    const Count left = number - at.first;
    const Count trips = left < each ? 0 : each == 1 ? left : left / each;
    pass(trips);
    at.end = at.first + each;
    at.loop = run.inner;
    at.revisiting = at.revisiting || (output_ && run.revisits);
    if (distances_ && run.revisits) {
      descend(at.earlier = start, run.first_trip + trips - 1);
    } else if (distances_) {
      follow(at.earlier, run.first_trip + trips);
    }
    if (run.loads == kNone) continue;
    if (has(run.changes, outer_)) ++at.outer_tile;
    if (!has(run.changes, lane_) || at.first++ != number) {
      ++at.step;
      continue;
    }
    Found found{schedule.tile_at(run, lane_, at.revisiting), at.outer_tile};
    found.tile.first_step = at.step;
    if (!distances_ || !at.revisiting) {
      if (each == 1 && run.count - trips > 1) {
        streak_ = {{number, number + run.count - trips},
                   found,
                   schedule.steps(id),
                   schedule.tiles(id, outer_)};
      }
      return found;
    }
    while (at.earlier.loop.begin != at.earlier.loop.end) follow(at.earlier, 0);
    found.tile.distance = number + 1 - at.earlier.tiles;
    return found;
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

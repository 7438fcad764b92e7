#include "model/recurrence.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace einloom::model {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr int kAwaited = 2;

template <typename T>
void shift_in(T* slots, int count, T last) {
  for (int slot = 1; slot < count; ++slot) slots[slot - 1] = slots[slot];
  slots[count - 1] = last;
}

}  // namespace

void Recurrence::start(const Pipeline& pipeline, const Schedule& schedule) {
  pipeline_ = &pipeline;
  schedule_ = &schedule;
  outputs_ = barriers_ = active_ = 0;
  lanes_.clear();
  phases_.clear();
  stale_ = ids_below(pipeline.lane_count());
  first_ = {kNever, kNone, false};
  ahead_.resize(std::max(ahead_.size(), pipeline.lanes.size()));
  behind_.resize(ahead_.size());
  int times = 1 + pipeline.port_count();
  for (int id = 0; id < pipeline.lane_count(); ++id) {
    const Lane& lane = pipeline.lanes[id];
    if (lane.output) outputs_ |= only(id);
    if (lane.barrier) barriers_ |= only(id);
    ahead_[id].start(schedule, lane, id);
    if (lane.output) behind_[id].start(schedule, lane, id, false);
    lanes_.push_back({.total = schedule.tiles(schedule.root(), id),
                      .buffers = lane.buffers,
                      .times = times,
                      .phases = static_cast<int>(phases_.size()),
                      .next = find(id, 0)});
    times += 2 * lane.buffers + (lane.output ? 1 : 0);
    phases_.insert(phases_.end(), {1, lane.buffers});
    if (lane.output) phases_.resize(phases_.size() + lane.buffers);
  }
  times_.assign(times, 0);
  stalls_.assign(pipeline.port_count() + pipeline.lane_count(), 0);
  streamed_.resize(pipeline.port_count());
}

double Recurrence::fill_request(int lane) const {
  const LaneState& state = lanes_[lane];
  const int slot = requested(lane);
  const int count = buffers(lane);
  if (slot >= written(lane) || state.current + slot >= state.total) return kNever;
  if (state.next.tile.restarts || (state.held && slot == count - 1)) return kNever;
  double request = free_time(lane, slot);
  const int outer = pipeline_->lanes[lane].outer;
  if (outer != kNone) {
    const Count source = std::max<Count>(state.next.outer_tile - lanes_[outer].current, 0);
    if (source >= requested(outer)) return kNever;
    request = std::max(request, arrival(outer, source));
  }
  const Count distance = state.next.tile.distance;
  if (has(outputs_, lane) && distance > 0 && distance < count) {
    const Count earlier = slot + count - distance;
    if (earlier >= written(lane)) return kNever;
    request = std::max(request, free_time(lane, earlier));
  }
  return request;
}

double Recurrence::write_back_request(int lane) const {
  const int slot = written(lane);
  if (slot == buffers(lane) || phases_[lanes_[lane].phases + kAwaited + slot] > 0) return kNever;
  return lanes_[lane].held && slot == buffers(lane) - 1 ? kNever : free_time(lane, slot);
}

void Recurrence::touch(int lane) {
  const Lane& self = pipeline_->lanes[lane];
  stale_ |= only(lane) | (self.inner != kNone ? only(self.inner) : 0);
  if (self.output && self.outer != kNone) stale_ |= only(self.outer);
}

void Recurrence::refresh() {
  for (const int lane : Ids(std::exchange(stale_, 0))) {
    lanes_[lane].fill_request = fill_request(lane);
    lanes_[lane].write_back_request = has(outputs_, lane) ? write_back_request(lane) : kNever;
  }
  Request first{kNever, kNone, false};
  for (const int lane : Ids(outputs_)) {
    if (lanes_[lane].write_back_request < first.time)
      first = {lanes_[lane].write_back_request, lane, false};
  }
  for (int lane = 0; lane < std::ssize(lanes_); ++lane) {
    const LaneState& state = lanes_[lane];
    if (state.fill_request > first.time) continue;
    if (state.fill_request < first.time ||
        (first.fills && state.next.tile.first_step < lanes_[first.lane].next.tile.first_step)) {
      first = {state.fill_request, lane, true};
    }
  }
  first_ = first;
}

void Recurrence::issue() {
  const auto [time, lane, fills] = first_;
  active_ |= only(lane);
  touch(lane);
  fills ? fill(lane, time) : write_back(lane, time);
}

/// Issues the earliest request, if there is one before the limit.
inline bool Recurrence::issue_before(double limit, bool inclusive) {
  if (stale_ != 0) refresh();
  if (inclusive ? first_.time > limit : first_.time >= limit) return false;
  issue();
  return true;
}

/// Returns when it arrives.
double Recurrence::transfer(int lane, const double* load, double request) {
  double done = request;
  for (int port = 0; port < pipeline_->port_count(); ++port) {
    if (load[port] == 0) continue;
    port_free(port) = std::max(port_free(port), request) + load[port];
    done = std::max(done, port_free(port));
  }
  return done + pipeline_->lanes[lane].latency;
}

void Recurrence::fill(int lane, double request) {
  const double* load = lanes_[lane].next.tile.fill;
  const int slot = phases_[lanes_[lane].phases]++;
  free_times(lane)[buffers(lane) + slot] =
      load != nullptr ? transfer(lane, load, request) : request;
  look_ahead(lane);
}

void Recurrence::write_back(int lane, double request) {
  const int slot = phases_[lanes_[lane].phases + 1]++;
  const Count tile = lanes_[lane].current + slot - buffers(lane);
  const double arrives = transfer(lane, behind_[lane].find(tile).tile.write_back, request);
  free_times(lane)[slot] = arrives;
  last_write_back(lane) = std::max(last_write_back(lane), arrives);
  const int outer = pipeline_->lanes[lane].outer;
  if (outer == kNone) return;
  for (int each = written(outer); each < buffers(outer); ++each) {
    int& awaited = phases_[lanes_[outer].phases + kAwaited + each];
    if (awaited == 0) continue;
    --awaited;
    active_ |= only(outer);
    free_times(outer)[each] = std::max(free_time(outer, each), arrives);
  }
}

void Recurrence::look_ahead(int lane) {
  LaneState& state = lanes_[lane];
  const Count next = state.current + requested(lane);
  if (next < state.total) ahead_[lane].find(next, state.next);
}

void Recurrence::release(int lane) {
  LaneState& state = lanes_[lane];
  const int count = buffers(lane);
  const bool writes = has(outputs_, lane) && state.current >= 0;
  double free = now();
  if (writes) {
    const int inner = pipeline_->lanes[lane].inner;
    free = std::max(free + pipeline_->result_latency, inner != kNone ? last_write_back(inner) : 0);
    shift_in(&phases_[state.phases + kAwaited], count, inner != kNone ? unwritten(inner) : 0);
    --phases_[state.phases + 1];
  }
  shift_in(free_times(lane), count, free);
  shift_in(free_times(lane) + count, count, 0.0);
  --phases_[state.phases];
  ++state.current;
  stale_ |= only(lane);
  state.held = has(barriers_, lane);
}

/// A branch runs again only once its last run has drained.
void Recurrence::restart(IdSet lanes) {
  for (const int lane : Ids(lanes & outputs_)) lanes_[lane].held = false;
  stale_ |= lanes;
  for (const int lane : Ids(lanes & outputs_)) {
    while (unwritten(lane) > 0) {
      if (!issue_before(kNever)) throw std::logic_error("a branch never drains");
    }
    wait(lane, pipeline_->lanes[lane].write_back_ports, last_write_back(lane));
  }
  for (const int lane : Ids(lanes)) {
    std::for_each_n(free_times(lane), buffers(lane),
                    [&](double& free) { free = std::max(free, now()); });
    lanes_[lane].next.tile.restarts = false;
  }
  stale_ |= lanes;
}

/// The two sides meet: only once the last round's transfers have arrived do the next ones start.
void Recurrence::meet(IdSet lanes) {
  for (const int lane : Ids(lanes)) {
    if (has(outputs_, lane)) {
      await_buffer(lane);
    } else {
      await_tile(lane);
    }
  }
  for (const int lane : Ids(lanes)) {
    double& last = free_times(lane)[buffers(lane) - 1];
    last = std::max(last, now());
    lanes_[lane].held = false;
  }
  stale_ |= lanes;
}

void Recurrence::await_buffer(int lane) {
  while (written(lane) == 0) {
    if (!issue_before(kNever)) throw std::logic_error("a write-back is never requested");
  }
  wait(lane, pipeline_->lanes[lane].write_back_ports, free_time(lane, 0));
}

void Recurrence::await_tile(int lane) {
  while (requested(lane) == 0) {
    if (!issue_before(kNever)) throw std::logic_error("a fill is never requested");
  }
  wait(lane, pipeline_->lanes[lane].fill_ports, arrival(lane, 0));
}

/// A wait is blamed on the last of these ports to fall idle, until it does, and then on latency.
void Recurrence::wait(int lane, IdSet ports, double until) {
  if (until <= now()) return;
  while (issue_before(until)) {
  }
  double idle_from = now();
  int busiest = kNone;
  for (const int port : Ids(ports)) {
    if (port_free(port) > idle_from)
      std::tie(idle_from, busiest) = std::pair(port_free(port), port);
  }
  idle_from = std::min(idle_from, until);
  if (busiest != kNone) stalls_[busiest] += idle_from - now();
  stalls_[pipeline_->port_count() + lane] += until - idle_from;
  now() = until;
}

void Recurrence::work(double compute) {
  const double start = now();
  const double computed = start + compute;
  double end = computed;
  int slowest = kNone;
  bool issued = false;
  for (int port = 0; port < pipeline_->port_count(); ++port) {
    if (streamed_[port] == 0) continue;
    while (!issued && issue_before(start, true)) {
    }
    issued = true;
    port_free(port) = std::max(port_free(port), start) + streamed_[port];
    if (port_free(port) > end) std::tie(end, slowest) = std::pair(port_free(port), port);
  }
  if (slowest != kNone) stalls_[slowest] += end - computed;
  now() = end;
}

void Recurrence::step(const Schedule::Run& run, Schedule::Context& context) {
  for (int lane = pipeline_->lane_count() - 1; lane >= 0; --lane) {
    if (has(run.changes, lane)) release(lane);
  }
  if (run.restarts != 0) restart(run.restarts);
  meet(run.changes & barriers_ & ~(run.restarts & outputs_));
  for (const int lane : Ids(run.changes)) {
    if (has(outputs_, lane)) await_buffer(lane);
    await_tile(lane);
  }
  if (run.cut == kNone) {
    ramp_up_ = now();
    std::ranges::fill(stalls_, 0);
  }
  schedule_->stream(run, context, streamed_.data());
  work(run.compute);
}

Ticks Recurrence::finish() {
  const double work_end = now();
  for (int lane = pipeline_->lane_count() - 1; lane >= 0; --lane) {
    if (has(outputs_, lane)) release(lane);
  }
  // What the last swap waits for is part of the drain.
  streamed_ = stalls_;
  meet(outputs_ & barriers_);
  while (issue_before(kNever)) {
  }
  double end = work_end + pipeline_->result_latency;
  for (const int lane : Ids(outputs_)) end = std::max(end, last_write_back(lane));
  return {ramp_up_, work_end, end, streamed_};
}

void Recurrence::settle() {
  while (issue_before(now())) {
  }
  const double present = now();
  for (double& time : times_) time = std::max(time, present);
}

void Recurrence::skip(int run, Count iterations) {
  for (int lane = 0; lane < pipeline_->lane_count(); ++lane) {
    const Count tiles = schedule_->tiles(run, lane);
    if (tiles == 0) continue;
    lanes_[lane].current += tiles * iterations;
    look_ahead(lane);
  }
  stale_ = ids_below(pipeline_->lane_count());
}

double Recurrence::next_request(IdSet lanes) {
  if (stale_ != 0) refresh();
  double earliest = kNever;
  for (const int lane : Ids(lanes & ids_below(pipeline_->lane_count()))) {
    earliest = std::min({earliest, lanes_[lane].fill_request, lanes_[lane].write_back_request});
  }
  return earliest;
}

void Recurrence::list_times(IdSet lanes, std::vector<int>& positions) const {
  IdSet ports = schedule_->streaming_ports();
  IdSet sources = 0;
  for (const int id : Ids(lanes)) {
    const Lane& lane = pipeline_->lanes[id];
    ports |= lane.fill_ports | lane.write_back_ports;
    if (lane.outer != kNone) sources |= only(lane.outer);
  }
  positions.push_back(0);
  for (const int port : Ids(ports)) positions.push_back(1 + port);
  for (const int id : Ids(lanes | sources)) {
    const int end = 2 * buffers(id) + (has(outputs_ & lanes, id) ? 1 : 0);
    for (int each = has(lanes, id) ? 0 : buffers(id); each < end; ++each) {
      positions.push_back(lanes_[id].times + each);
    }
  }
}

}  // namespace einloom::model

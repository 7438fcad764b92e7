#pragma once

#include <span>
#include <vector>

#include "ir/timing.hpp"
#include "model/tile_finder.hpp"

namespace einloom::model {

/// A pipeline's state between two steps, and the max-plus recurrence that takes it to the next.
///
/// The state is relative to each lane's current tile, so in a steady run it repeats but for a shift
/// in time.
class Recurrence {
 public:
  void start(const Pipeline& pipeline, const Schedule& schedule);
  void step(const Schedule::Run& run, Schedule::Context& context);
  Ticks finish();

  /// Makes equivalent states equal, by forgetting how long ago past events were.
  void settle();
  /// The first is the end of the last work. The others are when ports and buffers are ready.
  std::span<double> times() { return times_; }
  /// How far each lane's requests have come.
  std::span<int> phases() { return phases_; }
  std::span<double> stalls() { return stalls_; }
  /// Moves on by so many iterations of a run, whose effect on the times the caller has applied.
  void skip(int run, Count iterations);

  Count current_tile(int lane) const { return lanes_[lane].current; }
  TileFinder::Found find(int lane, Count tile) { return ahead_[lane].find(tile); }
  /// When the next request of these lanes comes; infinite if none can.
  double next_request(IdSet lanes);
  /// Appends the positions of the times that the steps of these lanes can read or change.
  void list_times(IdSet lanes, std::vector<int>& positions) const;
  /// The lanes whose transfers have moved on since the caller cleared this.
  IdSet& active_lanes() { return active_; }

 private:
  /// Slot j is for the tile j places after the current one.
  struct LaneState {
    Count current = -1;
    Count total = 0;
    int buffers = 1;
    int times = 0;   ///< For each slot when its buffer is free, then when its tile arrives.
    int phases = 0;  ///< Slots requested; slots written back; then each one's awaited write-backs.
    bool held = false;  ///< The last slot waits for a swap.
    TileFinder::Found next;
    double fill_request = 0;
    double write_back_request = 0;
  };

  struct Request {
    double time = 0;
    int lane = kNone;
    bool fills = false;  ///< Or else it writes back.
  };

  int buffers(int lane) const { return lanes_[lane].buffers; }
  int requested(int lane) const { return phases_[lanes_[lane].phases]; }
  int written(int lane) const { return phases_[lanes_[lane].phases + 1]; }
  int unwritten(int lane) const { return buffers(lane) - written(lane); }
  double* free_times(int lane) { return &times_[lanes_[lane].times]; }
  double free_time(int lane, Count slot) const { return times_[lanes_[lane].times + slot]; }
  double arrival(int lane, Count slot) const { return free_time(lane, buffers(lane) + slot); }
  double& last_write_back(int lane) { return times_[lanes_[lane].times + 2 * buffers(lane)]; }
  double& now() { return times_[0]; }
  double& port_free(int port) { return times_[1 + port]; }

  double fill_request(int lane) const;
  double write_back_request(int lane) const;
  void touch(int lane);
  void refresh();
  void issue();
  bool issue_before(double limit, bool inclusive = false);
  double transfer(int lane, const double* load, double request);
  void fill(int lane, double request);
  void write_back(int lane, double request);
  void look_ahead(int lane);

  void release(int lane);
  void restart(IdSet lanes);
  void meet(IdSet lanes);
  void await_buffer(int lane);
  void await_tile(int lane);
  void wait(int lane, IdSet ports, double until);
  void work(double compute);

  const Pipeline* pipeline_ = nullptr;
  const Schedule* schedule_ = nullptr;
  IdSet outputs_ = 0;
  IdSet barriers_ = 0;
  IdSet active_ = 0;
  IdSet stale_ = 0;  ///< The lanes whose requests must be worked out again.
  Request first_;    ///< The next to be served, unless some lane is stale.
  std::vector<LaneState> lanes_;
  std::vector<TileFinder> ahead_;
  std::vector<TileFinder> behind_;
  std::vector<double> times_;
  std::vector<int> phases_;
  std::vector<double> stalls_;
  std::vector<double> streamed_;
  double ramp_up_ = 0;
};

}  // namespace einloom::model

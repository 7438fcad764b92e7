#pragma once

#include <string>
#include <vector>

#include "ir/pipeline.hpp"
#include "ir/timeline.hpp"

namespace einloom::sim {

/// Writes a pipeline's events into a timeline, if there is one. Times are in ticks.
///
/// The tracks are the ports, then each lane's buffers, then the compute unit.
class Tracer {
 public:
  using Kind = Timeline::Span::Kind;

  Tracer(const Design& design, const Pipeline& pipeline, Timeline* timeline);

  /// `number` is a lane's tile or, with no lane, the step whose bytes stream.
  void on_port(int port, Kind kind, int lane, Count number, double begin, double end);
  /// From a transfer's request to its arrival.
  void in_flight(Kind kind, int lane, Count tile, double begin, double end);
  void work(Count step, double begin, double end);
  void wait_for_port(int port, double begin, double end);
  void wait_for_lane(int lane, double begin, double end);

 private:
  std::string tile_name(int lane, Count tile) const;
  void add(int track, Kind kind, std::string label, double begin, double end);
  void add_wait(const std::string& cause, double begin, double end);

  const Pipeline& pipeline_;
  Timeline* timeline_;
  std::vector<std::string> lane_names_;
  std::vector<int> first_tracks_;  ///< For each lane, and then the compute unit.
  std::size_t last_wait_ = 0;
};

}  // namespace einloom::sim

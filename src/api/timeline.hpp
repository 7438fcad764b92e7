#pragma once

#include "api/evaluate.hpp"
#include "ir/timeline.hpp"

namespace einloom {

/// In a terminal, each step should be several characters wide.
inline constexpr Count kChartedSteps = 8;
inline constexpr Count kTracedSteps = 20'000;
inline constexpr Count kMaxTimelineSteps = 1'000'000;

/// The events of a design's first steps of work. Where everything streams, there is just one step.
Timeline timeline(const Design& design, Count max_steps, const Poll& poll = {});

/// Throws Error if the timelines of a network's Einsums could have over kMaxTimelineSteps together.
void check_timeline_steps(const Network& network, Count max_steps);

/// For each Einsum of the layers that have no error in the network's `result`.
std::vector<LayerTimeline> timelines(const Network& network, const Result& result, Count max_steps,
                                     const Poll& poll = {});

/// Writes those timelines for Perfetto, and notes in `result` if one is cut short. Without
/// `max_steps`, the Einsums share kTracedSteps.
void write_trace(const Network& network, Result& result, const std::string& path,
                 std::optional<Count> max_steps, const Poll& poll = {});

}  // namespace einloom

#include "sim/tracer.hpp"

namespace einloom::sim {

Tracer::Tracer(const Design& design, const Pipeline& pipeline, Timeline* timeline)
    : pipeline_(pipeline), timeline_(timeline) {
  if (timeline == nullptr) return;
  std::vector<std::string>& tracks = timeline->tracks;
  for (const Port& port : pipeline.ports) {
    const char* kind = !port.writes ? "reads" : !port.reads ? "writes" : "port";
    tracks.push_back(formatted("{} {}", design.level(port.level).name.text, kind));
  }
  for (const Lane& lane : pipeline.lanes) {
    const Keep& keep = design.keeps[lane.keep];
    const std::string& name = lane_names_.emplace_back(formatted(
        "{} in {}", design.einsum().tensors[keep.tensor].name, design.level(keep.level).name.text));
    first_tracks_.push_back(static_cast<int>(tracks.size()));
    for (int buffer = 0; buffer < lane.buffers; ++buffer) {
      tracks.push_back(lane.buffers == 1 ? name : formatted("{} #{}", name, buffer + 1));
    }
  }
  first_tracks_.push_back(static_cast<int>(tracks.size()));
  tracks.push_back(design.architecture->compute.name.text);
}

std::string Tracer::tile_name(int lane, Count tile) const {
  return formatted("{}, tile {}", lane_names_[lane], tile);
}

void Tracer::add(int track, Kind kind, std::string label, double begin, double end) {
  if (end <= begin) return;
  const double cycle = pipeline_.ticks_per_cycle;
  timeline_->spans.push_back({track, kind, std::move(label), begin / cycle, end / cycle});
}

void Tracer::on_port(int port, Kind kind, int lane, Count number, double begin, double end) {
  if (timeline_ == nullptr) return;
  add(port, kind, lane != kNone ? tile_name(lane, number) : formatted("step {}", number), begin,
      end);
}

void Tracer::in_flight(Kind kind, int lane, Count tile, double begin, double end) {
  if (timeline_ == nullptr) return;
  const auto buffer = static_cast<int>(tile % pipeline_.lanes[lane].buffers);
  add(first_tracks_[lane] + buffer, kind, tile_name(lane, tile), begin, end);
}

void Tracer::work(Count step, double begin, double end) {
  if (timeline_ != nullptr)
    add(first_tracks_.back(), Kind::kWork, formatted("step {}", step), begin, end);
}

void Tracer::wait_for_port(int port, double begin, double end) {
  if (timeline_ != nullptr) add_wait(timeline_->tracks[port], begin, end);
}

void Tracer::wait_for_lane(int lane, double begin, double end) {
  if (timeline_ != nullptr) add_wait(lane_names_[lane], begin, end);
}

void Tracer::add_wait(const std::string& cause, double begin, double end) {
  std::string label = "for " + cause;
  std::vector<Timeline::Span>& spans = timeline_->spans;
  const double cycle = pipeline_.ticks_per_cycle;
  if (last_wait_ < spans.size() && spans[last_wait_].end == begin / cycle &&
      spans[last_wait_].label == label) {
    spans[last_wait_].end = end / cycle;
    return;
  }
  last_wait_ = spans.size();
  add(first_tracks_.back(), Kind::kWait, std::move(label), begin, end);
}

}  // namespace einloom::sim

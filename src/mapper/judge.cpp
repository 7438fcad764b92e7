#include "mapper/judge.hpp"

#include "ir/constraints.hpp"
#include "mapper/timings.hpp"

namespace einloom::mapper {

std::optional<Point> Judge::operator()(const Draft& draft, const Archive* rivals) {
  const auto point_of = [&](const Score& score) {
    return score.error ? std::nullopt
                       : std::optional(Point{score.energy / problem_.runs,
                                             static_cast<double>(score.cycles) / problem_.runs});
  };
  problem_.write(draft, mapping_);
  const std::optional<Point> streamed = point_of(stream());
  if (!streamed || !fits_branch() || !departures(scorer_.design()).empty()) return std::nullopt;
  if (problem_.timed && rivals != nullptr && !rivals->wants(*streamed)) return std::nullopt;
  const auto& accepts = problem_.options.accepts;
  if (accepts && !accepts(scorer_.design())) return std::nullopt;
  Timings* timings = problem_.timed ? problem_.options.timings.get() : nullptr;
  if (timings == nullptr) return point_of(scorer_.time());
  const Count cycles = timings->cycles(scorer_.design(), [&] { return scorer_.time().cycles; });
  if (cycles == 0) return std::nullopt;
  return Point{streamed->energy, real(cycles) / problem_.runs};
}

Score Judge::stream() {
  if (!problem_.setting) return scorer_.stream(problem_.workload, problem_.architecture, mapping_);
  return scorer_.stream([&](Design& design) {
    resolve_path(problem_.workload, problem_.architecture, mapping_, design);
    take_widths(*problem_.setting, design);
  });
}

Room Judge::room_taken() const {
  const Design& design = scorer_.design();
  Room taken = {};
  for (int id = 0; id < design.first_compute_keep(); ++id) {
    const Keep& keep = design.keeps[id];
    if (keep.nesting == std::ssize(design.sequences))
      taken[keep.level] += static_cast<double>(space(keep, cost().tensors[id].counts.tile));
  }
  return taken;
}

/// The model sees only this Einsum's own keeps, and not all that stand above it.
bool Judge::fits_branch() const {
  if (!problem_.setting || problem_.architecture.gpu) return true;
  const Room taken = room_taken();
  for (int id = 0; id < problem_.level_count(); ++id) {
    if (taken[id] > problem_.rules[id].room) return false;
  }
  return true;
}

}  // namespace einloom::mapper

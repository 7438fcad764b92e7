#pragma once

#include <functional>
#include <vector>

#include "ir/cascade.hpp"
#include "ir/counts.hpp"
#include "ir/design.hpp"
#include "model/pin_classes.hpp"
#include "model/ports.hpp"
#include "model/schedule.hpp"
#include "model/timer.hpp"
#include "model/traffic.hpp"

namespace einloom {

/// Alike steps of the loops above some depth, with the figures of one of them.
struct StepProfile {
  Count steps = 0;
  Count compute_cycles = 0;
  /// For each keep in a memory, its shared entries during the step; 0 for those above the depth.
  std::vector<Count> shared_entries;
};

/// Counts a design in closed form. It holds only scratch space, so that after the first few calls
/// it allocates nothing. Use one for each thread.
class Model {
 public:
  /// The storage of `counts` is reused. Throws Error if a count overflows.
  void count(const Design& design, Counts& counts);

  /// Times a design's stages, or a GPU's kernel, in a cost that `price` has filled. Where
  /// everything streams it changes nothing. Throws Error for a block that no SM has room for.
  void time(const Design& design, const Counts& counts, Cost& cost);

  /// Counts, prices and times.
  void cost(const Design& design, Counts& counts, Cost& cost);
  /// The same for each Einsum of a cascade. `poll` is called before each, and may throw.
  std::vector<Cost> costs(const Cascade& cascade, const std::function<void()>& poll = {});

  /// The steps and tiles of a design on `pipeline()`. Both last until the next call.
  model::ScheduleScript script(const Design& design);
  const Pipeline& pipeline() const { return pipeline_; }

  /// The steps of the loops above `depth`, in classes.
  std::vector<StepProfile> profile(const Design& design, int depth);

 private:
  void prepare(const Design& design);
  void build_schedule(const Design& design);
  void count_keeps(Counts& counts);
  void profile_from(int cut, int depth, Count steps, std::vector<StepProfile>& profiles);
  void add_profile(int depth, int advancing, Count steps, std::vector<StepProfile>& profiles);

  const Design* design_ = nullptr;
  model::Traffic traffic_;
  model::PinClasses classes_;
  std::vector<model::Transfer> transfers_;
  Pipeline pipeline_;
  model::Schedule schedule_;
  model::Timer timer_;
  Timing timing_;
};

}  // namespace einloom

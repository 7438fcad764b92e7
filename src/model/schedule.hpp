#pragma once

#include <span>
#include <vector>

#include "ir/pipeline.hpp"
#include "model/step_loads.hpp"

namespace einloom::model {

/// A design's steps as a tree of runs of alike iterations. Its size depends on the loops and on
/// which of them are ragged, but not on their trip counts.
class Schedule {
 public:
  struct Runs {
    int begin = 0;
    int end = 0;
  };

  /// `count` times a step and then the runs of the inner loops. A loop's first iteration has no
  /// step of its own, since that belongs to the loop which advanced.
  struct Run {
    Count count = 1;
    Count first_trip = 0;
    Runs inner = {};
    int loads = kNone;      ///< Its step's.
    int cut = kNone;        ///< The loop that advances at that step.
    IdSet changes = 0;      ///< The lanes that get a new tile there.
    IdSet first_fills = 0;  ///< Those whose tile comes in even if no loop revisits the outputs.
    IdSet restarts = 0;     ///< Those whose branch starts again there.
    bool revisits = false;  ///< The loop sums the output, and is past its first trip.
    int height = 0;         ///< The loops below it.
    double compute = 0;
  };

  /// What a step takes from those above it.
  struct Context {
    bool revisiting = false;
    /// For each keep that streams above a lane, its load for each tick of compute.
    std::vector<const double*> flows;
  };

  void build(const Design& design, const Pipeline& pipeline, PinClasses& classes, StepLoads& loads);

  const Run& run(int id) const { return runs_[id]; }
  int root() const { return static_cast<int>(runs_.size()) - 1; }
  /// In one iteration of a run.
  Count tiles(int run, int lane) const { return counts_[run * stride_ + lane]; }
  Count steps(int run) const { return tiles(run, stride_ - 1); }
  int flow_count() const { return static_cast<int>(flowing_.size()); }
  /// Whether a run's step is also a step of a keep that streams above a lane.
  bool restarts_flow(const Run& run, int flow) const {
    return run.loads != kNone && design_->keeps[flowing_[flow]].depth > run.cut;
  }
  IdSet streaming_ports() const { return streaming_ports_; }

  /// Takes the context to a run's step, and writes the load of what streams during it.
  void stream(const Run& run, Context& context, double* streamed) const;

  /// Takes it past a run's step.
  void enter(const Run& run, Context& context) const;

  /// The loads of the tile that a lane gets at a run's step.
  void describe_tile(const Run& run, int lane, bool revisiting, Tile& tile) const {
    const double* fill =
        load(run, lane, revisiting ? StepLoads::kRevisitedFill : StepLoads::kFirstFill);
    tile.fill = revisiting || has(run.first_fills, lane) ? fill : nullptr;
    tile.write_back = load(run, lane, StepLoads::kWriteBack);
    tile.restarts = has(run.restarts, lane);
  }
  bool refills_wait() const { return design_->cut_indices.empty(); }

 private:
  class Builder;

  /// A step has loads for each lane, then for each flowing keep, then for all that streams below.
  int load_offset(const Run& run, int owner) const {
    return run.loads + StepLoads::kLoads * owner * ports_;
  }
  const double* load(const Run& run, int owner, StepLoads::Load which) const {
    return loads_.data() + load_offset(run, owner) + std::ptrdiff_t{which} * ports_;
  }
  const double* streamed_load(const Run& run, int owner, const Context& context) const {
    return load(run, owner, context.revisiting ? StepLoads::kRevisitedFill : StepLoads::kFirstFill);
  }

  const Design* design_ = nullptr;
  const Pipeline* pipeline_ = nullptr;
  int ports_ = 0;
  int stride_ = 1;
  IdSet streaming_ports_ = 0;
  std::vector<int> flowing_;  ///< The keeps that stream above the innermost lane.
  std::vector<Run> runs_;
  std::vector<Run> open_;  ///< Of the loops being built.
  std::vector<Count> counts_;
  std::vector<double> loads_;
};

}  // namespace einloom::model

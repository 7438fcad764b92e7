#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "ir/design.hpp"
#include "model/factors.hpp"
#include "model/selection.hpp"

namespace einloom::model {

/// One instance's ranges of a window's dimensions, in the order of the factor's summands. For a cut
/// index the slots are named.
struct Cell {
  enum Slot { kOutput, kFilter, kIndex, kHeldOutput, kHeldFilter };

  std::array<Range, kMaxWindowDimensions> ranges = {};
  bool has_work = false;
  bool index_is_cut = false;
  /// Whether it has inputs that stay in place: those of its tile of the index that the held ranges
  /// reach. A `for` over the outputs or the filter leaves those ranges alone.
  bool holds = false;
};

/// Instances that are translations of each other, by the cells of the first of them.
struct Block {
  Cell now;
  Cell before;       ///< At the previous step.
  int runs = kNone;  ///< Which instances, for WindowWalk::instances.
};

/// Sorts the steps and instances along a window's dimensions into classes, one cut at a time.
class WindowWalk {
 public:
  /// Takes the number of steps that are translations of each other, and the first one's blocks.
  using Visit = std::function<void(Count steps, std::span<const Block>)>;

  /// Visits the classes of the selected steps. Every instance is in them, whatever the pins say.
  void walk(const Design& design, const Factor& factor, const Selection& selection,
            const Visit& visit);

  /// Writes the block's indices along each of the window's parallel cuts, outermost first.
  void instances(const Block& block, std::span<Range> indices) const;

 private:
  struct Run {
    Range indices;
    int outer = kNone;
  };

  struct StepClass {
    Count steps = 0;
    std::size_t first_block = 0;
    std::size_t block_count = 0;
  };

  /// A cut, and the classes just below it that are waiting to go further.
  struct Stage {
    int cut = kNone;
    int slot = 0;  ///< The range of a Cell that it cuts.
    Count tile = 1;
    std::size_t first_run = 0;
    std::vector<StepClass> classes;
    std::vector<Block> blocks;
    std::vector<Count> edges;
  };

  using Blocks = std::span<const Block>;

  void flush(Stage& stage);
  void cross_parallel(Stage& stage, Count steps, Blocks blocks);
  void cross_loop(Stage& stage, Count steps, Blocks blocks);
  void start_over(Stage& stage, Count steps, Blocks blocks);
  void emit_step(Stage& stage, Count steps, Blocks blocks, Count now, Count before);
  void close_class(Stage& stage, Count steps, std::size_t first_block);
  bool alike(const Stage& stage, const StepClass& a, const StepClass& b) const;

  Range range_to_cut(const Stage& stage, const Cell& cell) const;
  void descend(const Stage& stage, Cell& cell, Count index);
  Count tile_count(const Stage& stage, Blocks blocks, Cell Block::*when) const;
  Count seek_work(const Stage& stage, Blocks blocks, Cell Block::*when, Count from, Count stop);

  const Design* design_ = nullptr;
  const Factor* factor_ = nullptr;
  const Selection* selection_ = nullptr;
  const Visit* visit_ = nullptr;
  Count effort_ = 0;
  std::vector<Stage> stages_;  ///< The first has no cut.
  const Stage* last_stage_ = nullptr;
  std::vector<Run> runs_;
};

}  // namespace einloom::model

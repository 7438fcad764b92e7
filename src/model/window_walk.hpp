#pragma once

#include <array>
#include <span>
#include <vector>

#include "ir/design.hpp"
#include "model/factors.hpp"
#include "model/selection.hpp"

namespace einloom::model {

/// One instance's ranges of a window's dimensions, in the order of the factor's summands. For a cut
/// index those are kOutput and kFilter, and kIndex follows them.
struct Cell {
  static constexpr int kOutput = 0;
  static constexpr int kFilter = 1;
  static constexpr int kIndex = 2;

  std::array<Range, kMaxWindowDimensions> ranges = {};
  bool has_work = false;
  bool index_is_cut = false;
};

/// Instances that are translations of each other, by the cells of the first of them.
struct Block {
  Cell now;
  Cell before;       ///< At the previous step.
  int runs = kNone;  ///< Which instances, for WindowWalk::instances.
};

/// Steps that are translations of each other, by the blocks of the first of them.
struct StepClass {
  Count steps = 0;
  int first_block = 0;
  int block_count = 0;
};

/// Sorts the steps and instances along a window's dimensions into classes, one cut at a time.
class WindowWalk {
 public:
  /// The classes of the selected steps. Every instance is in them, whatever the pins say.
  std::span<const StepClass> walk(const Design& design, const Factor& factor,
                                  const Selection& selection);

  std::span<const Block> blocks(const StepClass& steps) const {
    return std::span(blocks_).subspan(steps.first_block, steps.block_count);
  }

  /// Writes the block's indices along each of the window's parallel cuts, outermost first.
  void instances(const Block& block, std::span<Range> indices) const;

 private:
  struct Run {
    Range indices;
    int outer = kNone;
  };

  void cross_parallel(const StepClass& steps);
  void cross_loop(const StepClass& steps);
  void start_over(const StepClass& steps);
  void emit_step(const StepClass& steps, Count now, Count before, Count how_many);
  void close_class(Count steps, std::size_t first_block);
  bool alike(const StepClass& a, const StepClass& b) const;

  Range range_to_cut(const Cell& cell) const;
  void descend(Cell& cell, Count index);
  Count tile_count(const StepClass& steps, Cell Block::*when) const;
  Count seek_work(const StepClass& steps, Cell Block::*when, Count from, Count stop);

  const Design* design_ = nullptr;
  const Factor* factor_ = nullptr;
  const Selection* selection_ = nullptr;
  int cut_ = 0;   ///< The cut being crossed.
  int slot_ = 0;  ///< The range of a Cell that it cuts.
  Count tile_ = 1;
  Count effort_ = 0;

  std::vector<StepClass> classes_;
  std::vector<StepClass> next_classes_;
  std::vector<Block> blocks_;
  std::vector<Block> next_blocks_;
  std::vector<Run> runs_;
  std::vector<Count> edges_;
};

}  // namespace einloom::model

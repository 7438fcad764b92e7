#pragma once

#include <vector>

#include "model/schedule.hpp"

namespace einloom::model {

/// Finds a lane's tiles by their numbers. It starts from the loops around the last one that it
/// found.
class TileFinder {
 public:
  struct Found {
    Tile tile;
    Count outer_tile = 0;  ///< The tile of the tensor's previous lane that it lies in.
  };

  /// Without `distances`, an output's is left at 0.
  void start(const Schedule& schedule, const Lane& lane, int id, bool distances = true);
  /// It fills `found` in place, since a copy of fresh fields would stall the processor.
  void find(Count number, Found& found) {
    if (!streak_.numbers.contains(number)) return search(number, found);
    const Count later = number - streak_.numbers.begin;
    const int id = streak_.run;
    describe(id, streak_.revisiting, streak_.step + later * schedule_->steps(id),
             streak_.outer_tile + later * schedule_->tiles(id, outer_), found);
  }
  Found find(Count number) {
    Found found;
    find(number, found);
    return found;
  }

 private:
  /// On the way to the last visit of the same outputs.
  struct Cursor {
    Schedule::Runs loop;
    Count tiles = 0;
  };

  /// At the start of a loop, whose tiles are those from `first` up to `end`.
  struct Frame {
    Schedule::Runs loop;
    Count first = 0;
    Count end = 0;
    Count outer_tile = -1;
    Count step = 0;
    bool revisiting = false;
    Cursor earlier = {};
  };

  /// The tiles of one run's further iterations, if each has just one, from the first of them.
  struct Streak {
    Range numbers;
    int run = 0;
    bool revisiting = false;
    Count step = 0;
    Count outer_tile = 0;
  };

  void describe(int run, bool revisiting, Count step, Count outer_tile, Found& found) const {
    schedule_->describe_tile(schedule_->run(run), lane_, revisiting, found.tile);
    found.tile.first_step = step;
    found.tile.distance = 0;
    found.outer_tile = outer_tile;
  }
  void search(Count number, Found& found);
  Cursor descend(Cursor cursor, Count trip) const;
  Cursor follow(Cursor earlier, Count trip) const;

  const Schedule* schedule_ = nullptr;
  int lane_ = 0;
  int outer_ = 0;
  bool output_ = false;
  bool distances_ = false;
  std::vector<Frame> frames_;
  std::size_t depth_ = 0;  ///< Of the last frame in use.
  Streak streak_;
};

/// A schedule as the events take it.
class ScheduleScript final : public Script {
 public:
  ScheduleScript(const Pipeline& pipeline, const Schedule& schedule);

  Count step_count() const override { return schedule_.steps(schedule_.root()); }
  Count tile_count(int lane) const override { return schedule_.tiles(schedule_.root(), lane); }
  Tile tile(int lane, Count number) const override { return finders_[lane].find(number).tile; }
  double work(Count step, double* streamed) const override;

 private:
  const Schedule& schedule_;
  mutable std::vector<TileFinder> finders_;
  mutable Schedule::Context context_;
};

}  // namespace einloom::model

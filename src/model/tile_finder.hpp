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
  Found find(Count number) {
    const Count later = number - streak_.numbers.begin;
    if (!streak_.numbers.contains(number)) return search(number);
    Found found = streak_.first;
    found.tile.first_step += later * streak_.steps;
    found.outer_tile += later * streak_.outer_tiles;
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

  /// The tiles of one run's further iterations, if each has just one, with what each moves on by.
  struct Streak {
    Range numbers;
    Found first;
    Count steps = 0;
    Count outer_tiles = 0;
  };

  Found search(Count number);
  void descend(Cursor& cursor, Count trip) const;
  void follow(Cursor& earlier, Count trip) const;

  const Schedule* schedule_ = nullptr;
  int lane_ = 0;
  int outer_ = 0;
  bool output_ = false;
  bool distances_ = false;
  std::vector<Frame> frames_;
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

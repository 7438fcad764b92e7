#pragma once

#include <limits>
#include <span>
#include <vector>

#include "mapper/draft.hpp"

namespace einloom::mapper {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Point {
  double energy = 0;
  double cycles = 0;

  double product() const { return energy * cycles; }
};

/// The energy that each further cycle saves.
inline double rate_between(Point fast, Point slow) {
  return (fast.energy - slow.energy) / (slow.cycles - fast.cycles);
}

/// What a search is after.
struct Aim {
  enum class Kind {
    kEdp,
    kEnergy,  ///< Ties go to fewer cycles.
    kCycles,  ///< Ties go to less energy.
    kHull,    ///< The least `energy + rate * cycles`, for each rate in a range.
    kFront,
  };
  Kind kind = Kind::kEdp;
  double least_rate = 0;
  double most_rate = 0;
};

/// A nest and what the model says of it.
struct Found {
  Point point;
  Draft draft;
};

/// What a search has shown. For its aim, each nest costs at least one of the `found` or of the
/// `open`, and also at least one of the `found` over the `margin`.
struct Proof {
  std::vector<Point> found = {};
  std::vector<Point> open = {};
  double margin = 1;
};

/// The factor on both energy and cycles that makes an aim's figure `1 + slack` times as large.
double margin_for(const Aim& aim, double slack);

/// The positions of the corners of a front's lower convex hull. A front is in order of cycles.
std::vector<int> hull_of(std::span<const Point> front);

/// The nests found so far that no other beats in both energy and cycles.
class Archive {
 public:
  /// From now on, only gains of more than the fraction `slack` are wanted.
  void aim_at(const Aim& aim, double slack);
  double slack() const { return slack_; }

  /// Whether something that costs at least this could be a gain.
  bool wants(Point bound) const;
  void add(Point point, const Draft& draft);

  /// In order of cycles.
  const std::vector<Found>& front() const { return front_; }
  std::vector<Point> points() const;
  /// The positions in the front of the best nests for the aim.
  const std::vector<int>& best() const { return best_; }
  /// A figure to try bounds in order of.
  double promise(Point bound) const;

 private:
  struct Line {
    double rate = 0;
    double value = 0;
  };

  void update();
  void update_hull();
  bool dominated(Point point) const;

  Aim aim_;
  double slack_ = 0;
  double margin_ = 1;
  std::vector<Found> front_;
  std::vector<int> best_;
  Point leader_{kInfinity, kInfinity};
  std::vector<Line> lines_;
};

}  // namespace einloom::mapper

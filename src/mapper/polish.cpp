#include "mapper/polish.hpp"

namespace einloom::mapper {
namespace {

/// A walk starts over from the best nest after so many steps. At first it takes a step that is up
/// to this much worse, and in the end none.
constexpr int kStepsInAWalk = 1000;
constexpr double kFirstTolerance = 0.3;

}  // namespace

std::optional<Point> Polisher::score(Draft& draft, const Draft& unchanged, const Archive* rivals) {
  if (!tidy(problem_, draft) || draft == unchanged) return std::nullopt;
  const std::optional<Point> point = judge_(draft, rivals);
  if (point) archive_.add(*point, draft);
  return point;
}

void Polisher::climb() {
  Draft draft;
  for (std::size_t next = 0; next < archive_.best().size() && !stop_; ++next) {
    const Draft start = archive_.front()[archive_.best()[next]].draft;
    if (std::ranges::find(climbed_, start) != climbed_.end()) continue;
    climbed_.push_back(start);
    list_changes(problem_, start, changes_);
    for (const Change& change : changes_) {
      make_change(change, draft = start);
      score(draft, start, &archive_);
    }
    next = -1;
  }
}

void Polisher::wander(int steps) {
  Found current;
  Draft draft;
  std::vector<Change> second;
  const int length = std::min(steps, kStepsInAWalk);
  for (int step = 0; step < steps && !archive_.best().empty() && !stop_; ++step) {
    const int age = step % length;
    if (age == 0) {
      current = archive_.front()[archive_.best()[random_below(archive_.best().size())]];
      list_changes(problem_, current.draft, changes_);
    }
    if (changes_.empty()) return;
    make_change(changes_[random_below(changes_.size())], draft = current.draft);
    if (random_below(2) == 0) {
      list_changes(problem_, draft, second);
      if (!second.empty()) make_change(second[random_below(second.size())], draft);
    }
    const std::optional<Point> point = score(draft, current.draft);
    const double tolerance = kFirstTolerance * (length - age) / length;
    if (!point || archive_.promise(*point) > archive_.promise(current.point) * (1 + tolerance)) {
      continue;
    }
    current = {*point, draft};
    list_changes(problem_, current.draft, changes_);
  }
}

}  // namespace einloom::mapper

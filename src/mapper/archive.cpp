#include "mapper/archive.hpp"

#include <algorithm>
#include <cmath>

namespace einloom::mapper {
namespace {

/// Energies that differ by less are equal: they are the same sum, taken in another order.
constexpr double kRounding = 1e-11;

}  // namespace

std::vector<int> hull_of(std::span<const Point> front) {
  std::vector<int> hull;
  for (int id = 0; id < std::ssize(front); ++id) {
    while (hull.size() > 1 && rate_between(front[hull[hull.size() - 2]], front[hull.back()]) <=
                                  rate_between(front[hull.back()], front[id])) {
      hull.pop_back();
    }
    hull.push_back(id);
  }
  return hull;
}

double margin_for(const Aim& aim, double slack) {
  const bool product = aim.kind == Aim::Kind::kHull || aim.kind == Aim::Kind::kFront;
  return product ? std::sqrt(1 + slack) : 1 + slack;
}

void Archive::aim_at(const Aim& aim, double slack) {
  aim_ = aim;
  slack_ = slack;
  margin_ = margin_for(aim, slack);
  update();
}

bool Archive::wants(Point bound) const {
  if (front_.empty()) return bound.energy < kInfinity;
  const double energy = bound.energy * margin_ * (1 + kRounding);
  const double cycles = bound.cycles * margin_;
  switch (aim_.kind) {
    case Aim::Kind::kEdp:
      if (leader_.energy > 0) return energy * bound.cycles < leader_.energy * leader_.cycles;
      [[fallthrough]];
    case Aim::Kind::kEnergy:
      return energy < leader_.energy ||
             (bound.energy * margin_ <= leader_.energy * (1 + kRounding) &&
              cycles < leader_.cycles);
    case Aim::Kind::kCycles:
      return cycles < leader_.cycles || (cycles <= leader_.cycles && energy < leader_.energy);
    case Aim::Kind::kHull:
      return std::ranges::any_of(lines_, [&](const Line& line) {
        return energy + line.rate * cycles * (1 + kRounding) < line.value;
      });
    case Aim::Kind::kFront:
      break;
  }
  return bound.energy < kInfinity && !dominated({bound.energy * margin_, cycles});
}

bool Archive::dominated(Point point) const {
  const auto slower = std::ranges::upper_bound(front_, point.cycles, {},
                                               [](const Found& each) { return each.point.cycles; });
  return slower != front_.begin() && slower[-1].point.energy <= point.energy * (1 + kRounding);
}

void Archive::add(Point point, const Draft& draft) {
  if (dominated(point)) return;
  std::erase_if(front_, [&](const Found& each) {
    return each.point.cycles >= point.cycles && each.point.energy * (1 + kRounding) >= point.energy;
  });
  const auto slower = std::ranges::find_if(
      front_, [&](const Found& each) { return each.point.cycles > point.cycles; });
  front_.insert(slower, {point, draft});
  update();
}

std::vector<Point> Archive::points() const {
  std::vector<Point> points;
  points.reserve(front_.size());
  for (const Found& each : front_) points.push_back(each.point);
  return points;
}

double Archive::promise(Point bound) const {
  switch (aim_.kind) {
    case Aim::Kind::kEnergy:
      return bound.energy + bound.cycles * kRounding;
    case Aim::Kind::kCycles:
      return bound.cycles + std::log1p(bound.energy) * 1e-3;
    case Aim::Kind::kHull:
      return bound.energy + std::sqrt(aim_.least_rate * aim_.most_rate) * bound.cycles;
    default:
      return (bound.energy + kRounding) * bound.cycles;
  }
}

void Archive::update() {
  best_.clear();
  if (front_.empty()) return;
  if (aim_.kind == Aim::Kind::kHull) return update_hull();
  const int count = static_cast<int>(front_.size());
  if (aim_.kind == Aim::Kind::kFront) {
    for (int id = 0; id < count; ++id) best_.push_back(id);
    return;
  }
  const auto product = [](const Found& each) { return each.point.energy * each.point.cycles; };
  const auto least = std::ranges::min_element(front_, {}, product) - front_.begin();
  best_.push_back(aim_.kind == Aim::Kind::kCycles   ? 0
                  : aim_.kind == Aim::Kind::kEnergy ? count - 1
                                                    : static_cast<int>(least));
  leader_ = front_[best_.front()].point;
}

/// The best value is piecewise linear in the rate, so its corners and the range's ends decide.
void Archive::update_hull() {
  const std::vector<Point> front = points();
  const std::vector<int> hull = hull_of(front);
  lines_.clear();
  for (std::size_t i = 0; i < hull.size(); ++i) {
    const Point corner = front[hull[i]];
    const double from = i + 1 < hull.size() ? rate_between(corner, front[hull[i + 1]]) : 0;
    const double to = i > 0 ? rate_between(front[hull[i - 1]], corner) : kInfinity;
    if (to < aim_.least_rate || from > aim_.most_rate) continue;
    const auto add_line = [&](double rate) {
      lines_.push_back({rate, corner.energy + rate * corner.cycles});
    };
    if (best_.empty()) add_line(aim_.most_rate);
    add_line(std::max(from, aim_.least_rate));
    best_.push_back(hull[i]);
  }
}

}  // namespace einloom::mapper

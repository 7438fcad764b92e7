#pragma once

#include <functional>
#include <vector>

#include "formats/file.hpp"
#include "sweep/row.hpp"

namespace einloom::sweep {

/// A sweep's rows, in order. They are kept in a temporary file, and only the front in memory.
class Rows {
 public:
  void add(const Row& row);

  Count size() const { return size_; }
  Count feasible() const { return feasible_; }
  /// A row is on the front if it is feasible, and no other such row beats it in energy, cycles or
  /// area without losing in another.
  void for_each(const std::function<void(const Row&, bool on_front)>& visit) const;

 private:
  struct Corner {
    double energy = 0;
    Count cycles = 0;
    double area = 0;

    explicit Corner(const Figures& figures);
    bool covers(const Corner& other) const {
      return energy <= other.energy && cycles <= other.cycles && area <= other.area;
    }
    auto operator<=>(const Corner&) const = default;
  };

  void add_to_front(const Corner& corner);

  File file_ = temporary_file();
  Count size_ = 0;
  Count feasible_ = 0;
  std::vector<Corner> front_;
};

}  // namespace einloom::sweep

#include "sweep/rows.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "ir/error.hpp"

namespace einloom::sweep {
namespace {

/// The error's text follows it.
struct Record {
  Figures figures;
  std::size_t error_size = 0;
};
static_assert(std::is_trivially_copyable_v<Record>);

void require(bool succeeded) {
  if (succeeded) return;
  throw Error({}, "cannot keep the sweep's rows in a temporary file: {}; TMPDIR sets its folder",
              std::strerror(errno));
}

}  // namespace

Rows::Corner::Corner(const Figures& figures)
    : energy(figures.performance->energy),
      cycles(figures.performance->cycles),
      area(figures.area.value_or(0)) {}

void Rows::add(const Row& row) {
  const Record record{row.figures, row.error.size()};
  require(std::fwrite(&record, sizeof record, 1, file_.get()) == 1 &&
          std::fwrite(row.error.data(), 1, record.error_size, file_.get()) == record.error_size);
  ++size_;
  if (!row.feasible()) return;
  ++feasible_;
  add_to_front(Corner(row.figures));
}

/// Neighbours tend to be beaten by the same corner, so the last to beat one is tried first.
void Rows::add_to_front(const Corner& corner) {
  const auto better = std::find_if(front_.rbegin(), front_.rend(),
                                   [&](const Corner& each) { return each.covers(corner); });
  if (better != front_.rend()) return std::swap(*better, front_.back());
  std::erase_if(front_, [&](const Corner& each) { return corner.covers(each); });
  front_.push_back(corner);
}

void Rows::for_each(const std::function<void(const Row&, bool)>& visit) const {
  std::vector<Corner> front = front_;
  std::sort(front.begin(), front.end());
  require(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  Row row;
  for (Count id = 0; id < size_; ++id) {
    Record record;
    require(std::fread(&record, sizeof record, 1, file_.get()) == 1);
    row.figures = record.figures;
    row.error.resize(record.error_size);
    require(std::fread(row.error.data(), 1, record.error_size, file_.get()) == record.error_size);
    visit(row,
          row.feasible() && std::binary_search(front.begin(), front.end(), Corner(row.figures)));
  }
  require(std::fseek(file_.get(), 0, SEEK_END) == 0);
}

}  // namespace einloom::sweep

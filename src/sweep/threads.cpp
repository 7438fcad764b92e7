#include "sweep/threads.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>

#include "formats/file.hpp"
#include "sweep/evaluator.hpp"

namespace einloom::sweep {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kWatchPeriod(50);
/// Each thread may run so far ahead of the batch that is due, which keeps memory flat.
constexpr Count kRowsAhead = 4096;
constexpr Count kBatchesAhead = 64;

/// Hands out batches by number, and returns their rows in order.
class Conveyor {
 public:
  Conveyor(Count batches, Count window) : batches_(batches), window_(window) {}

  /// Nothing, once there is no more to do.
  std::optional<Count> next() {
    std::unique_lock lock(mutex_);
    taken_.wait(lock, [&] { return stopped_ || next_ == batches_ || next_ < due_ + window_; });
    return stopped_ || next_ == batches_ ? std::nullopt : std::optional(next_++);
  }

  void deliver(Count batch, std::vector<Row> rows) {
    const std::scoped_lock lock(mutex_);
    finished_.emplace(batch, std::move(rows));
    if (batch == due_) delivered_.notify_one();
  }

  /// The batch that is due, or no rows if it is not finished in time.
  std::vector<Row> take(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    if (!delivered_.wait_until(lock, deadline, [&] { return finished_.contains(due_); })) return {};
    taken_.notify_all();
    return std::move(finished_.extract(due_++).mapped());
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    taken_.notify_all();
  }
  bool stopped() const { return stopped_; }

 private:
  Count batches_;
  Count window_;
  Count next_ = 0;
  Count due_ = 0;
  std::atomic<bool> stopped_ = false;
  std::map<Count, std::vector<Row>> finished_;
  std::mutex mutex_;
  std::condition_variable taken_;
  std::condition_variable delivered_;
};

}  // namespace

void work_in_parallel(const Request& request, const Space& space, Range points, Count batch,
                      int threads, const std::function<void(std::span<const Row>)>& take,
                      const std::function<bool()>& go_on) {
  if (points.empty()) return;
  const Count batches = ceil_div(points.size(), batch);
  const int crew = static_cast<int>(std::min<Count>(threads, batches));
  Conveyor conveyor(batches, crew * std::clamp<Count>(kRowsAhead / batch, 2, kBatchesAhead));
  const auto work = [&] {
    Evaluator evaluator(request, space, threads / crew,
                        [&](const Progress&) { return !conveyor.stopped(); });
    while (const std::optional<Count> id = conveyor.next()) {
      const Count first = points.begin + *id * batch;
      const Count end = std::min(first + batch, points.end);
      std::vector<Row> rows;
      rows.reserve(end - first);
      for (Count point = first; point < end && !conveyor.stopped(); ++point) {
        rows.push_back(evaluator.row(point));
      }
      conveyor.deliver(*id, std::move(rows));
    }
  };
  std::vector<std::future<void>> workers;
  try {
    for (int id = 0; id < crew; ++id) {
      // A signal must reach this thread, which knows when the results file is whole.
      const HeldSignals held;
      workers.push_back(std::async(std::launch::async, work));
    }
    Clock::time_point next_look = Clock::now() + kWatchPeriod;
    for (Count left = batches; left > 0;) {
      if (const std::vector<Row> rows = conveyor.take(next_look); !rows.empty()) {
        take(rows);
        --left;
      }
      if (Clock::now() < next_look) continue;
      next_look = Clock::now() + kWatchPeriod;
      if (!go_on()) break;
      // A worker that has failed would never deliver.
      for (std::future<void>& worker : workers) {
        if (worker.valid() && worker.wait_for(Clock::duration()) == std::future_status::ready) {
          worker.get();
        }
      }
    }
  } catch (...) {
    conveyor.stop();
    throw;
  }
  conveyor.stop();
}

}  // namespace einloom::sweep

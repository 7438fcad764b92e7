#include "sweep/sweep.hpp"

#include <algorithm>
#include <thread>

#include "api/layers.hpp"
#include "api/map.hpp"
#include "api/notes.hpp"
#include "formats/results/columns.hpp"
#include "formats/text.hpp"
#include "sweep/chip.hpp"
#include "sweep/evaluator.hpp"
#include "sweep/threads.hpp"

namespace einloom::sweep {
namespace {

using Kind = Parameter::Kind;

/// Of fixed mappings: some milliseconds of work.
constexpr Count kLayersInABatch = 4096;
constexpr Count kMaxBatch = 1024;
constexpr Count kMaxSearchesInABatch = 16;
constexpr Count kFewestBatches = 64;

void check_given_once(const Request& request, const Parameter& parameter) {
  const LoadOptions& load = request.load;
  if ((parameter.kind == Kind::kArchitecture && load.architecture) ||
      (parameter.kind == Kind::kDataflow && load.dataflow) ||
      (parameter.kind == Kind::kPes && load.pes) ||
      (parameter.kind == Kind::kSetting && load.settings.contains(parameter.name))) {
    throw Error({}, "'{}' is both given and varied; leave out one of the two", parameter.name);
  }
}

void check_options(const Request& request) {
  if (request.inputs.empty()) throw Error({}, "there is no input");
  if (request.release != Request::this_release()) {
    throw Error({}, "the sweep is from einloom {}, and this is {}; install the same everywhere",
                request.release, Request::this_release());
  }
  if (!(request.search.time_limit > 0)) {
    throw Error({}, "the time limit must be more than 0 seconds");
  }
  if (request.fixed && request.search.fresh) {
    throw Error({}, "--fixed costs the design's mapping, and --fresh leaves it aside; choose one");
  }
}

void note_search(const Request& request, const Designs& designs, std::vector<std::string>& notes) {
  const MapOptions& search = request.search;
  if (designs.fixed()) {
    if (search.objective || search.by_level || search.exact_tiles || !search.fusion ||
        search.gap > 0 || search.time_limit != MapOptions().time_limit) {
      notes.emplace_back(
          "the given mappings are costed, so the options of a search are not used; --fresh maps "
          "each design");
    }
    return;
  }
  for (const Layer& layer : designs.network().layers) {
    if (search.fresh || !layer.mapping) continue;
    if (layer.workload.einsums.size() > 1) {
      throw Error(layer.mapping->source,
                  "a search cannot complete a cascade's nest; --fixed costs it as it is, and "
                  "--fresh searches without it");
    }
    if (!layer.mapping->gaps.empty()) continue;
    notes.push_back(located(layer.mapping->source,
                            "each search keeps this nest and adds only below it; --fixed costs it "
                            "as it is, and --fresh searches without it"));
    return;
  }
}

void note_unused_keys(Designs& designs, Count point, std::vector<std::string>& notes) try {
  designs.move_to(point);
  for (const Layer& layer : designs.network().layers) {
    if (layer.error || !layer.architecture) continue;
    if (designs.fixed()) {
      const Cascade cascade = resolved_cascade(layer);
      for (const Cascade::Part& part : cascade.parts) note_unused(part.design, notes);
    } else if (!layer.mapping) {
      note_unused(*layer.architecture, notes);
    }
  }
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): the point's row will tell.
}

void note_workloads(const Space& space, std::vector<std::string>& notes) {
  for (const Parameter& each : space.parameters()) {
    if ((each.kind != Kind::kSetting && each.kind != Kind::kSize) || each.values.size() == 1)
      continue;
    notes.push_back(
        formatted("'{}' changes the work, so the front favours the points that do less; to compare "
                  "machines, give it one value",
                  each.name));
  }
}

/// A name that is nothing else is taken for a workload's parameter, which may not be what was
/// meant.
void move_with_hint(Designs& designs, Count point, const Space& space) {
  try {
    designs.move_to(point);
  } catch (const Error& error) {
    for (const Parameter& each : space.parameters()) {
      const std::string unknown = formatted("unknown parameter '{}'", each.name);
      if (!std::string_view(error.what()).starts_with(unknown)) continue;
      throw Error({}, "{}; a dimension is varied as sizes.{}, and a level's key as LEVEL.KEY",
                  error.what(), each.name);
    }
    throw;
  }
}

/// Neighbours that share their timings stay on one thread, unless that would leave others idle.
Count mapped_batch(const Space& space) {
  const Count alike = space.run_within(Reach::kChip);
  const Count searches = std::min({space.run_within(Reach::kPrices) / alike, kMaxSearchesInABatch,
                                   space.size() / alike / kFewestBatches});
  return alike * std::max<Count>(searches, 1);
}

void write_line(RowWriter& writer, const Row& row, std::string& lines) {
  writer.write(row, std::nullopt, lines);
  lines += '\n';
}

}  // namespace

Sweep::Sweep(Request request, const OnnxReader& read_model)
    : header_{std::move(request), {}, {}}, space_(header_.request.axes) {
  check_options(header_.request);
  for (const Parameter& each : space_.parameters()) {
    check_given_once(header_.request, each);
    header_.strides.push_back(each.stride);
  }
  gather_files(header_.request, space_, read_model);
  check_inputs();
}

Sweep::Sweep(ResultsReader reader)
    : header_(reader.header()), space_(header_.request.axes, header_.strides) {
  reader.read_rows(space_.size(), rows_);
  reader.read_unended_row(space_.size(), rows_);
}

/// What is wrong with the first point, or with any file, is an error of the sweep and not a row.
void Sweep::check_inputs() {
  std::vector<Count> points{0};
  for (const Parameter& each : space_.parameters()) {
    if (each.kind != Kind::kArchitecture && each.kind != Kind::kDataflow) continue;
    for (Count index = 1; index < each.values.size(); ++index) {
      points.push_back(index * each.stride);
    }
  }
  Designs designs(request(), space_);
  std::vector<std::string>& notes = header_.notes;
  for (const Count point : points) {
    move_with_hint(designs, point, space_);
    notes.insert(notes.end(), designs.network().notes.begin(), designs.network().notes.end());
    note_search(request(), designs, notes);
    note_models(designs, space_, notes);
    const auto is_gpu = [](const auto& architecture) { return architecture->gpu.has_value(); };
    if ((request().max_area || request().max_power) &&
        std::ranges::any_of(designs.architectures(), is_gpu)) {
      throw Error({}, "a GPU's area and power are not modelled; leave out their limits");
    }
  }
  batch_ = designs.fixed() ? kLayersInABatch / std::ssize(designs.network().layers)
                           : mapped_batch(space_);
  batch_ = std::clamp<Count>(batch_, 1, kMaxBatch);

  // A key's first value, such as a latency of 0, may be one that calls for no note.
  for (const Parameter& each : space_.parameters()) {
    if (each.knob) points.push_back((each.values.size() - 1) * each.stride);
  }
  for (const Count point : points) note_unused_keys(designs, point, notes);
  note_workloads(space_, notes);
  drop_repeats(notes);
}

void Sweep::keep_in(const std::string& path) { file_.emplace(path, header_, space_.size(), rows_); }

void Sweep::run(int threads, const std::function<bool()>& go_on) {
  if (threads < 0 || threads > kMaxThreads) {
    throw Error({}, "the number of threads must be from 1 to {}", kMaxThreads);
  }
  if (threads == 0) threads = std::max<int>(std::thread::hardware_concurrency(), 1);
  RowWriter writer(space_, RowWriter::Form::kJson);
  std::string lines;
  const auto take = [&](std::span<const Row> rows) {
    lines.clear();
    for (const Row& row : rows) {
      rows_.add(row);
      if (file_) write_line(writer, row, lines);
    }
    if (file_) file_->append(lines);
  };
  work_in_parallel(request(), space_, {rows_.size(), space_.size()}, batch_, threads, take, go_on);
}

std::string Sweep::lines_of(Range points) const {
  Evaluator evaluator(request(), space_, 1, {});
  RowWriter writer(space_, RowWriter::Form::kJson);
  std::string lines;
  points = overlap(points, {0, space_.size()});
  for (Count point = points.begin; point < points.end; ++point) {
    write_line(writer, evaluator.row(point), lines);
  }
  return lines;
}

void Sweep::add_lines(std::string_view lines) {
  for (const std::string& line : split(lines, '\n')) {
    if (line.empty()) continue;
    const std::optional<Row> row = read_row(line);
    if (!row || row->figures.point != rows_.size()) {
      throw std::logic_error(formatted("a worker did not send point {}", rows_.size()));
    }
    rows_.add(*row);
  }
  if (file_) file_->append(lines);
}

std::vector<std::string> Sweep::notes() const {
  std::vector<std::string> notes = header_.notes;
  if (!complete()) {
    notes.push_back(formatted(
        "the sweep ended after {} of {} points; one that has a results file goes on from there "
        "when it is run again",
        grouped(rows_.size()), grouped(space_.size())));
  }
  return notes;
}

Network Sweep::design(Count point) const {
  if (!Range{0, space_.size()}.contains(point)) {
    throw Error({}, "there is no point {}; they go from 0 to {}", point, space_.size() - 1);
  }
  Designs designs(request(), space_);
  designs.move_to(point);
  Network network = designs.whole();
  if (request().search.objective) network.objective = request().search.objective;
  for (Layer& layer : network.layers) {
    if (request().search.fresh) layer.mapping = nullptr;
  }
  return network;
}

}  // namespace einloom::sweep

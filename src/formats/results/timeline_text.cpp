#include "formats/results/timeline_text.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "formats/json_text.hpp"
#include "formats/results/columns.hpp"
#include "formats/text.hpp"
#include "ir/formatted.hpp"

namespace einloom {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kColumns = 72;
/// By Timeline::Span::Kind.
constexpr std::array<std::string_view, 5> kKinds{"fill", "write-back", "stream", "work", "wait"};
constexpr std::string_view kMarks = "><~#.";

/// Each column shows what takes the most of it, unless the track is mostly idle there.
std::string row_of(const Timeline& timeline, int track, double column_cycles) {
  std::array<std::array<double, kMarks.size()>, kColumns> shares = {};
  for (const Timeline::Span& span : timeline.spans) {
    if (span.track != track) continue;
    const double begin = span.begin / column_cycles;
    const double end = std::min<double>(span.end / column_cycles, kColumns);
    for (auto column = static_cast<int>(std::min(begin, end)); column < end; ++column) {
      shares[column][static_cast<int>(span.kind)] +=
          std::min(end, column + 1.0) - std::max<double>(begin, column);
    }
  }
  std::string row;
  for (const auto& column : shares) {
    const auto most = std::ranges::max_element(column);
    row += std::accumulate(column.begin(), column.end(), 0.0) < 0.25
               ? ' '
               : kMarks[most - column.begin()];
  }
  return '|' + row + '|';
}

std::string chart_of(const Timeline& timeline) {
  double end = 0;
  for (const Timeline::Span& span : timeline.spans) {
    if (timeline.whole || span.kind == Timeline::Span::Kind::kWork) end = std::max(end, span.end);
  }
  std::vector<Row> rows;
  for (int track = 0; track < std::ssize(timeline.tracks); ++track) {
    rows.push_back({timeline.tracks[track], row_of(timeline, track, end / kColumns)});
  }
  const std::string last =
      grouped(std::llround(end)) + (timeline.whole ? " cycles" : " cycles, and on");
  rows.push_back({"", formatted("0{:>{}}", last, kColumns + 1)});
  return lay_out(rows, "<<");
}

}  // namespace

std::string_view kind_name(Timeline::Span::Kind kind) { return kKinds[static_cast<int>(kind)]; }

std::string to_trace(std::span<const LayerTimeline> layers) {
  std::string out = R"({"traceEvents": [)";
  const auto add = [&](const Json& event) {
    out += out.back() == '[' ? "\n" : ",\n";
    out += json_text(event);
  };
  int process = 0;
  int first_thread = static_cast<int>(layers.size()) + 1;
  for (const auto& [name, start, timeline] : layers) {
    add({{"ph", "M"}, {"name", "process_name"}, {"pid", ++process}, {"args", {{"name", name}}}});
    for (int track = 0; track < std::ssize(timeline.tracks); ++track) {
      add({{"ph", "M"},
           {"name", "thread_name"},
           {"pid", process},
           {"tid", first_thread + track},
           {"args", {{"name", timeline.tracks[track]}}}});
    }
    // Perfetto counts in thousandths, and spans that touch must not overlap once it has rounded.
    const auto moment = [&, offset = real(start)](double time) {
      return std::round((offset + time) * 1000);
    };
    for (const Timeline::Span& span : timeline.spans) {
      const std::string_view kind = kind_name(span.kind);
      add({{"ph", "X"},
           {"name", formatted("{} {}", kind, span.label)},
           {"cat", kind},
           {"pid", process},
           {"tid", first_thread + span.track},
           {"ts", moment(span.begin) / 1000},
           {"dur", (moment(span.end) - moment(span.begin)) / 1000}});
    }
    first_thread += static_cast<int>(timeline.tracks.size());
  }
  return out + "\n]}\n";
}

std::string to_chart(std::span<const LayerTimeline> layers) {
  std::string out;
  for (const LayerTimeline& layer : layers) {
    if (layers.size() > 1) out += formatted("\n== {} ==", printable(layer.name));
    out += '\n' + chart_of(layer.timeline);
  }
  if (layers.empty()) return out;
  for (std::size_t kind = 0; kind < kKinds.size(); ++kind) {
    out += formatted("{}{} {}", kind == 0 ? "" : "   ", kMarks[kind], kKinds[kind]);
  }
  return out + '\n';
}

}  // namespace einloom

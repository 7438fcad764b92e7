#include "formats/report/pictures.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/explain/nest_text.hpp"
#include "formats/report/data_space.hpp"
#include "formats/results/columns.hpp"
#include "ir/nests.hpp"
#include "model/traffic.hpp"
#include "sim/window.hpp"

namespace einloom::report {
namespace {

using Json = nlohmann::ordered_json;
using Keeps = std::vector<int>;

constexpr Count kMostInstances = 256;
constexpr Count kMostElements = 200'000;    ///< In one step.
constexpr Count kMostPoints = 10'000'000;   ///< That are visited to list one step's tiles.
constexpr Count kElementsPerStep = 25'000;  ///< On average; more end a window early.
constexpr Count kLeastSteps = 3;

std::vector<Keeps> keeps_to_show(const Design& design) {
  Keeps innermost;
  for (int id = design.first_compute_keep(); id < std::ssize(design.keeps); ++id) {
    const Keep& last = design.keeps[design.keeps[id].parent];
    const bool own =
        last.parent != kNone &&
        std::ranges::none_of(std::span(design.cuts).subspan(last.depth), &Cut::parallel);
    innermost.push_back(own ? design.keeps[id].parent : id);
  }
  std::vector<Keeps> all{innermost};
  for (int level = design.compute_level() - 1; level >= 0; --level) {
    Keeps keeps;
    for (int id = 0; id < design.first_compute_keep(); ++id) {
      if (design.keeps[id].level == level && design.keeps[id].parent != kNone) keeps.push_back(id);
    }
    std::ranges::sort(keeps, {}, [&](int id) { return design.keeps[id].tensor; });
    const auto is_new = [&](int id) { return std::ranges::count(innermost, id) == 0; };
    if (std::ranges::any_of(keeps, is_new)) all.push_back(keeps);
  }
  return all;
}

/// A bound on the points of a tile's ranges, which is more than its elements if windows overlap.
Count most_points(const Design& design, const Keep& keep, Count tile) {
  Count points = 1;
  IdSet rest = design.indexed_by[keep.tensor];
  for (const CutIndex& index : design.cut_indices) {
    const Count filters = design.size(index.filter);
    const Count outputs = std::min(design.size(index.output), checked_add(tile, filters));
    points = saturating_mul(points, saturating_mul(outputs, filters));
    rest &= ~index.dimensions();
  }
  for (int id = 0; id < design.dimension_count(); ++id) {
    if (has(rest, id)) points = saturating_mul(points, longest_range(design, id, keep.depth));
  }
  return points;
}

/// The loops between the result and the keep leave its tile as it is.
int changing_depth(const Design& design, const Keep& keep) {
  int depth = keep.depth;
  while (keep.retain && design.cut_indices.empty() && depth > 0 &&
         !design.cuts[depth - 1].parallel() &&
         !has(design.indexed_by[keep.tensor], design.cuts[depth - 1].dimension)) {
    --depth;
  }
  return depth;
}

/// The design with only as many of its first instances as a picture can have, and without the
/// innermost loops that change none of the keeps.
Design corner_of(const explain::Explanation& explanation, const Keeps& keeps) {
  Design design = explanation.design;
  Count room = kMostInstances;
  int depth = 0;
  for (const int id : keeps) {
    const Count tile = explanation.derivations[id].tile;
    const Count points = most_points(design, design.keeps[id], tile);
    room = std::min({room, kMostElements / tile, kMostPoints / points});
    if (room == 0) {
      throw Error({}, "A tile of {} in {}, with {} elements, is too large to draw.",
                  explanation.tensor(id), explanation.place(id), grouped(tile));
    }
    depth = std::max(depth, changing_depth(design, design.keeps[id]));
  }
  for (const int id : keeps) design.keeps[id].depth = std::min(design.keeps[id].depth, depth);
  for (Cut& cut : std::span(design.cuts).subspan(depth)) cut.count = 1;
  // Instances that share nothing are dropped first, from the outside in.
  const auto width = [&](const Cut& cut) {
    if (!cut.parallel() || cut.count == 1) return std::pair<int, Count>();
    const bool shares = design.level(cut.fanout).fanout()->multicast;
    return std::pair(shares ? 0 : design.compute_level() - cut.fanout, cut.count);
  };
  while (sim::Numbering(design).instances_at(depth) > room) {
    Count& widest = std::ranges::max_element(design.cuts, {}, width)->count;
    widest = ceil_div<Count>(widest, 2);
  }
  return design;
}

/// The parallel loops above a depth. Their indices are the digits of an instance's number.
Json spreads_json(const Design& whole, const Design& corner, int depth) {
  Json spreads = Json::array();
  for (int loop = 0; loop < depth; ++loop) {
    const Cut& cut = whole.cuts[loop];
    if (!cut.parallel()) continue;
    spreads.push_back({{"loop", explain::loop_name(whole, loop)},
                       {"fanout", whole.level(cut.fanout).name.text},
                       {"count", cut.count},
                       {"shown", corner.cuts[loop].count}});
  }
  return spreads;
}

Json picture_json(const explain::Explanation& explanation, const Keeps& keeps,
                  const std::vector<Count>& indices, Count most_steps) {
  const Design& design = explanation.design;
  const Design corner = corner_of(explanation, keeps);
  sim::Window window(corner, keeps, indices);
  std::vector<int> loops;
  for (int loop = 0; loop < window.depth(); ++loop) {
    if (!design.cuts[loop].parallel()) loops.push_back(loop);
  }
  Json steps = Json::array();
  std::vector<std::vector<sim::Snapshot>> snapshots(keeps.size());
  Count elements = 0;
  const auto has_room = [&] {
    return std::ssize(steps) < most_steps &&
           (std::ssize(steps) < kLeastSteps || elements < most_steps * kElementsPerStep);
  };
  while (has_room() && window.advance()) {
    Json step{{"indices", Json::array()}, {"advanced", nullptr}};
    for (const int loop : loops) {
      if (loop == window.advanced()) step["advanced"] = step["indices"].size();
      step["indices"].push_back(window.index(loop));
    }
    steps.push_back(std::move(step));
    for (std::size_t i = 0; i < keeps.size(); ++i) {
      const sim::Snapshot& now = window.snapshots()[i];
      snapshots[i].push_back(now.repeats ? sim::Snapshot{.holdings = {}, .repeats = true} : now);
      elements += std::ssize(snapshots[i].back().holdings);
    }
  }
  if (steps.empty()) throw Error({}, "The first instances have no work from this point on.");
  Json json{{"loops", Json::array()}, {"spreads", spreads_json(design, corner, window.depth())}};
  for (const int loop : loops) {
    json["loops"].push_back(
        {{"name", explain::loop_name(design, loop)}, {"count", design.cuts[loop].count}});
  }
  for (std::size_t i = 0; i < keeps.size(); ++i) {
    const Keep& keep = corner.keeps[keeps[i]];
    Json space = data_space_json(corner, keep, snapshots[i]);
    space["tensor"] = explanation.tensor(keeps[i]);
    space["output"] = design.is_output(keep);
    space["place"] = explanation.place(keeps[i]);
    space["parent"] = explanation.place(keep.parent);
    json["tensors"].push_back(std::move(space));
  }
  model::Traffic traffic;
  traffic.prepare(design);
  json["all_steps"] = traffic.steps({.depth = window.depth()});
  json["steps"] = std::move(steps);
  return json;
}

}  // namespace

Json pictures_json(const explain::Explanation& explanation, std::span<const Count> point,
                   Count steps) {
  const std::vector<Count> indices = sim::indices_of(explanation.design, point);
  Json pictures = Json::array();
  for (const Keeps& keeps : keeps_to_show(explanation.design)) {
    Json picture;
    try {
      picture = picture_json(explanation, keeps, indices, steps);
    } catch (const Error& error) {
      picture["missing"] = error.what();
    }
    for (const int id : keeps) picture["places"].push_back(explanation.place(id));
    pictures.push_back(std::move(picture));
  }
  return pictures;
}

}  // namespace einloom::report

#include "formats/maestro/slices.hpp"

#include <algorithm>
#include <span>

#include "ir/design.hpp"

namespace einloom::maestro {
namespace {

using Kind = Directive::Kind;

bool is_filter(Dim dim) { return dim == kR || dim == kS; }

class Scheduler {
 public:
  Scheduler(const LayerText& layer, const Shape& shape, std::vector<std::string>& notes)
      : strides_(layer.strides), sizes_(shape.written), extents_(shape.extents), notes_(notes) {
    extents_[kY] = extents_[kX] = 0;
  }

  Schedule run(std::span<const Directive> directives) {
    directives_ = directives;
    schedule_.steps.reserve(directives.size());
    while (true) {
      const auto cluster = std::ranges::find(directives, Kind::kCluster, &Directive::kind);
      add_level({directives.begin(), cluster});
      if (cluster == directives.end()) return std::move(schedule_);
      schedule_.cluster_sizes.push_back(evaluate(cluster->size, sizes_, cluster->source));
      directives = {cluster + 1, directives.end()};
    }
  }

 private:
  Written numbers(const Directive& map) const {
    return {&map, evaluate(map.size, sizes_, map.source), evaluate(map.offset, sizes_, map.source)};
  }

  void add_level(std::span<const Directive> maps) {
    const Directive* paired = nullptr;
    for (auto map = maps.begin(); map != maps.end(); ++map) {
      if (&*map == paired) continue;
      later_ = {map + 1, maps.end()};
      Step step;
      step.level = static_cast<int>(schedule_.cluster_sizes.size());
      step.spatial = map->kind == Kind::kSpatial;
      step.written = numbers(*map);
      const auto other =
          step.spatial ? std::ranges::find(later_, Kind::kSpatial, &Directive::kind) : later_.end();
      if (other == later_.end()) {
        step.slice = slice_of(step.written, true);
      } else {
        paired = &*other;
        check_pair(*map, *other, {other + 1, later_.end()});
        step.partner_written = numbers(*other);
        pair_up(step);
      }
      add(step);
    }
  }

  static void check_pair(const Directive& first, const Directive& second,
                         std::span<const Directive> rest) {
    const auto third = std::ranges::find(rest, Kind::kSpatial, &Directive::kind);
    if (third != rest.end()) {
      throw Error(third->source,
                  "a level has at most two SpatialMaps; add a Cluster before this one");
    }
    const bool same_axis =
        on_axis(first.dim) && on_axis(second.dim) && axis_of(first.dim) == axis_of(second.dim);
    if (first.dim == second.dim || (same_axis && !is_filter(first.dim) && !is_filter(second.dim))) {
      throw Error(second.source, "two SpatialMaps of a level cut {}; add a Cluster between them",
                  kDimNames[second.dim]);
    }
  }

  void pair_up(Step& step) {
    const Dim first = step.written.directive->dim;
    const Dim second = step.partner_written.directive->dim;
    step.windowed = on_axis(first) && on_axis(second) && axis_of(first) == axis_of(second);
    if (step.windowed && is_filter(second)) std::swap(step.written, step.partner_written);
    step.slice = slice_of(step.written, false);
    if (!step.windowed) {
      step.partner = slice_of(step.partner_written, false);
      step.partitions = step.slice.whole() && step.partner->whole();
      return;
    }
    const Axis& axis = kAxes[axis_of(first)];
    const Count filter = std::min(step.slice.size, step.slice.extent);
    const Written& map = step.partner_written;
    const Count inputs =
        map.directive->dim == axis.input ? map.size : checked_add(map.size, filter - 1);
    step.partner = Slice{axis.input, inputs, map.offset};
    step.partitions = windows_in(inputs, filter, axis) >= extents_[axis.output] &&
                      (step.slice.whole() || map.offset == step.slice.offset);
  }

  Count windows_in(Count inputs, Count filter, const Axis& axis) const {
    return inputs < filter ? 0 : (inputs - filter) / strides_[axis_of(axis.input)] + 1;
  }

  /// With a stride MAESTRO discards the written offset, and steps by the tile's outputs.
  Slice windows(const Written& map, Count inputs, Count filter, const Axis& axis) const {
    const Count outputs = windows_in(inputs, filter, axis);
    const bool strided = strides_[axis_of(axis.input)] > 1 && outputs > 0;
    return {axis.output, outputs, strided ? outputs : map.offset, extents_[axis.output]};
  }

  Slice slice_of(const Written& map, bool may_hold_inputs) {
    const Dim dim = map.directive->dim;
    if (!on_axis(dim) || is_filter(dim)) return {dim, map.size, map.offset, extents_[dim]};
    const Axis& axis = kAxes[axis_of(dim)];
    if (dim == axis.input) return input_slice(map, axis, may_hold_inputs);
    const Slice slice = windows(map, map.size, 1, axis);
    if (slice.size < std::min(map.size, slice.extent)) {
      notes_.push_back(located(
          map.directive->source,
          formatted("as in MAESTRO, {} counts positions before the stride, so {} holds {} of "
                    "the outputs",
                    kDimNames[dim], map.text(), slice.size)));
    }
    return slice;
  }

  /// A tile of Y or X means the outputs whose windows it holds. One too narrow for that means all
  /// the operations that read it.
  Slice input_slice(const Written& map, const Axis& axis, bool may_hold_inputs) const {
    const Count stride = strides_[axis_of(axis.input)];
    const Count filter = extents_[axis.filter];
    if (!may_hold_inputs) return windows(map, map.size, filter, axis);
    if (extents_[axis.input] != 0) return {axis.input, map.size, map.offset, extents_[axis.input]};

    Count later_filter = filter;
    for (const Directive& later : later_) {
      if (later.dim == axis.filter) later_filter = std::min(later_filter, numbers(later).size);
    }
    const auto abut = [&](Count width) { return map.size - width + 1 == map.offset; };
    const Count inputs = stride * (extents_[axis.output] - 1) + filter;
    if (map.size >= inputs || abut(filter) || (filter == 1 && stride > 1))
      return windows(map, map.size, filter, axis);
    const Slice held{axis.input, map.size, map.offset, inputs};
    if (map.size == map.offset && narrows_below_window(*map.directive, axis)) return held;
    if (map.size >= filter && stride > 1) return windows(map, map.size, filter, axis);
    if (abut(later_filter)) return windows(map, map.size, later_filter, axis);
    return map.size < filter ? held : windows(map, map.size, filter, axis);
  }

  /// Whether the maps after `map` go on to take its tile apart input by input.
  bool narrows_below_window(const Directive& map, const Axis& axis) const {
    Count filter = extents_[axis.filter];
    for (const Directive& later : std::span(&map + 1, directives_.data() + directives_.size())) {
      if (later.kind == Kind::kCluster || (later.dim != axis.input && later.dim != axis.filter))
        continue;
      if (is_paired(later)) return false;
      const Written written = numbers(later);
      if (later.dim == axis.filter) filter = std::min(filter, written.size);
      if (later.dim == axis.filter ? filter == 1 : written.size < filter) return true;
      if (written.size != written.offset) return false;
    }
    return false;
  }

  bool is_paired(const Directive& map) const {
    Count spatial = 0;
    for (const Directive& each : directives_) {
      if (each.kind == Kind::kCluster && &each > &map) break;
      spatial = each.kind == Kind::kCluster ? 0 : spatial + (each.kind == Kind::kSpatial ? 1 : 0);
    }
    return map.kind == Kind::kSpatial && spatial > 1;
  }

  void add(Step& step) {
    const Slice& slice = step.slice;
    step.partitions = step.partitions && (slice.whole() || slice.size == slice.offset);
    if (slice.whole() && step.partitions) return;
    narrow(slice);
    if (step.partner && !step.windowed) narrow(*step.partner);
    schedule_.steps.push_back(step);
  }

  void narrow(const Slice& slice) {
    extents_[slice.dim] = std::clamp<Count>(slice.size, 1, slice.extent);
    if (!on_axis(slice.dim)) return;
    const auto [input, output, filter] = kAxes[axis_of(slice.dim)];
    if (extents_[input] == 0) return;
    const CutIndex index{.stride = strides_[axis_of(input)]};
    extents_[output] =
        std::min(extents_[output], index.most_outputs(extents_[input], extents_[filter]));
  }

  std::array<Count, 2> strides_;
  const Sizes& sizes_;
  Sizes extents_;  ///< The longest ranges so far. Those of Y and X are 0 until a map holds inputs.
  std::vector<std::string>& notes_;
  std::span<const Directive> directives_;
  std::span<const Directive> later_;  ///< The rest of the current level.
  Schedule schedule_;
};

}  // namespace

std::string Written::text() const {
  return formatted("{}({},{}) {}", directive->kind == Kind::kSpatial ? "SpatialMap" : "TemporalMap",
                   size, offset, kDimNames[directive->dim]);
}

Schedule schedule_of(const Dataflow& dataflow, const LayerText& layer, const Shape& shape,
                     std::vector<std::string>& notes) {
  return Scheduler(layer, shape, notes).run(dataflow.directives);
}

}  // namespace einloom::maestro

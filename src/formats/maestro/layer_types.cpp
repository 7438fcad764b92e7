#include "formats/maestro/layer_types.hpp"

#include <algorithm>
#include <span>

#include "ir/unknown_among.hpp"

namespace einloom::maestro {
namespace {

/// The indices of the input, the weight and the output.
struct TypeInfo {
  std::string_view name;
  std::array<std::vector<Dim>, 3> tensors;

  IdSet dimensions() const {
    IdSet all = 0;
    for (const std::vector<Dim>& tensor : tensors) {
      for (const Dim dim : tensor) all |= only(dim);
    }
    return all;
  }
};

/// In the order of LayerType.
const std::array<TypeInfo, 6>& types() {
  static const std::array<TypeInfo, 6> kTypes{{
      {"CONV", {{{kN, kC, kY, kX}, {kK, kC, kR, kS}, {kN, kK, kOutY, kOutX}}}},
      {"DSCONV", {{{kN, kC, kY, kX}, {kC, kR, kS}, {kN, kC, kOutY, kOutX}}}},
      {"NGCONV", {{{kN, kG, kC, kY, kX}, {kG, kK, kC, kR, kS}, {kN, kG, kK, kOutY, kOutX}}}},
      {"TRCONV", {{{kN, kC, kY, kX}, {kK, kC, kR, kS}, {kN, kK, kOutY, kOutX}}}},
      {"GEMM", {{{kM, kK}, {kK, kN}, {kM, kN}}}},
      {"BMM", {{{kB, kM, kK}, {kB, kK, kN}, {kB, kM, kN}}}},
  }};
  return kTypes;
}

const TypeInfo& info(const LayerText& layer) { return types()[static_cast<int>(layer.type)]; }

}  // namespace

LayerType layer_type(const Name& name) {
  const auto* found = std::ranges::find(types(), name.text, &TypeInfo::name);
  if (found != types().end()) return static_cast<LayerType>(found - types().begin());
  if (name.text == "FC" || name.text == "LSTM") {
    throw Error(name.source, "type {} is reserved but undefined; write it as GEMM", name.text);
  }
  if (name.text == "POOL" || name.text == "RESIDUAL_IDENTITY") {
    throw Error(name.source, "type {} is reserved but undefined; write it as DSCONV", name.text);
  }
  throw unknown_among("layer type", name, types(), &TypeInfo::name);
}

std::string_view type_name(LayerType type) { return types()[static_cast<int>(type)].name; }

void check_dimensions(const LayerText& layer, const Source& source) {
  const bool gemm = !has(info(layer).dimensions(), kY);
  Sizes given = layer.declared;
  if (!gemm) given[kN] = 1;
  for (const Axis& axis : kAxes) {
    if (given[axis.input] != 0 && given[axis.output] != 0) {
      throw Error(source, "give {} or {}, not both", kDimNames[axis.input], kDimNames[axis.output]);
    }
    given[axis.input] = given[axis.output] = std::max(given[axis.input], given[axis.output]);
    if (gemm &&
        std::max({given[axis.input], given[axis.filter], layer.strides[axis_of(axis.input)]}) > 1) {
      throw Error(source, "a {} layer has no {}, {} or stride", info(layer).name,
                  kDimNames[axis.input], kDimNames[axis.filter]);
    }
  }
  for (const std::vector<Dim>& tensor : info(layer).tensors) {
    for (const Dim dim : tensor) {
      if (given[dim] != 0) continue;
      throw Error(source, "a {} layer needs dimension {}; write '{}: 1' if it has no extent",
                  info(layer).name, kDimNames[dim], kDimNames[dim]);
    }
  }
}

Shape shape_of(const LayerText& layer, const Dataflow& dataflow, std::vector<std::string>& notes) {
  IdSet counted = info(layer).dimensions();
  for (const Directive& directive : dataflow.directives) {
    if (directive.kind == Directive::Kind::kCluster) continue;
    counted |= only(directive.dim);
    if (directive.kind == Directive::Kind::kSpatial &&
        !has(info(layer).dimensions(), directive.dim) && layer.declared[directive.dim] <= 1) {
      notes.push_back(
          located(directive.source,
                  formatted("a {} layer has no {}, so this SpatialMap leaves all but one unit idle",
                            info(layer).name, kDimNames[directive.dim])));
    }
  }
  Shape shape;
  for (int dim = 0; dim < kDims; ++dim) {
    shape.written[dim] = std::max<Count>(layer.declared[dim], 1);
    shape.extents[dim] = has(counted, dim) ? shape.written[dim] : 1;
    if (shape.extents[dim] == shape.written[dim]) continue;
    notes.push_back(located(
        layer.source,
        formatted("{} is not counted: a {} layer has no such dimension, and no directive names it",
                  kDimNames[dim], info(layer).name)));
  }
  for (const auto& [input, output, filter] : kAxes) {
    const Count stride = layer.strides[axis_of(input)];
    Sizes& written = shape.written;
    if (layer.declared[output] != 0) {
      written[input] = checked_add(written[output], written[filter] - 1);
    }
    if (written[input] < written[filter]) {
      throw Error(layer.source,
                  "the filter ({} = {}) is larger than the input ({} = {}); count padding as input",
                  kDimNames[filter], written[filter], kDimNames[input], written[input]);
    }
    check_coordinate(written[input]);
    check_coordinate(stride);
    written[output] = written[input] - written[filter] + 1;
    shape.extents[output] = ceil_div(written[output], stride);
    if (layer.declared[output] == 0 || shape.extents[output] == written[output]) continue;
    notes.push_back(located(
        layer.source,
        formatted("as in MAESTRO, {} counts positions before the stride, so the layer has {} "
                  "outputs there; give {} to set the input's size",
                  kDimNames[output], shape.extents[output], kDimNames[input])));
  }
  return shape;
}

Workload workload_of(const LayerText& layer, const Shape& shape) {
  Workload workload;
  const IdSet own = info(layer).dimensions();
  std::array<int, kLoopDims> ids{};
  workload.dimensions.reserve(kLoopDims);
  for (int dim = 0; dim < kLoopDims; ++dim) {
    if (!has(own, dim) && shape.extents[dim] == 1) continue;
    ids[dim] = static_cast<int>(workload.dimensions.size());
    workload.dimensions.push_back({std::string(kDimNames[dim]), shape.extents[dim]});
  }
  Einsum& einsum = workload.einsums.emplace_back();
  einsum.source = layer.source;
  einsum.expression = {{Operation::Kind::kOperand, 0},
                       {Operation::Kind::kOperand, 1},
                       {Operation::Kind::kMultiply, 2}};
  einsum.tensors = {{"input", {}}, {"weight", {}}, {"output", {}}};
  for (std::size_t tensor = 0; tensor < einsum.tensors.size(); ++tensor) {
    std::vector<Term>& terms = einsum.tensors[tensor].terms;
    terms.reserve(kLoopDims);
    int rank = 0;
    for (const Dim dim : info(layer).tensors[tensor]) {
      if (dim < kLoopDims) {
        terms.push_back({rank, ids[dim]});
      } else {
        terms.push_back({rank, ids[kAxes[axis_of(dim)].output], layer.strides[axis_of(dim)]});
        terms.push_back({rank, ids[kAxes[axis_of(dim)].filter]});
      }
      ++rank;
    }
  }
  return workload;
}

}  // namespace einloom::maestro

#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/count.hpp"
#include "ir/error.hpp"

namespace einloom::maestro {

/// The dimensions of operations, then the input's coordinates Y and X.
enum Dim { kN, kG, kB, kM, kK, kC, kOutY, kOutX, kR, kS, kY, kX };
inline constexpr int kLoopDims = 10;
inline constexpr int kDims = 12;
inline constexpr std::array<std::string_view, kDims> kDimNames{"N",  "G",  "B", "M", "K", "C",
                                                               "Y'", "X'", "R", "S", "Y", "X"};

/// Rows or columns of a convolution: `input = stride * output + filter`.
struct Axis {
  Dim input;
  Dim output;
  Dim filter;
};
inline constexpr std::array<Axis, 2> kAxes{{{kY, kOutY, kR}, {kX, kOutX, kS}}};

/// Into kAxes, for a dimension from kOutY on.
constexpr int axis_of(Dim dim) { return (dim - kOutY) % 2; }
constexpr bool on_axis(Dim dim) { return dim >= kOutY; }

using Sizes = std::array<Count, kDims>;

/// One step of an expression in postfix order.
struct Item {
  char kind = '0';  ///< '0' for a number, 'S' for Sz, or an operator.
  Count value = 0;  ///< The number, or the Dim.
  bool operator==(const Item&) const = default;
};
using Expression = std::vector<Item>;

/// Division rounds down. Throws Error, at `source`, unless the result is positive.
Count evaluate(const Expression& expression, const Sizes& sizes, const Source& source);

struct Directive {
  enum class Kind { kTemporal, kSpatial, kCluster };
  Kind kind = Kind::kTemporal;
  Dim dim = kN;
  Expression size;
  Expression offset;
  Source source;

  /// Wherever the two are written.
  bool operator==(const Directive& other) const {
    return kind == other.kind && dim == other.dim && size == other.size && offset == other.offset;
  }
};

struct Dataflow {
  std::vector<Directive> directives;
  Source source;
};

enum class LayerType { kConv, kDepthwise, kGrouped, kTransposed, kGemm, kBatchedGemm };

struct LayerText {
  std::string network;
  std::string name;
  LayerType type = LayerType::kConv;
  Sizes declared = {};  ///< 0 where it is not.
  std::array<Count, 2> strides = {1, 1};
  std::shared_ptr<const Dataflow> dataflow;
  Source source;
};

/// A mapping file, a model file, or a file with one dataflow.
struct Document {
  std::vector<LayerText> layers;
  std::shared_ptr<const Dataflow> dataflow;  ///< The one outside any layer.
};

}  // namespace einloom::maestro

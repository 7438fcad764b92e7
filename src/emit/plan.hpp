#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "emit/product.hpp"
#include "ir/gpu.hpp"

namespace einloom::emit {

inline constexpr Count kWarp = 32;
inline constexpr Count kFloatBytes = 4;

/// How the output's rows, or its columns, are dealt out.
struct Axis {
  /// Neighbouring dimensions act as one if a block has all of the inner ones. An axis of length 1
  /// has none.
  IdSet dimensions = 0;
  int dimension = kNone;  ///< The innermost of them.
  int outermost = kNone;
  Count size = 1;
  Count block = 1;  ///< A block's share.
  Count warps = 1;
  Count lanes = 1;
  Count owned = 1;  ///< A thread's share. It lies in runs of `group`, and the lanes take turns.
  Count group = 1;

  /// What a block's threads work on. Any beyond `block` is not stored.
  Count padded() const { return warps * lanes * owned; }
  bool ragged() const { return size % block != 0; }
  bool overhangs() const { return ragged() || padded() != block; }
};

/// How threads share the copy of a tile. The tile's lines run along the operand's contiguous
/// dimension. In a pass, `across` threads take neighbouring vectors of each of `lines` lines, and
/// `bands` such teams work side by side.
struct Copy {
  Count threads = 0;
  Count width = 1;   ///< Elements of a load, or of an asynchronous copy.
  Count length = 1;  ///< Elements in a line.
  Count height = 1;  ///< Lines in the tile.
  Count across = 1;
  Count lines = 1;
  Count bands = 1;

  Count span() const { return bands * across * width; }
  Count passes() const { return ceil_div(length, span()) * ceil_div(height, lines); }
};

/// An operand's tiles in the shared memory. The element (x, k) of one is at
/// `k / panel * pitch + x * panel + k % panel`.
struct Staging {
  Count stages = 1;
  bool barrier = false;
  Technique technique;
  Count panel = 1;
  Count pitch = 1;
  Count buffer = 1;       ///< Elements in a stage.
  bool shuffled = false;  ///< The rows are in the order in which the lanes read them.
  Copy copy;

  /// How many steps before its use a tile is requested.
  Count lead() const { return std::max<Count>(stages - 1, 1); }
  /// How many tiles of asynchronous copies may still be on their way at a swap.
  Count pending() const { return barrier ? 0 : lead() - 1; }
  /// The elements of a tile that a thread holds in registers at once.
  Count held() const { return held_elements(technique, copy.passes() * copy.width, copy.width); }
  /// Whether that is the thread's whole share.
  bool holds_all() const { return held() == copy.passes() * copy.width; }
};

/// The part of an operand that a thread holds in registers.
struct Fragment {
  Count depth = 1;  ///< Along k.
  Count width = 1;  ///< Elements of a load.
  bool along_k = false;
  bool hoist = false;
};

struct Operand {
  Axis axis;
  Count stride = 0;  ///< Along the axis, in the global memory.
  Count k_stride = 0;
  std::optional<Staging> staging;
  Fragment fragment;

  bool k_contiguous() const { return k_stride == 1; }
};

/// All that decides a kernel's code.
struct Plan {
  Product product;
  std::vector<Cut> grid;  ///< The loops across blocks. The last varies fastest.
  Count blocks = 1;
  std::array<Operand, 2> operands;
  Count k = 1;
  Count step = 1;      ///< The part of k in one round of the main loop.
  Count unrolled = 1;  ///< The part of a step that is straight-line code.
  Count producers = 0;
  Count store_width = 1;
  int store_axis = kRight;  ///< The operand along whose axis the output is contiguous.
  Count shared_bytes = 0;   ///< For the buffers.
  /// Where the kernel must depart from the mapping.
  std::vector<std::string> notes;

  const Axis& axis(int operand) const { return operands[operand].axis; }
  Count steps() const { return ceil_div(k, step); }
  Count lanes() const { return axis(kLeft).lanes * axis(kRight).lanes; }
  /// The threads that compute.
  Count workers() const { return axis(kLeft).warps * axis(kRight).warps * kWarp; }
  Count threads() const { return workers() + producers * kWarp; }
  Count sums() const { return axis(kLeft).owned * axis(kRight).owned; }
  /// What one instruction moves for a tensor's keep in the shared memory or the registers.
  Count bytes(int tensor, int level) const {
    if (tensor == kOutput) return store_width * kFloatBytes;
    const Operand& operand = operands[tensor];
    return (level == Gpu::kShared ? operand.staging->copy.width : operand.fragment.width) *
           kFloatBytes;
  }
};

/// Throws Error, with the reason, for a design outside the subset that can be generated.
Plan plan_kernel(const Design& design);

/// A tensor's keep in a level of the GPU, or null.
const Keep* keep_in(const Design& design, int tensor, Gpu::Role level);

}  // namespace einloom::emit

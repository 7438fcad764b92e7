#include <algorithm>
#include <array>
#include <map>

#include "ir/formatted.hpp"
#include "random_designs.hpp"

namespace einloom::testing {
namespace {

struct Window {
  std::string input;
  std::string filter;
  Count stride = 1;
  Count outputs = 1;  ///< In the longest tile so far, as are `taps`.
  Count taps = 1;
  bool holds_inputs = false;
};

class Generator {
 public:
  explicit Generator(Random& random) : random_(random) {}

  DirectiveFiles run() {
    const std::string header = layer();
    Count pes = random_.between(1, 7);
    for (Count level = random_.between(0, 3); level >= 0; --level) {
      const Count maps = random_.between(1, 4);
      const Count spatial = random_.between(0, maps);
      for (Count map = 0; map < maps; ++map) add_map(map == spatial ? "SpatialMap" : "TemporalMap");
      if (level == 0) break;
      const Count size = random_.between(1, 4);
      dataflow_ += formatted("Cluster({}, P);\n", size);
      pes *= size;
    }
    const Count lanes = random_.pick<Count>({1, 1, 3});
    return {formatted("Network n {{ Layer l {{\n{}\nDataflow {{\n{}}} }} }}\n", header, dataflow_),
            formatted("num_pes: {}\nnum_simd_lanes: {}\nnoc_bw_cstr: 2\noffchip_bw_cstr: 1\n"
                      "noc_energy: 1\n",
                      pes + random_.between(0, 2), lanes)};
  }

 private:
  std::string layer() {
    const auto [type, dimensions] = random_.pick<std::pair<std::string, std::string>>(
        {{"CONV", "NKC"}, {"CONV", "KC"}, {"DSCONV", "C"}, {"NGCONV", "GKC"}, {"GEMM", "MNK"}});
    const bool gemm = type == "GEMM";
    std::string sizes;
    for (const char name : dimensions) {
      plain_.emplace_back(1, name);
      sizes += formatted("{}: {} ", name, random_.between(1, gemm ? 11 : 3));
    }
    if (gemm) return formatted("Type: GEMM Dimensions {{ {}}}", sizes);
    windows_ = {{"Y", "R"}, {"X", "S"}};
    for (Window& window : windows_) {
      window.stride = random_.pick<Count>({1, 1, 2, 3});
      window.taps = random_.between(1, 4);
      window.outputs = random_.between(1, window.input == "X" ? random_.pick<Count>({5, 30}) : 3);
      sizes += formatted(
          "{}: {} {}: {} ", window.filter, window.taps, window.input,
          window.stride * window.outputs + window.taps - random_.between(1, window.stride));
    }
    return formatted("Type: {} Stride {{ Y: {}, X: {} }} Dimensions {{ {}}}", type,
                     windows_[0].stride, windows_[1].stride, sizes);
  }

  void emit(std::string_view kind, Count size, Count offset, std::string_view dimension) {
    dataflow_ += formatted("{}({},{}) {};\n", kind, size, offset, dimension);
  }

  void add_map(std::string_view kind) {
    const Count tile = random_.pick<Count>({1, 1, 2, 3, 5});
    if (windows_.empty() || random_.chance(30)) return emit(kind, tile, tile, random_.pick(plain_));
    Window& window = windows_[random_.chance(65) ? 1 : 0];
    const Count choice = random_.between(0, 4);
    if (choice == 0) {
      emit(kind, tile, tile, window.input + "'");
    } else if (choice == 1) {
      if (kind == "SpatialMap" && !window.holds_inputs && random_.chance(60)) {
        emit(kind, window.stride * (window.outputs - 1) + tile, tile, window.input);
      }
      emit(kind, tile, tile, window.filter);
      window.taps = std::min(window.taps, tile);
    } else if (window.holds_inputs || (choice == 2 && tile < window.taps)) {
      emit(kind, tile, tile, window.input);
      window.holds_inputs = true;
    } else {
      emit(kind, window.stride * (tile - 1) + window.taps, tile, window.input);
      window.outputs = std::min(window.outputs, tile);
    }
  }

  Random& random_;
  std::vector<std::string> plain_;
  std::vector<Window> windows_;
  std::string dataflow_;
};

}  // namespace

DirectiveFiles random_directive_design(Random& random) { return Generator(random).run(); }

}  // namespace einloom::testing

// Text that begins like JSON is a results file, which is shown in each form. In any other, each
// line is a --vary of one small design.

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "formats/text.hpp"
#include "fuzz.hpp"
#include "sweep/writers.hpp"
#include "word_mutator.hpp"

namespace einloom {
namespace {

using sweep::Sweep;

constexpr Count kMaxPoints = 3;

constexpr const char* kDesign = R"(
workload:
  einsum: O[k,p] += I[p+r] * W[k,r]
  sizes: {k: 4*batch, p: 6, r: 3}
  parameters: {batch: 1}
architecture:
  levels:
    - {memory: DRAM, energy: 200, bandwidth: 4}
    - {memory: GLB, capacity: 1 KiB}
    - {fanout: PEs, size: 4}
    - {memory: RF, capacity: 64, energy: 1}
    - {compute: MAC, energy: 1}
mapping:
  nest:
    - {keep: [I, W, O], in: DRAM}
    - {for: k, tile: 4}
    - {keep: [I, W, O], in: GLB}
    - {parallel: k, tile: 1, across: PEs}
    - {keep: [I, W, O], in: RF}
)";

void show(const Sweep& sweep) {
  std::string json;
  write_json(sweep, {}, [&](std::string_view piece) { json += piece; });
  if (!nlohmann::json::accept(json)) throw std::logic_error("this is not JSON:\n" + json);
  write_csv(sweep, {}, [](std::string_view) {});
  write_table(sweep, {}, [](std::string_view) {});
}

void open_results(const std::string& text) {
  const File file = temporary_file();
  std::fwrite(text.data(), 1, text.size(), file.get());
  std::fflush(file.get());
  const Sweep sweep(sweep::ResultsReader(formatted("/dev/fd/{}", fileno(file.get()))));
  show(sweep);
  sweep.design(sweep.space().size() - 1);
}

void vary(const std::string& text) {
  sweep::Request request{.inputs = {"design"}, .fixed = true};
  request.files["design"] = {make_input(kDesign, "design")};
  for (const std::string& line : split(text, '\n')) {
    if (!line.empty()) request.axes.push_back(sweep::parse_axis(line));
  }
  // Their values are files to open.
  const sweep::Space space(request.axes);
  using Kind = sweep::Parameter::Kind;
  if (space.varies(Kind::kArchitecture) || space.varies(Kind::kDataflow)) return;
  Sweep sweep(request);
  sweep.add_lines(sweep.lines_of({0, kMaxPoints}));
  show(sweep);
  sweep.design(space.size() - 1);
}

}  // namespace

void fuzz(const std::string& text) { text.starts_with('{') ? open_results(text) : vary(text); }

}  // namespace einloom

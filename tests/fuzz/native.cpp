// Loads a native design, writes it and reads it back, and costs both.

#include <algorithm>
#include <stdexcept>

#include "api/evaluate.hpp"
#include "api/load.hpp"
#include "formats/native/yaml_writer.hpp"
#include "fuzz.hpp"
#include "word_mutator.hpp"

namespace einloom {
namespace {

Network load_native(const std::string& text) {
  const InputFile file = make_input(text, "design.yaml");
  Inputs inputs;
  inputs.add(file);
  if (inputs.native.empty()) throw Error({}, "another target has this format");
  return load(inputs.native, {.purpose = Purpose::kConvert});
}

bool is_mapped(const Layer& layer) { return layer.architecture && layer.mapping; }

Network read_back(const std::string& written) {
  try {
    return load_native(written);
  } catch (const Error& error) {
    throw std::logic_error(formatted("{}, in:\n{}", error.what(), written));
  }
}

}  // namespace

void fuzz(const std::string& text) {
  const Network network = load_native(text);
  const std::string written = native::write_yaml(network);
  const Network again = read_back(written);
  if (!std::ranges::all_of(network.layers, is_mapped)) return;
  const Totals first = evaluate(network).total;
  const Totals second = evaluate(again).total;
  if (first.cycles != second.cycles ||
      std::abs(first.energy - second.energy) > 1e-9 * first.energy) {
    throw std::logic_error("this costs another amount:\n" + written);
  }
}

}  // namespace einloom

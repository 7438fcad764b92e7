// Reads Timeloop's input, to cost or to search. What is read must convert to a native design that
// can be read in turn, and a small one is costed and written back as Timeloop's mapping.

#include <algorithm>
#include <stdexcept>

#include "api/convert.hpp"
#include "api/evaluate.hpp"
#include "api/load.hpp"
#include "formats/timeloop/reader.hpp"
#include "fuzz.hpp"

namespace einloom {
namespace {

constexpr Count kLargestCostedSize = 256;

/// Includes stay within the working directory.
bool may_leave_folder(const std::string& text) {
  return text.find("include_text") != std::string::npos &&
         std::min({text.find("'/"), text.find("\"/"), text.find("../")}) != std::string::npos;
}

Network read(const InputFile& file, timeloop::Use use) {
  try {
    return timeloop::read_network({&file, 1}, use);
  } catch (const Error& error) {
    if (error.source().file) throw;
    throw std::logic_error(formatted("this error has no place: {}", error.what()));
  }
}

bool is_cheap(const Layer& layer) {
  return layer.mapping && std::ranges::all_of(layer.workload.dimensions, [](const Dimension& each) {
           return each.size <= kLargestCostedSize;
         });
}

void check_conversion(const Network& network) {
  const InputFile written = make_input(convert(network, "native"), "native.yaml");
  try {
    load({&written, 1}, {.purpose = Purpose::kConvert});
  } catch (const Error& error) {
    throw std::logic_error(formatted("{}, in:\n{}", error.what(), written.text));
  }
}

}  // namespace

void fuzz(const std::string& text) {
  const InputFile file = make_input(text, "design.yaml");
  if (may_leave_folder(text) || !timeloop::recognises(file)) return;
  const Network network =
      read(file, text.size() % 4 == 0 ? timeloop::Use::kSearch : timeloop::Use::kCost);
  const bool cheap = std::ranges::all_of(network.layers, is_cheap);
  if (cheap) evaluate(network);
  check_conversion(network);
  if (cheap) convert(network, "timeloop");
}

}  // namespace einloom

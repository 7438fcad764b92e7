#include "api/onnx.hpp"

#include "api/python_child.hpp"
#include "formats/text.hpp"

namespace einloom {

bool is_onnx(std::string_view path) {
  const std::string name = lowercase(path);
  return name.ends_with(".onnx") || name.ends_with(".onnxtxt");
}

InputFile read_onnx(const std::string& path, const Settings& settings) {
  PythonCall call{.module = "einloom.onnx_reader.hand_over",
                  .arguments = {path},
                  .purpose = path + ": ONNX is read"};
  for (const auto& [name, value] : settings) {
    call.arguments.push_back(formatted("{}={}", name, value));
  }
  return make_input(python_output(call), path + " (native)");
}

}  // namespace einloom

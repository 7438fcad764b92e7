#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace einloom {

/// A call of `main(*arguments)` in a module of einloom's Python package.
struct PythonCall {
  std::string module;  ///< Such as "einloom.onnx_reader.hand_over".
  std::vector<std::string> arguments;
  /// Why Python is needed, to begin the error if it is missing: "a.onnx: ONNX is read".
  std::string purpose;
  std::optional<std::string_view> input = {};  ///< Its standard input, in place of ours.
};

/// Runs the call in a child process, which Ctrl-C ends, and returns the text that `main` returns.
/// Its InputError is thrown as an Error, and so is the lack of a Python with the package, beside
/// this program or on PATH. Any other failure is a fault of ours.
std::string python_output(const PythonCall& call);

}  // namespace einloom

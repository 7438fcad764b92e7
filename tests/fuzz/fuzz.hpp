#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "ir/error.hpp"

namespace einloom {

/// Each target defines this. It may throw Error, which is the right answer to bad input.
void fuzz(const std::string& text);

}  // namespace einloom

// NOLINTNEXTLINE(misc-definitions-in-headers): a target has one source file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    einloom::fuzz(std::string(data, data + size));
  } catch (const einloom::Error&) {
    return 0;
  }
  return 0;
}

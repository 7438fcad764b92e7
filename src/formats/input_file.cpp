#include "formats/input_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace einloom {
namespace {

constexpr std::size_t kMaxMebibytes = 16;

}  // namespace

InputFile make_input(std::string text, std::string name) {
  return {std::move(text), {std::make_shared<const std::string>(std::move(name))}};
}

InputFile read_input(const std::string& path) {
  InputFile input = make_input("", path);
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  std::array<char, 16384> block{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    input.text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (input.text.size() > kMaxMebibytes << 20) {
      throw Error(input.source, "the file is over the limit of {} MiB", kMaxMebibytes);
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw Error(input.source, "cannot read the file: {}", std::strerror(errno));
  }
  return input;
}

}  // namespace einloom

#include "formats/input_file.hpp"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "formats/file.hpp"

namespace einloom {
namespace {

constexpr std::size_t kMaxMebibytes = 16;
constexpr int kPipeMilliseconds = 2000;

/// A named pipe that has no writer after a while reads as empty, and does not block for ever.
File open_for_reading(const std::string& path) {
  pollfd opened{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), POLLIN, 0};
  if (opened.fd < 0) return nullptr;
  poll(&opened, 1, kPipeMilliseconds);
  fcntl(opened.fd, F_SETFL, 0);
  return File(fdopen(opened.fd, "rb"));
}

/// PowerShell's `>` writes UTF-16, which begins with a mark of its byte order.
void decode(InputFile& input) {
  const bool little_endian = input.text.starts_with("\xff\xfe");
  if (!little_endian && !input.text.starts_with("\xfe\xff")) return;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(input.text[at]); };
  std::u16string units;
  for (std::size_t at = 2; at < input.text.size(); at += 2) {
    units += static_cast<char16_t>(little_endian ? byte(at) | byte(at + 1) << 8
                                                 : byte(at) << 8 | byte(at + 1));
  }
  try {
    input.text = std::filesystem::path(units).string();
  } catch (const std::runtime_error&) {
    throw Error(input.source, "the file's UTF-16 is damaged; save it as UTF-8 text");
  }
}

}  // namespace

InputFile make_input(std::string text, std::string name) {
  return {std::move(text), {std::make_shared<const std::string>(std::move(name))}};
}

InputFile read_input(const std::string& path) {
  InputFile input = make_input("", path);
  const File file = open_for_reading(path);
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
  if (std::error_code ignored; input.text.empty() && std::filesystem::is_fifo(path, ignored)) {
    throw Error(input.source, "nothing is written to this pipe");
  }
  decode(input);
  return input;
}

}  // namespace einloom

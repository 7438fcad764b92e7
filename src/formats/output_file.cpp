#include "formats/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <optional>
#include <random>

#include "formats/file.hpp"
#include "ir/error.hpp"

namespace einloom {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;

// These return 0, or why they failed. Without a text, they do all but change the file.

int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) text.remove_prefix(written);
  }
  return 0;
}

int write_and_close(int descriptor, std::string_view text) {
  const int cause = write_all(descriptor, text);
  return close(descriptor) != 0 && cause == 0 ? errno : cause;
}

int write_in_place(const fs::path& path, std::optional<std::string_view> text) {
  if (!text) return 0;
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  return descriptor < 0 ? errno : write_and_close(descriptor, *text);
}

int replace(const fs::path& path, const struct stat* old, std::optional<std::string_view> text) {
  const fs::path draft =
      path.parent_path() / formatted(".einloom-{:08x}.tmp", std::random_device()());
  const HeldSignals held;
  const int descriptor =
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old != nullptr ? 0600 : 0666);
  if (descriptor < 0) return errno;
  if (old != nullptr) {
    // Not every user may give a file away, and not every file system has owners and modes.
    std::ignore = fchown(descriptor, -1, old->st_gid);
    std::ignore = fchown(descriptor, old->st_uid, -1);
    fchmod(descriptor, old->st_mode);
  }
  int cause = write_and_close(descriptor, text.value_or(""));
  if (cause == 0 && text && rename(draft.c_str(), path.c_str()) != 0) cause = errno;
  if (cause != 0 || !text) unlink(draft.c_str());
  return cause;
}

int write_or_try(fs::path path, std::optional<std::string_view> text) {
  struct stat old = {};
  if (path.empty()) return ENOENT;
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) return errno;
  if (S_ISDIR(old.st_mode)) return EISDIR;
  if (exists && access(path.c_str(), W_OK) != 0) return errno;
  // A pipe or a device has no content to keep, and must not be replaced.
  if (exists && !S_ISREG(old.st_mode)) return write_in_place(path, text);
  std::error_code failure;
  for (int links = 0; links < kMaxLinks && is_symlink(path, failure); ++links) {
    // Nor must a file that the shell has opened, as /dev/stdout may be.
    if (equivalent(path.parent_path(), "/dev/fd", failure)) return write_in_place(path, text);
    path = path.parent_path() / read_symlink(path, failure);
  }
  return replace(path, exists ? &old : nullptr, text);
}

void require(const std::string& path, int cause) {
  if (cause != 0) throw Error({}, "cannot write {}: {}", path, std::strerror(cause));
}

}  // namespace

void write_file(const std::string& path, std::string_view text) {
  require(path, write_or_try(path, text));
}

void check_writable(const std::string& path) { require(path, write_or_try(path, std::nullopt)); }

void append_to_file(int descriptor, const std::string& path, std::string_view text) {
  const HeldSignals held;
  const off_t size = lseek(descriptor, 0, SEEK_END);
  const int cause = write_all(descriptor, text);
  if (cause != 0) std::ignore = ftruncate(descriptor, size);
  require(path, cause);
}

}  // namespace einloom

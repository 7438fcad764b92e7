#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "ir/formatted.hpp"

namespace einloom {

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct Source {
  std::shared_ptr<const std::string> file;
  int line = 0;
  int column = 0;
};

/// A name as the user wrote it, with its place, so that a later pass can point at it.
struct Name {
  std::string text;
  Source source = {};
};

/// `message` behind "file:line:column: ", as far as those are known.
std::string located(const Source& source, std::string_view message);

/// A user's mistake, or an input past a limit. A fault of ours is a std::logic_error.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(const Source& source, fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(located(source, formatted(message, std::forward<Args>(args)...))),
        source_(source) {}

  const Source& source() const { return source_; }

  /// This error, placed at `source` if it has no place yet.
  Error or_at(const Source& source) const {
    return source_.file ? *this : Error(source, "{}", what());
  }

 private:
  Source source_;
};

/// The error for a name that is not among `known`: it offers the nearest one, or else lists them.
Error unknown_name(std::string_view kind, const Name& name,
                   std::span<const std::string_view> known);

}  // namespace einloom

#pragma once

#include <string>
#include <string_view>

namespace einloom {

/// Replaces the file in one step, so that a failure leaves an existing one whole. Throws Error.
void write_file(const std::string& path, std::string_view text);

/// Throws the Error that `write_file` would, as far as that shows without changing the file.
void check_writable(const std::string& path);

/// Adds all of `text` to a file that is open for appending, or else none of it. Throws Error.
void append_to_file(int descriptor, const std::string& path, std::string_view text);

}  // namespace einloom

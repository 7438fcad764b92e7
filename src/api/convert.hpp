#pragma once

#include <string>
#include <string_view>

#include "ir/network.hpp"

namespace einloom {

/// The text of a file: the whole network for "native", its layers and mappings for "maestro", its
/// only layer as a nest for "python", and that layer's mapping for "timeloop". Throws Error, with
/// the reason, if the format cannot express that.
std::string convert(const Network& network, std::string_view format);

/// The format that the ending of `path` names, or else "native".
std::string_view format_by_ending(const std::string& path);

/// Writes a mapped network in the format that the ending of `path` names. If that cannot express a
/// mapping, the Error says how to search for one, and an existing file stays whole.
void save(const Network& network, const std::string& path);

/// Throws the Errors of `save` that no mapping would cure, so that no search is run in vain.
void check_savable(const Network& network, const std::string& path);

}  // namespace einloom

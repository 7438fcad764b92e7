#pragma once

#include <string>
#include <vector>

#include "ir/design.hpp"

namespace einloom {

/// Notes what a design states but its cost does not reflect.
void note_unused(const Design& design, std::vector<std::string>& notes);
/// The same for whatever mapping a search will find.
void note_unused(const Architecture& architecture, std::vector<std::string>& notes);

/// Keeps the first of each.
void drop_repeats(std::vector<std::string>& notes);

}  // namespace einloom

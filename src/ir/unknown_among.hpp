#pragma once

#include <functional>
#include <vector>

#include "ir/error.hpp"

namespace einloom {

/// `unknown_name` for any range. `name_of` must refer to an item's name, and not copy it.
template <typename Items, typename NameOf = std::identity>
Error unknown_among(std::string_view kind, const Name& name, const Items& items,
                    NameOf name_of = {}) {
  std::vector<std::string_view> known;
  for (const auto& item : items) known.emplace_back(std::invoke(name_of, item));
  return unknown_name(kind, name, known);
}

}  // namespace einloom

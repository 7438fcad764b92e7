#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/timeloop/sections.hpp"

// Accelergy's tables, by the last part of each component's name.
namespace einloom::timeloop {

/// What the actions of one component cost, in pJ.
struct Actions {
  Source source;
  std::map<std::string, double, std::less<>> energies;

  /// That of the first of `names` that it has.
  std::optional<double> energy(Keywords names) const;
  /// Whether anything but leaking costs energy.
  bool any_priced() const;
};

struct Tables {
  /// An action that is listed several times has its largest energy.
  std::map<std::string, Actions> energies;
  std::map<std::string, double> areas;  ///< Square micrometres per instance.
  Source ert;                           ///< It has no file if there is no ERT.
  Source art;
};

Tables read_tables(const Sections& sections);

}  // namespace einloom::timeloop

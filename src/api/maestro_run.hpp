#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/maestro/hardware.hpp"
#include "formats/maestro/syntax.hpp"
#include "formats/maestro/writers.hpp"
#include "ir/network.hpp"

namespace einloom {

struct MaestroResult {
  std::vector<maestro::Row> rows;
  std::vector<LayerResult> failures;  ///< The layers that have no row.
  std::vector<std::string> notes;
};

/// Costs layers in MAESTRO's terms. As there, a buffer that is too small is no error.
MaestroResult run_maestro(std::span<const maestro::LayerText> layers,
                          const maestro::Hardware& hardware);

}  // namespace einloom

#pragma once

#include "model/gpu_block.hpp"

namespace einloom::model {

/// An estimate of the 32-bit registers that a thread needs. Where there are more to spare, a
/// compiler takes some of them to load further ahead.
Count count_registers(const GpuBlock& block);

}  // namespace einloom::model

#pragma once

#include <string_view>

#include "ir/architecture.hpp"
#include "ir/count.hpp"
#include "ir/error.hpp"

namespace einloom {

// Numbers as people write them: 12, 1_000, 1e6, 0.5. Decimals are read exactly. Each function
// throws an Error that calls the value `what`.

inline constexpr std::string_view kNumberAdvice =
    "write thousands as 1024 or 1_024, and a fraction as 0.5";

Count parse_count(const Name& value, std::string_view what, Count least = 1,
                  Count most = kMaxCount);
/// Zero, or from 1e-100 to 1e100.
double parse_real(const Name& value, std::string_view what);
/// A percentage, such as 5%, or else a fraction below 1.
double parse_share(const Name& value, std::string_view what);
/// With a unit (B, kB, MB, GB, TB, KiB, MiB, GiB, TiB), or else bytes.
Count parse_bytes(const Name& value, std::string_view what);
Rate parse_rate(const Name& value, std::string_view what);
bool parse_bool(const Name& value, std::string_view what);

}  // namespace einloom

#pragma once

#include "ir/error.hpp"

namespace einloom::record {

/// A mistake in a nest that is being run.
class Fault : public Error {
 public:
  enum class Kind { kMisuse, kOutside, kClosed, kCapacity };

  template <typename... Args>
  Fault(Kind kind, fmt::format_string<Args...> message, Args&&... args)
      : Error({}, message, std::forward<Args>(args)...), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace einloom::record

#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "ir/architecture.hpp"

namespace einloom::record {

struct TensorInfo {
  std::string name;
  std::vector<Count> shape;
  bool is_output = false;
  int bits = kDefaultBits;

  /// "A[1, 2]" for an address in row-major order.
  std::string element_text(Count address) const;
};

/// One tensor in one instance of a memory, in elements.
struct Account {
  Count reads = 0;
  Count writes = 0;
  Count held = 0;
  Count peak = 0;
  int bits = 0;
  bool forgotten = false;  ///< Not used since the ledger was reset.
};

/// What a running nest has done to one memory.
class Ledger {
 public:
  explicit Ledger(Level level) : level_(std::move(level)) {}

  const Level& level() const { return level_; }
  Account& account(const TensorInfo& tensor, const std::vector<Count>& instance);

  /// Throws a Fault if the memory has no room.
  void reserve(Account& account, const std::string& tensor, Count elements);
  void release(Account& account, Count elements);
  /// Forgets the past. What is held stays held.
  void reset();

  /// By tensor: reads and writes summed over instances, and the largest peak.
  std::map<std::string, Account> totals() const;
  double energy() const;
  /// For how long the busiest instance's port is busy.
  Count cycles() const;

 private:
  Level level_;
  std::map<std::vector<Count>, std::map<std::string, Account>> accounts_;
  Bits held_ = 0;
};

}  // namespace einloom::record

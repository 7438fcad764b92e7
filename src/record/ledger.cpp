#include "record/ledger.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/cost.hpp"
#include "record/fault.hpp"

namespace einloom::record {

std::string TensorInfo::element_text(Count address) const {
  std::vector<Count> coordinates(shape.size());
  for (std::size_t rank = shape.size(); rank-- > 0; address /= shape[rank]) {
    coordinates[rank] = address % shape[rank];
  }
  return formatted("{}[{}]", name, fmt::join(coordinates, ", "));
}

Account& Ledger::account(const TensorInfo& tensor, const std::vector<Count>& instance) {
  Account& account = accounts_[instance][tensor.name];
  account.forgotten = false;
  const Widths& widths = level_.memory()->bits;
  account.bits = widths.others.value_or(tensor.bits);
  for (const auto& [name, bits] : widths.named) {
    if (name.text == tensor.name) account.bits = bits;
  }
  return account;
}

void Ledger::reserve(Account& account, const std::string& tensor, Count elements) {
  const Bits needed = held_ + Bits{elements} * account.bits;
  const std::optional<Count> capacity = level_.memory()->capacity;
  if (capacity && needed > Bits{*capacity} * 8) {
    throw Fault(Fault::Kind::kCapacity,
                "memory '{}' needs {} B to hold this tile of '{}' too, but has {} B",
                level_.name.text, ceil_div(needed, Bits{8}), tensor, *capacity);
  }
  account.held = checked_add(account.held, elements);
  account.peak = std::max(account.peak, account.held);
  held_ = needed;
}

void Ledger::release(Account& account, Count elements) {
  held_ -= Bits{elements} * account.bits;
  account.held -= elements;
}

void Ledger::reset() {
  for (auto& [instance, tensors] : accounts_) {
    for (auto& [name, account] : tensors) {
      account.reads = account.writes = 0;
      account.peak = account.held;
      account.forgotten = account.held == 0;
    }
  }
}

std::map<std::string, Account> Ledger::totals() const {
  std::map<std::string, Account> sums;
  for (const auto& [instance, tensors] : accounts_) {
    for (const auto& [name, account] : tensors) {
      if (account.forgotten && account.peak == 0) continue;
      Account& sum = sums[name];
      sum.reads = checked_add(sum.reads, account.reads);
      sum.writes = checked_add(sum.writes, account.writes);
      sum.peak = std::max(sum.peak, account.peak);
      sum.bits = account.bits;
    }
  }
  return sums;
}

double Ledger::energy() const {
  double sum = 0;
  for (const auto& [name, account] : totals()) {
    sum += access_energy(*level_.memory(), account.reads, account.writes, account.bits);
  }
  return sum;
}

Count Ledger::cycles() const {
  PortLoad busiest;
  for (const auto& [instance, tensors] : accounts_) {
    Bits read = 0;
    Bits written = 0;
    for (const auto& [name, account] : tensors) {
      read += Bits{account.reads} * account.bits;
      written += Bits{account.writes} * account.bits;
    }
    busiest.include_instance(read, written);
  }
  return port_time(busiest, level_.bandwidth);
}

}  // namespace einloom::record

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ir/count.hpp"

namespace einloom::mapper {

/// A hash table in one array. A search makes millions of small entries, and a node for each would
/// cost more than the work that it saves. The key 0 is reserved.
template <typename Value>
class FlatMap {
 public:
  std::size_t size() const { return size_; }
  void clear() { *this = {}; }

  /// The key's value, until the next call, and whether the key is new.
  std::pair<Value&, bool> at(std::uint64_t key) {
    if (2 * size_ >= entries_.size()) grow();
    Entry& entry = place(key);
    const bool is_new = std::exchange(entry.key, key) == 0;
    size_ += is_new ? 1 : 0;
    return {entry.value, is_new};
  }

 private:
  struct Entry {
    std::uint64_t key = 0;
    Value value = {};
  };

  Entry& place(std::uint64_t key) {
    for (std::uint64_t slot = mix(0, key) >> 32;; ++slot) {
      Entry& entry = entries_[slot & (entries_.size() - 1)];
      if (entry.key == key || entry.key == 0) return entry;
    }
  }

  void grow() {
    const std::size_t size = entries_.empty() ? 16 : 2 * entries_.size();
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(size))) {
      if (entry.key != 0) place(entry.key) = entry;
    }
  }

  std::vector<Entry> entries_;
  std::size_t size_ = 0;
};

}  // namespace einloom::mapper

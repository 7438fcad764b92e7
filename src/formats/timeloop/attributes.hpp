#pragma once

#include <optional>

#include "formats/timeloop/hierarchy.hpp"
#include "ir/architecture.hpp"

namespace einloom::timeloop {

/// How a storage level's words are accessed.
struct WordLayout {
  int bits = 16;
  Count block = 1;    ///< Words in one access.
  Count cluster = 1;  ///< Instances that share one access.
};

/// The meaning of one component's attributes.
class Attributes {
 public:
  Attributes(const Component& component, Scopes& scopes) : component_(component), scopes_(scopes) {}

  std::optional<double> real(Keywords keys) const;
  std::optional<Count> count(Keywords keys, Count least = 1) const;
  int word_bits() const;
  bool is_dram() const;

  WordLayout layout() const;
  /// In words, before any is set aside for multiple buffering.
  std::optional<Count> size(const WordLayout& layout) const;
  Bandwidth bandwidth(int word_bits) const;

  /// Throws Error for one that prices or scales what einloom does not model.
  void check_modelled() const;
  /// Notes each number of its own that contradicts an attribute which takes precedence.
  void note_overruled(const WordLayout& layout, std::optional<Count> size, Notes& notes) const;
  /// Appends those, of its own or of the nodes around it, that nothing has read and that Timeloop
  /// would not read either. Call it once all components are built.
  void list_unused(bool is_storage, std::vector<Name>& unused) const;

 private:
  const Component& component_;
  Scopes& scopes_;
};

}  // namespace einloom::timeloop

#pragma once

#include <deque>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ir/error.hpp"

namespace einloom::yaml {

inline constexpr int kMaxNesting = 64;
inline constexpr std::size_t kMaxExpandedNodes = 4'000'000;

struct Node;

struct Entry {
  const Node* key = nullptr;
  const Node* value = nullptr;
};

/// A YAML value with its place in the file. Aliases and merge keys are already resolved.
struct Node {
  enum class Kind { kScalar, kList, kMap };

  Kind kind = Kind::kScalar;
  Source source;
  std::string text;
  std::string tag;  ///< Such as "!Container". Only Timeloop's files write any.
  bool anchored = false;
  std::vector<const Node*> items;
  std::vector<Entry> entries;
  // With each alias written out:
  int height = 0;
  std::size_t expanded_size = 1;  ///< Its nodes, of which a long text counts as several.

  /// The value of `key` in a map, or null.
  const Node* find(std::string_view key) const;

  // These throw an Error that calls the node `what`.
  const std::string& scalar(std::string_view what) const;
  const std::vector<const Node*>& list(std::string_view what) const;
  const std::vector<Entry>& map(std::string_view what) const;
  const Node& require(std::string_view key, std::string_view what) const;
  /// Checks that this is a map with no other keys than `known`.
  void allow(std::initializer_list<std::string_view> known, std::string_view what) const;

  Name name(std::string_view what) const { return {scalar(what), source}; }
  /// A list of names, or a single one.
  std::vector<Name> names(std::string_view what) const;
};

/// Straight or typographic.
bool starts_with_quote(std::string_view text);

/// In the plain one, null leaves a key out. Timeloop's adds tags, the recursive merge key `<<<`,
/// and anchors that later files can use.
enum class Dialect { kPlain, kTimeloop };

using Anchors = std::map<std::string, const Node*, std::less<>>;

/// Owns the nodes of some files.
class Documents {
 public:
  explicit Documents(Dialect dialect = Dialect::kPlain) : dialect_(dialect) {}

  /// The root of each document in `text`. Throws Error for bad syntax, a repeated key, what the
  /// dialect lacks, or input past the limits on nesting and alias expansion.
  std::vector<const Node*> parse(std::string_view text, const Source& file);

 private:
  Dialect dialect_;
  std::deque<Node> nodes_;
  Anchors anchors_;
};

}  // namespace einloom::yaml

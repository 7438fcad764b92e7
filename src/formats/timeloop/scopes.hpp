#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "formats/timeloop/fields.hpp"
#include "ir/count.hpp"

namespace einloom::timeloop {

/// A map whose keys an expression can name, inside the scope around it.
struct Scope {
  const yaml::Node* map = nullptr;
  const Scope* outer = nullptr;
};

/// A value in a file, with the scope in which its names are looked up.
struct Scoped {
  const yaml::Node* node = nullptr;
  const Scope* scope = nullptr;
};

/// A number (True is 1), a string, or a list or map.
using Value = std::variant<double, std::string, Scoped>;

/// The values of a design's attributes. Each is worked out when first asked for, so one that only
/// Accelergy reads may be any Python at all.
class Scopes {
 public:
  /// `variables` may be null.
  Scopes(const yaml::Node* variables, const yaml::Node& problem);

  const Scope* outermost() const { return &scopes_.front(); }
  /// `map` may be null.
  const Scope* open(const yaml::Node* map, const Scope* outer);
  /// Lets expressions refer to a node of the architecture by its name.
  void add_component(const std::string& name, Scoped component);
  /// A scalar for an expression that is only a part of a value in the file.
  const yaml::Node& keep(const Name& expression);

  // These throw an Error that calls the value `key`.
  /// Not negative.
  double real(Scoped value, std::string_view key);
  Count count(Scoped value, std::string_view key, Count least = 1);

  Value value_of(Scoped value);
  /// Whether anything has asked for this scalar so far.
  bool was_read(Scoped value) const { return known_.contains({value.node, value.scope}); }
  /// What `name` means in the expression at `user`.
  std::optional<Value> look_up(const std::string& name, Scoped user);

 private:
  std::deque<Scope> scopes_;
  std::map<std::string, Scoped> globals_;
  /// Without a value while it is being worked out.
  std::map<std::pair<const yaml::Node*, const Scope*>, std::optional<Value>> known_;
  int nesting_ = 0;
  Count keys_searched_ = 0;
  std::deque<yaml::Node> scalars_;
  yaml::Node spec_;
};

}  // namespace einloom::timeloop

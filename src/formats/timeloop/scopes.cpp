#include "formats/timeloop/scopes.hpp"

#include <cmath>

#include "formats/timeloop/expression.hpp"

namespace einloom::timeloop {
namespace {

constexpr Count kMaxKeysSearched = 50'000'000;
/// As for a plain number, so that products of these stay finite.
constexpr double kLargestReal = 1e100;
/// Expressions are worked out in doubles, which hold every whole number up to this.
constexpr double kLargestExact = 9007199254740992.0;

}  // namespace

Scopes::Scopes(const yaml::Node* variables, const yaml::Node& problem) {
  if (variables != nullptr) variables->map("'variables'");
  scopes_.push_back({variables, nullptr});
  spec_.kind = yaml::Node::Kind::kMap;
  spec_.entries.push_back({&keep({"problem"}), &problem});
  globals_["spec"] = {&spec_, outermost()};
  if (variables != nullptr) globals_["variables"] = {variables, outermost()};
}

const Scope* Scopes::open(const yaml::Node* map, const Scope* outer) {
  if (map != nullptr) map->map("'attributes'");
  return &scopes_.emplace_back(Scope{map, outer});
}

void Scopes::add_component(const std::string& name, Scoped component) {
  globals_.emplace(name, component);
}

const yaml::Node& Scopes::keep(const Name& expression) {
  yaml::Node& scalar = scalars_.emplace_back();
  scalar.source = expression.source;
  scalar.text = expression.text;
  return scalar;
}

double Scopes::real(Scoped value, std::string_view key) {
  const std::string& text = value.node->scalar(formatted("'{}'", key));
  const Value result = value_of(value);
  const double* number = std::get_if<double>(&result);
  if (number == nullptr || !std::isfinite(*number)) {
    throw Error(value.node->source, "'{}' must be a finite number, not '{}'", key, text);
  }
  if (*number > kLargestReal) {
    throw Error(value.node->source, "'{}' is over the limit of {}", key, kLargestReal);
  }
  if (*number < 0) {
    throw Error(value.node->source, "'{}' must not be negative, but is {}", key, *number);
  }
  return *number;
}

Count Scopes::count(Scoped value, std::string_view key, Count least) {
  const double number = real(value, key);
  const Source& source = value.node->source;
  if (number != std::floor(number) || number < static_cast<double>(least)) {
    throw Error(source, "'{}' must be a whole number of at least {}, not {}", key, least, number);
  }
  if (number >= kLargestExact) throw Error(source, "'{}' is over the limit of 2^53 - 1", key);
  return static_cast<Count>(number);
}

Value Scopes::value_of(Scoped value) {
  if (value.node->kind != yaml::Node::Kind::kScalar) return value;
  const auto [entry, is_new] = known_.try_emplace({value.node, value.scope});
  if (!is_new && !entry->second) {
    throw Error(value.node->source, "'{}' depends on its own value", value.node->text);
  }
  if (is_new) {
    entry->second = evaluate_expression(value, *this, nesting_);
  }
  return *entry->second;
}

std::optional<Value> Scopes::look_up(const std::string& name, Scoped user) {
  // A key further down the user's own map comes last: `width: width` means an outer width.
  std::optional<Scoped> later;
  for (const Scope* scope = user.scope; scope != nullptr; scope = scope->outer) {
    if (scope->map == nullptr) continue;
    keys_searched_ += std::ssize(scope->map->entries);
    if (keys_searched_ > kMaxKeysSearched) {
      throw Error(user.node->source, "there are too many names to look up; {}", kUseProcessedInput);
    }
    bool passed_user = false;
    for (const auto& [key, value] : scope->map->entries) {
      passed_user = passed_user || value == user.node;
      if (value == user.node || !is_one_of(key->text, {name})) continue;
      if (!passed_user) return value_of({value, scope});
      later = Scoped{value, scope};
    }
  }
  if (later) return value_of(*later);
  const auto global = globals_.find(name);
  return global != globals_.end() ? std::optional<Value>(global->second) : std::nullopt;
}

}  // namespace einloom::timeloop

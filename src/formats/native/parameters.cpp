#include "formats/native/parameters.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "formats/numbers.hpp"
#include "formats/text.hpp"

namespace einloom::native {
namespace {

bool starts_like_name(std::string_view text) {
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0;
}

bool is_name(std::string_view text) {
  return starts_like_name(text) &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

Error unknown_parameter(const Name& name, const Settings& known) {
  if (known.empty()) {
    return {name.source, "unknown parameter '{}'; the workload has no 'parameters'", name.text};
  }
  return {name.source, "unknown parameter '{}'; the workload has: {}", name.text,
          fmt::join(std::views::keys(known), ", ")};
}

}  // namespace

Parameters::Parameters(const yaml::Node* declared, const Settings& settings) : declared_(declared) {
  if (declared != nullptr) {
    for (const auto& [key, value] : declared->map("'parameters'")) {
      if (!is_name(key->text)) {
        throw Error(key->source, "a parameter's name is a letter, then letters, digits or '_'");
      }
      const std::string what = formatted("parameter '{}'", key->text);
      values_[key->text] = parse_count(value->name(what), what);
    }
  }
  for (const auto& [name, value] : settings) {
    if (!values_.contains(name)) throw unknown_parameter({name}, values_);
    if (value < 1) throw Error({}, "parameter '{}' must be at least 1, not {}", name, value);
    values_[name] = value;
  }
}

Count Parameters::size(const Name& text, std::string_view what) {
  Count product = 1;
  for (std::string& part : split(with_plain_signs(text.text), '*')) {
    const Name factor{std::move(part), text.source};
    if (factor.text.empty() || (starts_like_name(factor.text) && !is_name(factor.text))) {
      throw Error(text.source,
                  "{} must be a number, or a product of numbers and parameters such as 32*batch",
                  what);
    }
    const bool named = is_name(factor.text);
    if (named && !values_.contains(factor.text)) throw unknown_parameter(factor, values_);
    if (named) used_.insert(factor.text);
    const Count value = named ? values_[factor.text] : parse_count(factor, what);
    if (__builtin_mul_overflow(product, value, &product)) {
      throw Error(text.source, "{} is too large; the limit is {}", what, kMaxCount);
    }
  }
  return product;
}

void Parameters::check_all_used() const {
  if (declared_ == nullptr) return;
  for (const auto& [key, value] : declared_->entries) {
    if (used_.contains(key->text)) continue;
    throw Error(key->source, "no size names parameter '{}'; use it or remove it", key->text);
  }
}

}  // namespace einloom::native

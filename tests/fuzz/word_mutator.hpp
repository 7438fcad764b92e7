#pragma once

// Changes to bytes seldom leave a design valid. These change whole numbers, names and lines, and so
// reach what lies behind the reader.

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace einloom {

template <typename Belongs>
std::vector<std::string_view> runs_of(std::string_view text, const Belongs& belongs) {
  std::vector<std::string_view> runs;
  for (const char* at = text.begin(); (at = std::find_if(at, text.end(), belongs)) != text.end();) {
    at = runs.emplace_back(at, std::find_if_not(at, text.end(), belongs)).end();
  }
  return runs;
}

inline void mutate_words(std::string& text, std::minstd_rand& random) {
  constexpr std::array kNumbers{
      "0",    "1",       "2",          "3",   "7",    "64",   "1000",
      "4097", "1000003", "2147483648", "4e9", "1e15", "3e18", "9223372036854775807",
      "0.3",  "1e-18",   "1e100"};
  const auto pick = [&](const auto& items) { return items[random() % items.size()]; };
  const auto kind = random() % 4;
  const std::vector<std::string_view> runs = runs_of(text, [&](unsigned char c) {
    return kind == 0 ? c != '\n' : kind == 1 ? std::isalpha(c) != 0 : std::isdigit(c) != 0;
  });
  if (runs.empty()) return;
  const std::string_view old = pick(runs);
  std::string fresh(kind < 2 ? pick(runs) : pick(kNumbers));
  if (kind == 0) fresh = random() % 2 == 0 ? "" : fresh.append("\n").append(old);
  text.replace(old.data() - text.data(), old.size(), fresh);
}

}  // namespace einloom

// NOLINTNEXTLINE(misc-definitions-in-headers): a target has one source file.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 3 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string text(data, data + size);
  einloom::mutate_words(text, random);
  text.resize(std::min(text.size(), most));
  std::ranges::copy(text, data);
  return text.size();
}

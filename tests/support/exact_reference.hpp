// Exact sums by schoolbook binary arithmetic, one bit a word, sharing nothing with cuprim's.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "support/test.hpp"

namespace test {

/// The sum of finite `terms`, cut to `digits` bits with the last set if any that were cut are. From
/// there, rounding to two or more bits fewer is right.
inline long double sum_to_odd(const std::vector<double>& terms, int digits) {
  std::map<int, __int128_t> by_exponent;
  for (const double term : terms) {
    int exponent = 0;
    const auto mantissa = static_cast<std::int64_t>(std::ldexp(std::frexp(term, &exponent), 53));
    if (mantissa != 0) by_exponent[exponent - 53] += mantissa;
  }
  if (by_exponent.empty()) return 0;
  const int low = by_exponent.begin()->first;
  for (const int sign : {1, -1}) {
    std::vector<int> bits;
    __int128_t carry = 0;
    auto next = by_exponent.begin();
    for (int place = low; next != by_exponent.end() || (carry != 0 && carry != -1); ++place) {
      if (next != by_exponent.end() && next->first == place) carry += sign * (next++)->second;
      bits.push_back(static_cast<int>(carry & 1));
      carry >>= 1;
    }
    if (carry < 0) continue;
    while (!bits.empty() && bits.back() == 0) bits.pop_back();
    const int cut = std::max(static_cast<int>(bits.size()) - digits, 0);
    std::uint64_t kept = 0;
    for (int i = 0; i < static_cast<int>(bits.size()); ++i) {
      kept |= static_cast<std::uint64_t>(bits[i]) << std::max(i - cut, 0);
    }
    return sign * std::ldexp(static_cast<long double>(kept), low + cut);
  }
  return NAN;
}

/// What `scatter_add_exact` must make of finite data.
template <class T, class Index>
std::vector<T> exact_scatter(std::vector<T> out, const std::vector<Index>& indices,
                             const std::vector<T>& values) {
  std::map<std::size_t, std::vector<double>> bins;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    bins[indices[i]].push_back(static_cast<double>(values[i]));
  }
  for (auto& [bin, terms] : bins) {
    if (sum_to_odd(terms, 53) == 0) continue;
    terms.push_back(static_cast<double>(out[bin]));
    out[bin] = static_cast<T>(static_cast<double>(sum_to_odd(terms, sizeof(T) == 8 ? 64 : 53)));
  }
  return out;
}

/// Random finite bit patterns: every exponent is as likely as any other.
template <class T>
std::vector<T> any_finite(std::size_t count, unsigned seed = 1) {
  std::mt19937_64 random(seed);
  return tabulate<T>(count, [&](std::size_t) {
    T value;
    do {
      const std::uint64_t bits = random();
      std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    } while (!std::isfinite(static_cast<double>(value)));
    return value;
  });
}

template <class T>
std::vector<T> normal_values(std::size_t count, unsigned seed = 1) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  return tabulate<T>(count, [&](std::size_t) { return normal(random); });
}

}  // namespace test

// The reference for exact scatters, and values to try them on.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "support/float_shapes.hpp"
#include "support/kinds.hpp"
#include "support/test.hpp"

namespace test {

/// What `scatter_add_exact` must make of the data. Invalid indices are skipped.
template <class T, class Index, class Term = T>
std::vector<T> exact_scatter(std::vector<T> out, const std::vector<Index>& indices,
                             const std::vector<Term>& values) {
  std::map<std::size_t, std::vector<double>> bins;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const auto bin = static_cast<std::size_t>(indices[i]);
    if (bin < out.size()) bins[bin].push_back(static_cast<double>(values[i]));
  }
  for (auto& [bin, terms] : bins) {
    const long double sum = exact_sum(static_cast<double>(out[bin]), terms, shape_of<T>);
    out[bin] = static_cast<T>(static_cast<double>(sum));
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
std::vector<T> values_of(value_kind kind, std::size_t count) {
  std::mt19937_64 random(count);
  const auto unit = [&] { return (static_cast<double>(random() >> 12U) + 0.5) * 0x1p-52; };
  const double most = std::ldexp(0.5, shape_of<T>.overflow);
  return tabulate<T>(
      count, [&](std::size_t) { return std::clamp(value_of_kind(kind, unit), -most, most); });
}

template <class T>
std::vector<T> normal_values(std::size_t count, unsigned seed = 1) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  return tabulate<T>(count, [&](std::size_t) { return normal(random); });
}

}  // namespace test

// Seeded index patterns that between them reach every path of a scatter.
#pragma once

#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

#include "support/test.hpp"

namespace test {

enum class pattern { uniform, skewed, sorted, runs, two_hot, clustered };

inline constexpr pattern patterns[] = {pattern::uniform, pattern::skewed,  pattern::sorted,
                                       pattern::runs,    pattern::two_hot, pattern::clustered};

template <class Index = int>
std::vector<Index> make_indices(pattern kind, std::size_t count, std::size_t bins) {
  std::mt19937_64 random(count + bins);
  std::size_t run = 0;
  return tabulate<Index>(count, [&](std::size_t i) -> std::size_t {
    switch (kind) {
      case pattern::uniform:
        return random() % bins;
      case pattern::skewed:
        return (random() % bins >> random() % 24) * 40503 % bins;
      case pattern::sorted:
        return i * bins / count;
      case pattern::runs:
        return random() % 23 == 0 ? run = random() % bins : run;
      case pattern::clustered:
        return (i / 3000 * 1'000'003 + random() % 200) % bins;
      default:
        return random() % 2 * (bins - 1);
    }
  });
}

/// Whole numbers from -3 to 4, whose sums are exact in any order.
template <class T>
std::vector<T> small_values(std::size_t count) {
  std::mt19937 random(static_cast<unsigned>(count));
  return tabulate<T>(count, [&](std::size_t) { return static_cast<int>(random() % 8) - 3; });
}

/// The serial loop that a scatter replaces.
template <class T, class Index, class Value, class Combine>
std::vector<T> serial_scatter(std::vector<T> out, const std::vector<Index>& indices,
                              const std::vector<Value>& values, Combine combine) {
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const auto bin = static_cast<std::size_t>(indices[i]);
    if (bin < out.size()) out[bin] = static_cast<T>(combine(out[bin], static_cast<T>(values[i])));
  }
  return out;
}

}  // namespace test

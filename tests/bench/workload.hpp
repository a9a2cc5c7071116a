// The inputs of the benchmarks, as pure functions of the position, so both sides can make them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cuprim/core/config.hpp>
#include <string>
#include <vector>

#include "support/kinds.hpp"

namespace bench {

inline constexpr std::size_t grid_elements = std::size_t{1} << 26U;

/// The output function of the SplitMix64 generator.
CUPRIM_HOST_DEVICE inline std::uint64_t random_bits(std::uint64_t i, std::uint64_t seed) {
  std::uint64_t x = (i + (seed << 40U) + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

/// Uniform in (0, 1).
CUPRIM_HOST_DEVICE inline double random_unit(std::uint64_t i, std::uint64_t seed) {
  return (static_cast<double>(random_bits(i, seed) >> 12U) + 0.5) * 0x1p-52;
}

struct normal_values {
  CUPRIM_HOST_DEVICE double operator()(std::size_t i) const {
    return sqrt(-2 * log(random_unit(i, 1))) * cos(6.283185307179586 * random_unit(i, 2));
  }
};

struct values_of_kind {
  test::value_kind kind;
  double greatest = HUGE_VAL;  // for a type that has a short range

  CUPRIM_HOST_DEVICE double operator()(std::size_t i) const {
    std::uint64_t seed = 10;
    const double value = test::value_of_kind(kind, [&] { return random_unit(i, ++seed); });
    return fmax(fmin(value, greatest), -greatest);
  }
};

/// Exponents spread evenly over nearly all of `T`'s, short of those whose sums would overflow.
template <class T>
struct whole_range_values {
  CUPRIM_HOST_DEVICE double operator()(std::size_t i) const {
    const int reach = sizeof(T) == 8 ? 1000 : 110;
    return ldexp(normal_values{}(i),
                 static_cast<int>(random_bits(i, 4) % (2 * reach)) - reach - 10);
  }
};

enum class pattern { uniform, skewed, sorted, nearly_sorted, clustered };

/// The indices of one workload.
struct cell {
  pattern kind;
  std::size_t bins;
  std::size_t elements = grid_elements;

  CUPRIM_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    const auto count = static_cast<double>(bins);
    if (kind == pattern::sorted) return i * bins / elements;
    if (kind == pattern::nearly_sorted && random_bits(i, 5) % 100 != 0) {
      return (i * bins / elements + random_bits(i, 3) % 64) % bins;
    }
    if (kind == pattern::clustered)
      return (random_bits(i / 4096, 5) % bins + random_bits(i, 3) % 256) % bins;
    if (kind != pattern::skewed) return static_cast<std::size_t>(random_unit(i, 3) * count);
    return (static_cast<std::size_t>(pow(count + 1, random_unit(i, 3))) - 1) * 2654435761U % bins;
  }

  [[nodiscard]] std::string name() const {
    const char* const names[] = {"uniform ", "skewed ", "sorted ", "nearly sorted ", "clustered "};
    return names[static_cast<int>(kind)] + count_name(bins);
  }

  static std::string count_name(std::size_t count) {
    if (count <= 4096 || (count & (count - 1)) != 0) return std::to_string(count);
    return "2^" + std::to_string(std::ilogb(static_cast<double>(count)));
  }
};

/// The 16 cells of the scatter grid.
inline std::vector<cell> scatter_grid(std::size_t elements = grid_elements) {
  std::vector<cell> grid{{pattern::uniform, 1, elements}};
  for (const pattern kind : {pattern::uniform, pattern::skewed, pattern::sorted}) {
    for (const unsigned bits : {8U, 12U, 16U, 20U, 24U}) {
      grid.push_back({kind, std::size_t{1} << bits, elements});
    }
  }
  return grid;
}

/// Where the 8 by 8 terms of each hexahedron of a cube go, in a sparse matrix stored by rows.
struct assembly_indices {
  static constexpr std::size_t side = 96;
  static constexpr std::size_t cells = side * side * side;
  static constexpr std::size_t line = 3 * side + 1;  // entries of the matrix of one line of cells
  bool shuffled;

  CUPRIM_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    const std::size_t place = shuffled ? i / 64 * 546'817 % cells : i / 64;
    std::size_t row_start = 0;
    std::size_t in_row = 0;
    std::size_t row_length = 1;
    for (std::size_t axis = 0, rest = place, before = 1; axis < 3;
         ++axis, rest /= side, before *= line) {
      const std::size_t row = rest % side + (i >> (axis + 3) & 1U);
      const std::size_t column = rest % side + (i >> axis & 1U);
      const std::size_t neighbours = row == 0 || row == side ? 2 : 3;
      row_start = row_start * neighbours + (row == 0 ? 0 : 3 * row - 1) * before;
      in_row += (row == 0 ? column : column + 1 - row) * row_length;
      row_length *= neighbours;
    }
    return row_start + in_row;
  }
};

}  // namespace bench

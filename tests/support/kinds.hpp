// The five kinds of values that real sums have. Exact sums must be as right and as fast on each.
#pragma once

#include <cmath>
#include <cuprim/core/config.hpp>

namespace test {

enum class value_kind { normal, product, lognormal, twelve_decades, probabilities };

inline constexpr value_kind value_kinds[] = {value_kind::normal, value_kind::product,
                                             value_kind::lognormal, value_kind::twelve_decades,
                                             value_kind::probabilities};
inline constexpr const char* value_kind_names[] = {"normal", "product", "lognormal",
                                                   "twelve decades", "probabilities"};

/// A value of a kind. Each call of `unit()` gives a fresh number that is uniform in (0, 1).
CUPRIM_DETAIL_CALLS_USER
template <class Unit>
CUPRIM_HOST_DEVICE double value_of_kind(value_kind kind, Unit unit) {
  const double radius = sqrt(-2 * log(unit()));
  const double angle = 6.283185307179586 * unit();
  const double z = radius * cos(angle);
  switch (kind) {
    case value_kind::product:
      return z * radius * sin(angle);
    case value_kind::lognormal:
      return unit() < 0.5 ? exp(3 * z) : -exp(3 * z);
    case value_kind::twelve_decades:
      return z * pow(10.0, -12 * unit());
    case value_kind::probabilities:
      return exp(-10 * z * z);
    default:
      return z;
  }
}

}  // namespace test

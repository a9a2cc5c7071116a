// The exponential and the logarithm, in strict arithmetic. Those of the standard library differ
// between the host and the device, and with flags. Both are within 4 units in the last place.
#pragma once

#include <cuprim/bits/detail/strict.hpp>

namespace cuprim::detail {

/// The terms of a power series from `Power` to `Degree`, over x^`Power`.
template <class Series, int Degree, int Power = 0, class Real>
CUPRIM_HOST_DEVICE strict<Real> polynomial([[maybe_unused]] strict<Real> x) {
  constexpr auto coefficient = static_cast<Real>(Series::coefficient(Power));
  if constexpr (Power == Degree) {
    return coefficient;
  } else {
    return detail::polynomial<Series, Degree, Power + 1>(x) * x + coefficient;
  }
}

struct exp_series {
  CUPRIM_HOST_DEVICE static constexpr double coefficient(int power) {
    double factorial = 1;
    for (int k = 2; k <= power; ++k) factorial *= k;
    return 1 / factorial;
  }
};

/// Of atanh(s) / s, in powers of s^2.
struct atanh_series {
  CUPRIM_HOST_DEVICE static constexpr double coefficient(int power) {
    return 1.0 / (2 * power + 1);
  }
};

/// Exponentials are 2^this times too large, so that all that could add up to a normal number are
/// normal themselves.
inline constexpr int exp_scale = 64;

/// `exp(x)` times 2^`exp_scale`, for `x <= 0`. It is 0 where it would be close to subnormal.
template <class Real>
CUPRIM_HOST_DEVICE Real scaled_exp(strict<Real> x) {
  constexpr bool is_double = sizeof(Real) == 8;
  constexpr int fraction_bits = float_format<Real>::fraction_bits;
  constexpr Real reach = is_double ? 750 : 130;
  // Adding this rounds to a whole number, which the lowest bits of the sum then hold.
  constexpr auto rounder = static_cast<Real>(bits_of<Real>{3} << (fraction_bits - 1));
  // The first part of log(2) is so short that its multiples are exact.
  constexpr auto high = static_cast<Real>(is_double ? 0x1.62e42feep-1 : 0x1.62e4p-1);
  constexpr auto low = static_cast<Real>(is_double ? 0x1.a39ef35793c76p-33 : 0x1.7f7d1cp-20);

  const strict<Real> rounded = x * static_cast<Real>(1.4426950408889634) + rounder;
  const strict<Real> doublings = rounded - rounder;
  const strict<Real> rest = x - doublings * high - doublings * low;
  const strict<Real> near_one = detail::polynomial<exp_series, is_double ? 13 : 6>(rest);
  const auto bits = detail::to_bits(near_one.value) +
                    ((detail::to_bits(rounded.value) + exp_scale) << fraction_bits);
  return detail::from_bits<Real>(detail::magnitude_bits(x.value) <= detail::to_bits(reach) ? bits
                                                                                           : 0);
}

/// `log(1 + x)`, for a finite `x >= 0`.
template <class Real>
CUPRIM_HOST_DEVICE strict<Real> log_one_plus(strict<Real> x) {
  constexpr int fraction_bits = float_format<Real>::fraction_bits;
  constexpr auto root_half = static_cast<Real>(0.7071067811865476);
  constexpr Real one = 1;

  // 1 + x is (1 + f) times 2^doublings, with 1 + f within a factor of sqrt(2) of 1.
  const auto bits = detail::to_bits((x + one).value);
  const auto doublings = (bits - detail::to_bits(root_half)) >> fraction_bits;
  const strict<Real> f =
      doublings == 0
          ? x
          : strict<Real>(detail::from_bits<Real>(bits - (doublings << fraction_bits))) - one;
  // log(1 + f) is 2 atanh(s), where s is f / (2 + f).
  const strict<Real> twice_s = f / (f * (one / 2) + one);
  const strict<Real> series =
      detail::polynomial<atanh_series, sizeof(Real) == 8 ? 10 : 4>(twice_s * twice_s * (one / 4));
  return strict<Real>(static_cast<Real>(static_cast<int>(doublings))) *
             static_cast<Real>(0.6931471805599453) +
         twice_s * series;
}

}  // namespace cuprim::detail

// Floats as bit fields. Tests on the bits hold under fast-math flags, which tests on values do not.
#pragma once

#include <cuprim/bits/bit_cast.hpp>

namespace cuprim::detail {

template <class T>
inline constexpr int fraction_bits_of = std::is_same_v<T, double>   ? 52
                                        : std::is_same_v<T, float>  ? 23
                                        : std::is_same_v<T, __half> ? 10
                                                                    : 7;

template <class T>
struct float_format {
  static_assert(is_float<T>);
  using bits = bits_of<T>;

  static constexpr int fraction_bits = fraction_bits_of<T>;
  static constexpr bits sign = sign_bit<T>;
  static constexpr bits magnitude = sign - 1;
  static constexpr bits fraction = (bits{1} << fraction_bits) - 1;
  static constexpr bits infinity = magnitude - fraction;
  static constexpr bits quiet_nan = infinity | (bits{1} << (fraction_bits - 1));
  static constexpr int bias = static_cast<int>(infinity >> fraction_bits) / 2;
};

/// The bits without the sign. They rise with the size of the number.
template <class T>
CUPRIM_HOST_DEVICE bits_of<T> magnitude_bits(T value) {
  return detail::to_bits(value) & float_format<T>::magnitude;
}

template <class T>
CUPRIM_HOST_DEVICE bool is_zero(T value) {
  return detail::magnitude_bits(value) == 0;
}

template <class T>
CUPRIM_HOST_DEVICE bool is_nan(T value) {
  return detail::magnitude_bits(value) > float_format<T>::infinity;
}

template <class T>
CUPRIM_HOST_DEVICE bool is_finite(T value) {
  return detail::magnitude_bits(value) < float_format<T>::infinity;
}

template <class T>
CUPRIM_HOST_DEVICE bool has_sign(T value) {
  return (detail::to_bits(value) & sign_bit<T>) != 0;
}

/// Of the leading bit. That of zero and the subnormals is one below the least normal number's.
template <class T>
CUPRIM_HOST_DEVICE int exponent_of(T value) {
  using format = float_format<T>;
  return static_cast<int>(detail::magnitude_bits(value) >> format::fraction_bits) - format::bias;
}

/// For the exponent of a normal number.
template <class T>
CUPRIM_HOST_DEVICE T power_of_two(int exponent) {
  using format = float_format<T>;
  return detail::from_bits<T>(static_cast<bits_of<T>>(exponent + format::bias)
                              << format::fraction_bits);
}

}  // namespace cuprim::detail

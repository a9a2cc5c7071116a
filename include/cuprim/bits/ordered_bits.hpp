// A one-to-one map from numbers to unsigned integers that keeps their order.
#pragma once

#include <cuprim/bits/bit_cast.hpp>

namespace cuprim {
namespace detail {

template <class T>
inline constexpr bool has_order = passes<detail::unless(is_number<T>, misuse::ordered_bits_type)>;

}  // namespace detail

/// An unsigned integer of the same width that compares as `value` does. Floats take IEEE 754's
/// total order: negative NaNs, -inf ... -0, +0 ... +inf, positive NaNs.
template <class T>
CUPRIM_HOST_DEVICE detail::bits_of<T> to_ordered_bits(T value) {
  if constexpr (detail::has_order<T>) {
    using bits = detail::bits_of<T>;
    const bits raw = detail::to_bits(value);
    if constexpr (detail::is_float<T>) {
      if ((raw & detail::sign_bit<T>) != 0) return static_cast<bits>(~raw);
    }
    if constexpr (detail::is_float<T> || detail::is_signed_integer<T>) {
      return static_cast<bits>(raw ^ detail::sign_bit<T>);
    } else {
      return raw;
    }
  } else {
    return {};
  }
}

/// The inverse of `to_ordered_bits`.
template <class T>
CUPRIM_HOST_DEVICE T from_ordered_bits(detail::bits_of<T> ordered) {
  if constexpr (detail::is_float<T>) {
    if ((ordered & detail::sign_bit<T>) == 0) return detail::from_bits<T>(~ordered);
  }
  if constexpr (!detail::has_order<T>) {
    return {};
  } else if constexpr (detail::is_float<T> || detail::is_signed_integer<T>) {
    return detail::from_bits<T>(ordered ^ detail::sign_bit<T>);
  } else {
    return detail::from_bits<T>(ordered);
  }
}

}  // namespace cuprim

// The two 32-bit halves of an 8-byte value.
#pragma once

#include <cuprim/bits/bit_cast.hpp>

namespace cuprim {
namespace detail {

template <class T>
inline constexpr bool has_two_words = passes<unless(sizeof(T) == 8, misuse::word_size)>;

}  // namespace detail

/// Bits 32 to 63; for a double, what `__double2hiint` gives.
template <class T>
CUPRIM_HOST_DEVICE std::uint32_t high_word(const T& value) {
  if constexpr (detail::has_two_words<T>) {
    return static_cast<std::uint32_t>(detail::to_bits(value) >> 32U);
  } else {
    return {};
  }
}

/// Bits 0 to 31; for a double, what `__double2loint` gives.
template <class T>
CUPRIM_HOST_DEVICE std::uint32_t low_word(const T& value) {
  if constexpr (detail::has_two_words<T>) {
    return static_cast<std::uint32_t>(detail::to_bits(value));
  } else {
    return {};
  }
}

/// Rejoins the halves; for a double, what `__hiloint2double` gives.
template <class T>
CUPRIM_HOST_DEVICE T from_words(std::uint32_t high, std::uint32_t low) {
  if constexpr (detail::has_two_words<T>) {
    return detail::from_bits<T>((std::uint64_t{high} << 32U) | low);
  } else {
    return {};
  }
}

}  // namespace cuprim

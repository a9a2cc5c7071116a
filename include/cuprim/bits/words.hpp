// The two 32-bit halves of an 8-byte value.
#pragma once

#include <cstdint>
#include <cuprim/bits/bit_cast.hpp>

namespace cuprim {

/// Bits 32 to 63; for a double, what `__double2hiint` gives.
template <class T>
CUPRIM_HOST_DEVICE std::uint32_t high_word(const T& value) {
  static_assert(sizeof(T) == 8, "cuprim: high_word needs an 8-byte type");
  return static_cast<std::uint32_t>(detail::to_bits(value) >> 32U);
}

/// Bits 0 to 31; for a double, what `__double2loint` gives.
template <class T>
CUPRIM_HOST_DEVICE std::uint32_t low_word(const T& value) {
  static_assert(sizeof(T) == 8, "cuprim: low_word needs an 8-byte type");
  return static_cast<std::uint32_t>(detail::to_bits(value));
}

/// Rejoins the halves; for a double, what `__hiloint2double` gives.
template <class T>
CUPRIM_HOST_DEVICE T from_words(std::uint32_t high, std::uint32_t low) {
  static_assert(sizeof(T) == 8, "cuprim: from_words needs an 8-byte type");
  return detail::from_bits<T>((std::uint64_t{high} << 32U) | low);
}

}  // namespace cuprim

// 128-bit integers and bit counts.
#pragma once

#include <cuprim/core/config.hpp>

#if defined(__SIZEOF_INT128__) && !defined(CUPRIM_DETAIL_STANDARD_CXX)
namespace cuprim::detail {
using int128 = __int128_t;
using uint128 = __uint128_t;
}  // namespace cuprim::detail
#else
#include <cuprim/core/detail/compiler/wide_integer.hpp>
namespace cuprim::detail {
using int128 = wide_integer<true>;
using uint128 = wide_integer<false>;
}  // namespace cuprim::detail
#endif

namespace cuprim::detail {

/// The number of bits in `x`, which is not zero.
template <class Unsigned>
CUPRIM_HOST_DEVICE int bit_length(Unsigned x) {
  if constexpr (sizeof(x) == 16) {
    const auto high = static_cast<std::uint64_t>(x >> 64U);
    return high != 0 ? 64 + bit_length(high) : bit_length(static_cast<std::uint64_t>(x));
  } else {
#if defined(__CUDA_ARCH__)
    return 64 - __clzll(static_cast<long long>(x));
#elif defined(CUPRIM_DETAIL_GNU)
    return 64 - __builtin_clzll(x);
#else
    std::uint64_t rest = x;
    int length = 1;
    for (int step = 32; step != 0; step /= 2) {
      if (rest >> step == 0) continue;
      rest >>= step;
      length += step;
    }
    return length;
#endif
  }
}

/// The position of the lowest bit that is set in `x`, which is not zero.
CUPRIM_DETAIL_HOST inline unsigned lowest_bit(std::uint64_t x) {
#if defined(CUPRIM_DETAIL_GNU) && !defined(__CUDA_ARCH__)
  return static_cast<unsigned>(__builtin_ctzll(x));
#else
  return static_cast<unsigned>(bit_length(x ^ (x - 1)) - 1);
#endif
}

}  // namespace cuprim::detail

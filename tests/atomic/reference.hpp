// What each atomic operation should do, written with none of cuprim's code.
#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>
#include <vector>

#include "support/test.hpp"

namespace test {

// clang-format off
enum class action {
  load, store, exchange, cas_hit, cas_miss, update, add, sub, mul,  // on every number
  min, max,                                                        // on ordered ones
  fmin, fmax,                                                      // on floats
  bit_and, bit_or, bit_xor, inc, dec, inc_wrap, dec_wrap, add_sat, sub_sat,
  count
};
// clang-format on

template <class T>
inline constexpr bool is_whole =
    std::is_integral_v<T> || std::is_same_v<T, __int128_t> || std::is_same_v<T, __uint128_t>;

template <class T>
inline constexpr T lowest =
    T(-1) < T(1) ? static_cast<T>(__uint128_t{1} << (8 * sizeof(T) - 1)) : 0;
template <class T>
inline constexpr T highest = static_cast<T>(~lowest<T>);

template <class T>
T integer_result(action what, T old, T operand) {
  const __uint128_t mask = ~__uint128_t{0} >> (128 - 8 * sizeof(T));
  const __uint128_t a = static_cast<__uint128_t>(old) & mask;
  const __uint128_t b = static_cast<__uint128_t>(operand) & mask;
  const bool negative = operand != 0 && !(operand > 0);
  switch (what) {
      // clang-format off
    case action::add: return static_cast<T>(a + b);
    case action::sub: return static_cast<T>(a - b);
    case action::mul: return static_cast<T>(a * b);
    case action::min: return operand < old ? operand : old;
    case action::max: return operand > old ? operand : old;
    case action::bit_and: return static_cast<T>(a & b);
    case action::bit_or: return static_cast<T>(a | b);
    case action::bit_xor: return static_cast<T>(a ^ b);
    case action::inc: return static_cast<T>(a + 1);
    case action::dec: return static_cast<T>(a - 1);
    case action::inc_wrap: return static_cast<T>(a >= b ? 0 : a + 1);
    case action::dec_wrap: return static_cast<T>(a == 0 || a > b ? b : a - 1);
    // clang-format on
    case action::add_sat:
      if (negative) return old < lowest<T> - operand ? lowest<T> : static_cast<T>(a + b);
      return old > highest<T> - operand ? highest<T> : static_cast<T>(a + b);
    default:
      if (negative) return old > highest<T> + operand ? highest<T> : static_cast<T>(a - b);
      return old < lowest<T> + operand ? lowest<T> : static_cast<T>(a - b);
  }
}

/// Narrower floats are computed in double, from which rounding again is harmless.
template <class T>
T float_result(action what, T old, T operand) {
  const auto a = static_cast<double>(old);
  const auto b = static_cast<double>(operand);
  if (what == action::add) return static_cast<T>(a + b);
  if (what == action::sub) return static_cast<T>(a - b);
  if (what == action::mul) return static_cast<T>(a * b);
  const bool nan_wins = what == action::min || what == action::max;
  if (std::isnan(a)) return nan_wins ? old : operand;
  if (std::isnan(b)) return nan_wins ? operand : old;
  const bool a_is_less = a < b || (a == b && std::signbit(a));
  return a_is_less == (what == action::min || what == action::fmin) ? old : operand;
}

template <class T>
T result_of(action what, T old, T operand) {
  if (what == action::load || what == action::cas_miss) return old;
  if (what <= action::update) return operand;
  if constexpr (is_whole<T>) {
    return integer_result(what, old, operand);
  } else {
    return float_result(what, old, operand);
  }
}

template <class T>
std::vector<T> edge_values() {
  if constexpr (sizeof(T) == 1) {
    return tabulate<T>(256, [](std::size_t i) { return i; });
  } else if constexpr (is_whole<T>) {
    const auto halves = static_cast<T>(__uint128_t{1} << (4 * sizeof(T)));
    const auto mixed = static_cast<T>(__uint128_t{0x0123456789abcdef} << 64U | 0xfedcba9876543210);
    return {0,
            1,
            2,
            9,
            10,
            T(-1),
            T(-2),
            lowest<T>,
            highest<T>,
            T(lowest<T> + 1),
            mixed,
            halves,
            T(halves - 1)};
  } else {
    // The smallest and largest numbers of half, bf16, float and double.
    std::vector<T> all;
    for (const double x :
         {0.0, 1.0, 1.5, 0.1, 511.0, 0x1p-24, 65504.0, 0x1p-133, 0x1.fep127, 0x1p-149, 0x1p-126,
          0x1.fffffep127, 0x1p-1074, 0x1.fffffffffffffp1023, HUGE_VAL, std::nan("")}) {
      all.push_back(static_cast<T>(x));
      all.push_back(all.back());
      reinterpret_cast<unsigned char*>(&all.back())[sizeof(T) - 1] ^= 0x80U;
    }
    return all;
  }
}

/// Whether `got` is a right result. Any NaN will do for another, and float sums may be flushed.
template <class T>
bool is_right(action what, T old, T operand, T got) {
  const T expected = result_of(what, old, operand);
  if (same_bits(got, expected)) return true;
  if constexpr (!is_whole<T>) {
    if (what > action::update && std::isnan(static_cast<double>(expected))) {
      return std::isnan(static_cast<double>(got));
    }
  }
  if constexpr (std::is_same_v<T, float>) {
    const auto flush = [](float x) { return std::fpclassify(x) == FP_SUBNORMAL ? x * 0 : x; };
    return (what == action::add || what == action::sub) &&
           same_bits(got, flush(result_of(what, flush(old), flush(operand))));
  } else {
    return false;
  }
}

}  // namespace test

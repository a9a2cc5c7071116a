// Divides exact sums by counts, rounding once. Like the sums, it is all done in integers.
#pragma once

#include <cuprim/atomic/detail/exact/round.hpp>

namespace cuprim::detail {

/// Counts are below this, which leaves a quotient of 63 bits enough for a float.
inline constexpr std::uint64_t max_divisor = std::uint64_t{1} << 37U;

/// `number`, with its leading bit moved to the second highest of a `Word`.
template <class Word, class Unsigned>
CUPRIM_HOST_DEVICE unrounded<Word> normalized(unrounded<Unsigned> number) {
  const int excess = detail::bit_length(number.size) + 1 - static_cast<int>(8 * sizeof(Word));
  const Unsigned kept = number.size >> greater(excess, 0);
  const Word sticky = kept << greater(excess, 0) != number.size ? 1 : 0;
  return {number.negative, static_cast<Word>(kept) << greater(-excess, 0) | sticky,
          number.exponent + excess};
}

template <class T>
inline constexpr bool has_short_quotient = is_float<T> && sizeof(T) <= 4;

/// Sets `out` to `sum / count`: the nearest float, or toward zero for an integer of up to 64 bits,
/// which stops at its limits. A sum of zero gives +0, whatever the count.
template <class T, class Unsigned>
CUPRIM_HOST_DEVICE void set_quotient(T& out, unrounded<Unsigned> sum, std::uint64_t count) {
  using word = std::conditional_t<has_short_quotient<T>, std::uint64_t, uint128>;
  if (sum.size == 0) return detail::set_bits(out, 0);
  const auto [negative, size, exponent] = detail::normalized<word>(sum);
  const word quotient = size / count;
  if constexpr (is_float<T>) {
    const word sticky = quotient * count != size ? 1 : 0;
    detail::set_bits(
        out, detail::nearest<T>(negative, quotient | sticky, exponent + exact_format<T>::point));
  } else {
    // The quotient has 90 bits or more, so even unshifted it is past any limit.
    const auto whole =
        static_cast<int128>(quotient >> detail::lesser(detail::greater(-exponent, 0), 127));
    out = detail::saturated<T>(negative ? -whole : whole);
  }
}

/// An output for an exact sum, which sets a `T` to that sum over `count`.
template <class T>
struct mean_ref {
  T* mean;
  std::uint64_t count;

  template <class Unsigned>
  CUPRIM_HOST_DEVICE void divide(unrounded<Unsigned> sum) const {
    detail::set_quotient(*mean, sum, count);
  }

  /// For a result of `infinities_in`. An integer takes a NaN as 0.
  CUPRIM_HOST_DEVICE void set_not_finite(std::int64_t infinities) const {
    if constexpr (is_float<T>) {
      detail::set_bits(*mean, detail::not_finite<T>(infinities));
    } else {
      const int128 beyond = int128{1} << 64U;
      *mean = detail::saturated<T>(infinities == plus_infinity    ? beyond
                                   : infinities == minus_infinity ? -beyond
                                                                  : int128{0});
    }
  }
};

/// Four digits reach from any sum whose mean fits 64 bits down to below its point.
template <class T>
inline constexpr int digits_for<mean_ref<T>> = has_short_quotient<T> ? 3 : 4;

}  // namespace cuprim::detail

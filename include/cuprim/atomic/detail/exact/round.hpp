// Turns exact sums back into floats, rounding once to nearest even. Results travel as bits, since
// under -ffast-math clang assumes that no function returns an infinity or a NaN.
#pragma once

#include <cuprim/atomic/detail/exact/term.hpp>

namespace cuprim::detail {

template <class T>
CUPRIM_HOST_DEVICE void set_bits(T& out, std::uint64_t word) {
  const auto bits = static_cast<bits_of<T>>(word);
  uninitialized<T> local;  // `memcpy` to `out` itself would go byte by byte on the GPU
  ::memcpy(static_cast<void*>(&local.value), &bits, sizeof(T));
  out = local.value;
}

/// The `T` nearest to `size` times 2^`shift` subnormals, with a sign. `size` is not zero.
template <class T, class Unsigned>
CUPRIM_HOST_DEVICE std::uint64_t nearest(bool negative, Unsigned size, int shift) {
  using format = exact_format<T>;
  const int length = detail::bit_length(size);
  const int excess = detail::greater(length - format::precision, -shift);
  std::uint64_t mantissa = 0;
  if (excess <= 0) {
    mantissa = static_cast<std::uint64_t>(size) << -excess;
  } else if (excess >= length) {  // below the least subnormal, which it takes over half to reach
    mantissa = excess == length && (size & (size - 1)) != 0 ? 1 : 0;
  } else {
    const Unsigned just_below_half = (Unsigned{1} << (excess - 1)) - 1;
    mantissa =
        static_cast<std::uint64_t>((size + just_below_half + (size >> excess & 1U)) >> excess);
  }
  // Adding, where one would expect an or, lets the mantissa's leading bit raise the exponent.
  const auto exponent =
      static_cast<std::uint64_t>(detail::lesser(shift + excess, format::max_exponent));
  const std::uint64_t bits =
      detail::lesser((exponent << format::fraction_bits) + mantissa, format::infinity);
  return bits | (negative ? format::sign : 0);
}

/// One subnormal of `T` is 2^this subnormals of `Wide`.
template <class T, class Wide>
inline constexpr int subnormal_shift = exact_format<Wide>::point - exact_format<T>::point;

/// Zero gives +0.
template <class T, class Wide>
CUPRIM_HOST_DEVICE std::uint64_t nearest(const exact_term<Wide>& sum) {
  if (sum.whole == 0) return 0;
  return detail::nearest<T>(sum.whole < 0, detail::to_bits(sum.whole < 0 ? -sum.whole : sum.whole),
                            sum.shift - subnormal_shift<T, Wide>);
}

/// A finite float as a `T` that is no wider.
template <class T, class Wide>
CUPRIM_HOST_DEVICE T narrowed(Wide value) {
  // Before sm_90, this conversion goes by way of floats, which a flag may flush.
  if constexpr (sizeof(Wide) == 8 && std::is_same_v<T, __nv_bfloat16>) {
    const auto sign = detail::has_sign(value) ? sign_bit<T> : 0;
    return detail::from_bits<T>(detail::nearest<T>(exact_term<double>::of(value)) | sign);
  } else {
    return detail::convert<T>(value);
  }
}

/// `size` times 2^`exponent`, with a sign. An odd `size` may stand for any number within 1 of it.
template <class Unsigned>
struct unrounded {
  bool negative;
  Unsigned size;
  int exponent;
};

/// `a` times 2^`a_exponent`, plus the same of `b`. Neither is zero.
CUPRIM_HOST_DEVICE inline unrounded<uint128> sum_of_two(std::int64_t a, int a_exponent,
                                                        std::int64_t b, int b_exponent) {
  const auto length = [](std::int64_t x) {
    return detail::bit_length(detail::to_bits(x < 0 ? ~x : x) | 1U);
  };
  // The greater goes near the top of 128 bits. If the other loses bits there, it is far smaller.
  const int exponent = greater(a_exponent + length(a), b_exponent + length(b)) - 124;
  const auto aligned = [](std::int64_t x, int up) {
    if (up >= 0) return detail::scaled_up(int128{x}, up);
    const int down = lesser(-up, 63);
    return int128{x >> down | (detail::scaled_up(x >> down, down) != x ? 1 : 0)};
  };
  const int128 sum = aligned(a, a_exponent - exponent) + aligned(b, b_exponent - exponent);
  return {sum < 0, detail::to_bits(sum < 0 ? -sum : sum), exponent};
}

/// How many of a sum's leading digits decide an output. Two hold at least 31 bits.
template <class Out>
inline constexpr int digits_for = sizeof(Out) == 8 ? 3 : 2;

/// Passes carries upwards through a sum's limbs, giving one signed 32-bit digit for each.
struct carry_chain {
  std::int64_t carry = 0;

  /// Any limb will do, since its upper half goes straight to the carry.
  CUPRIM_HOST_DEVICE std::int32_t next(std::int64_t limb) {
    const std::int64_t lower = (limb & 0xffffffff) + carry;
    const auto digit = static_cast<std::int32_t>(lower);
    carry = (limb >> 32U) + ((lower - digit) >> 32U);
    return digit;
  }
};

/// Watches the digits of a sum of `Wide`s go by, lowest first, and keeps what rounding to `T`
/// needs: the highest few, and the sign of all below them.
template <class T, class Wide>
class leading_digits {
  static constexpr int kept = digits_for<T>;
  using magnitude = std::conditional_t<kept == 2, std::uint64_t, uint128>;

 public:
  CUPRIM_HOST_DEVICE void push(int limb, std::int32_t digit) {
    if (recent_[kept - 1] != 0) recent_[kept] = recent_[kept - 1];
    CUPRIM_DETAIL_UNROLL
    for (int i = kept - 1; i > 0; --i) recent_[i] = recent_[i - 1];
    recent_[0] = digit;
    if (digit == 0) return;
    leading_ = recent_;
    top_limb_ = limb;
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_zero() const { return leading_[0] == 0; }

  [[nodiscard]] CUPRIM_HOST_DEVICE unrounded<magnitude> value() const {
    const bool negative = leading_[0] < 0;
    magnitude size = 0;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < kept; ++i) size = (size << 32U) + static_cast<magnitude>(leading_[i]);
    if (negative) size = 0 - size;
    // What lies below can only break a tie, and an odd last bit does that as well.
    const std::int32_t below = leading_[kept];
    if (below != 0) size = (size - ((below < 0) != negative ? 1 : 0)) | 1U;
    return {negative, size, 32 * (top_limb_ - kept + 1) - exact_format<Wide>::point};
  }

  /// Zero gives +0.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint64_t rounded() const {
    if (is_zero()) return 0;
    const auto [negative, size, exponent] = value();
    return detail::nearest<T>(negative, size, exponent + exact_format<T>::point);
  }

 private:
  array<std::int32_t, kept + 1> recent_{};
  array<std::int32_t, kept + 1> leading_{};
  int top_limb_ = 0;
};

/// The word for infinities, with each count cut down to 0 or 1.
CUPRIM_HOST_DEVICE inline std::int64_t infinities_in(std::int64_t word) {
  return (word % minus_infinity != 0 ? plus_infinity : 0) +
         (word >= minus_infinity ? minus_infinity : 0);
}

/// The infinity or NaN that a result of `infinities_in` stands for.
template <class T>
CUPRIM_HOST_DEVICE std::uint64_t not_finite(std::int64_t infinities) {
  using format = exact_format<T>;
  return infinities == plus_infinity    ? format::infinity
         : infinities == minus_infinity ? format::infinity | format::sign
                                        : format::quiet_nan;
}

/// Some of a sum's words. The others count as zero, and are not read.
struct word_range {
  int first;
  int end;
};

/// The leading digits of some `limbs` of `words`, plus an `extra` term.
template <class T, class Wide, class Words, int Parts>
CUPRIM_HOST_DEVICE leading_digits<T, Wide> lead_of(const Words& words, word_range limbs,
                                                   const array<limb_part, Parts>& extra) {
  const bool has_extra = (extra[0].amount | extra[Parts - 1].amount) != 0;
  const int extra_limb = has_extra ? extra[0].limb : limbs.first;
  carry_chain total;
  leading_digits<T, Wide> leading;
  int k = lesser(limbs.first, extra_limb);
  const auto take = [&](std::int64_t limb) {
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Parts; ++i) total.carry += k == extra_limb + i ? extra[i].amount : 0;
    leading.push(k++, total.next(limb));
  };
  CUPRIM_DETAIL_NO_UNROLL
  while (k < limbs.first) take(0);

  constexpr int group = sizeof(Wide) == 8 ? 6 : 5;  // of limbs that are read at once
  CUPRIM_DETAIL_NO_UNROLL
  for (int left = limbs.end - limbs.first; left > 0; left -= group) {
    array<std::int64_t, group> read;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < group; ++i) read[i] = i < left ? words[k + i] : 0;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < group; ++i) {
      if (i < left) take(read[i]);
    }
  }
  CUPRIM_DETAIL_NO_UNROLL
  while (total.carry != 0 || k < extra_limb + Parts) take(0);
  return leading;
}

/// Updates `out`, given its terms' word for `infinities`, and the `sum` of the other terms and, if
/// it is finite, of `out` itself. Terms that cancel leave its bits alone. An output that is no
/// float is a `mean_ref`.
template <class T, class Wide>
CUPRIM_HOST_DEVICE void store_sum(const leading_digits<T, Wide>& sum, std::int64_t infinities,
                                  T& out) {
  if constexpr (!is_float<T>) {
    infinities == 0 ? out.divide(sum.value()) : out.set_not_finite(infinities_in(infinities));
  } else if (infinities == 0 && detail::is_finite(out)) {
    if (!detail::is_zero(out) || !sum.is_zero()) detail::set_bits(out, sum.rounded());
  } else if (infinities != 0 || !sum.is_zero()) {
    const std::int64_t own = detail::is_finite(out) ? 0 : single_term<T>::split(out).infinities();
    detail::set_bits(out, detail::not_finite<T>(infinities_in(infinities) | own));
  }
}

/// Adds the sum of `Wide`s in `words` to `out`, whose values a `Wide` holds.
template <class Wide, class Words, class T>
CUPRIM_HOST_DEVICE void add_rounded(const Words& words, T& out, word_range used) {
  constexpr int limbs = exact_format<Wide>::limbs;
  auto own = exact_term<Wide>::zero();
  if constexpr (is_float<T>) {
    if (detail::is_finite(out)) own = exact_term<Wide>::of(out);
  }
  const auto extra =
      detail::limb_parts(static_cast<typename exact_term<Wide>::mantissa>(own.whole), own.shift);
  detail::store_sum(detail::lead_of<T, Wide>(words, {used.first, lesser(used.end, limbs)}, extra),
                    used.end > limbs ? words[limbs] : 0, out);
}

/// Sets `out`, which may be any float, to the sum of `Wide`s in `words`. Zero gives +0.
template <class Wide, class Words, class T>
CUPRIM_HOST_DEVICE void set_rounded(const Words& words, T& out, word_range used) {
  constexpr int limbs = exact_format<Wide>::limbs;
  const std::int64_t infinities = used.end > limbs ? words[limbs] : 0;
  const word_range finite{used.first, lesser(used.end, limbs)};
  const array<limb_part, 1> nothing{};
  detail::set_bits(out, infinities != 0
                            ? detail::not_finite<T>(infinities_in(infinities))
                            : detail::lead_of<T, Wide>(words, finite, nothing).rounded());
}

}  // namespace cuprim::detail

// Turns exact sums back into floats, rounding once to nearest even.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/atomic/detail/exact_term.hpp>

namespace cuprim::detail {

/// The number of bits in `x`, which is not zero.
template <class Unsigned>
CUPRIM_HOST_DEVICE int bit_length(Unsigned x) {
  if constexpr (sizeof(x) == 16) {
    const auto high = static_cast<std::uint64_t>(x >> 64U);
    return high != 0 ? 64 + bit_length(high) : bit_length(static_cast<std::uint64_t>(x));
  } else {
#ifdef __CUDA_ARCH__
    return 64 - __clzll(static_cast<long long>(x));
#else
    return 64 - __builtin_clzll(x);
#endif
  }
}

/// The `T` nearest to `whole` times 2^`shift` subnormals. Zero gives +0.
template <class T, class Integer>
CUPRIM_HOST_DEVICE T nearest(Integer whole, int shift) {
  using format = exact_format<T>;
  using magnitude = bits_of<Integer>;
  if (whole == 0) return from_bits<T>(0);
  const auto size = static_cast<magnitude>(whole < 0 ? -whole : whole);
  const int excess = greater(bit_length(size) - format::precision, -shift);
  std::uint64_t mantissa = 0;
  if (excess <= 0) {
    mantissa = static_cast<std::uint64_t>(size) << -excess;
  } else {
    const magnitude just_below_half = (magnitude{1} << (excess - 1)) - 1;
    mantissa =
        static_cast<std::uint64_t>((size + just_below_half + (size >> excess & 1U)) >> excess);
  }
  // Adding, where one would expect an or, lets the mantissa's leading bit raise the exponent.
  const auto exponent = static_cast<std::uint64_t>(lesser(shift + excess, format::max_exponent));
  const std::uint64_t bits =
      lesser((exponent << format::fraction_bits) + mantissa, format::infinity);
  return from_bits<T>(bits | (whole < 0 ? format::sign : 0));
}

/// Passes carries upwards through a sum's limbs, giving one signed 32-bit digit for each.
struct carry_chain {
  std::int64_t carry = 0;

  CUPRIM_HOST_DEVICE std::int32_t next(std::int64_t limb) {
    const auto digit = static_cast<std::int32_t>(limb + carry);
    carry = (limb + carry - digit) >> 32U;
    return digit;
  }
};

/// Watches digits go by, lowest first, and keeps what rounding needs: the highest three, which hold
/// at least 63 bits, and the sign of all below them.
class leading_digits {
 public:
  CUPRIM_HOST_DEVICE void push(int limb, std::int32_t digit) {
    recent_ = {{digit, recent_[0], recent_[1], recent_[2] != 0 ? recent_[2] : recent_[3]}};
    if (digit == 0) return;
    leading_ = recent_;
    top_limb_ = limb;
  }

  template <class T>
  [[nodiscard]] CUPRIM_HOST_DEVICE T rounded() const {
    constexpr int128 base = std::int64_t{1} << 32U;
    const int128 top = (leading_[0] * base + leading_[1]) * base + leading_[2];
    const int below = leading_[3] > 0 ? 1 : leading_[3] < 0 ? -1 : 0;
    return nearest<T>(2 * top + below, 32 * (top_limb_ - 2) - 1);
  }

 private:
  array<std::int32_t, 4> recent_{};
  array<std::int32_t, 4> leading_{};
  int top_limb_ = 0;
};

/// The word for infinities, with each count cut down to 0 or 1.
CUPRIM_HOST_DEVICE inline std::int64_t infinities_in(std::int64_t word) {
  return (word % minus_infinity != 0 ? plus_infinity : 0) +
         (word >= minus_infinity ? minus_infinity : 0);
}

/// Adds the sum in `words` to `out`. A sum of zero leaves its bits alone.
template <class T>
CUPRIM_HOST_DEVICE void add_rounded(const std::int64_t* words, std::size_t stride, T& out) {
  using format = exact_format<T>;
  const auto own = exact_term<T>::of(out);
  const int own_limb = own.shift / 32;
  array<std::int32_t, 3> own_digits{};
  if (own.is_finite()) {
    own.for_each_digit([&](int limb, std::int32_t digit) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < 3; ++i) own_digits[i] = limb == own_limb + i ? digit : own_digits[i];
      return 0;
    });
  }

  carry_chain terms;
  carry_chain total;
  leading_digits leading;
  bool is_zero = true;
#ifdef __CUDA_ARCH__
#pragma unroll 12
#endif
  for (int k = 0; k < format::limbs + 2; ++k) {
    const std::int64_t limb = k < format::limbs ? words[k * stride] : 0;
    const int i = k - own_limb;
    const std::int32_t extra = i == 0   ? own_digits[0]
                               : i == 1 ? own_digits[1]
                               : i == 2 ? own_digits[2]
                                        : 0;
    is_zero = terms.next(limb) == 0 && is_zero;
    leading.push(k, total.next(limb + extra));
  }

  std::int64_t infinities = infinities_in(words[format::limbs * stride]);
  if (is_zero && infinities == 0) return;
  if (!own.is_finite()) infinities |= own.infinities();
  out = infinities == 0
            ? leading.rounded<T>()
            : from_bits<T>(infinities == plus_infinity    ? format::infinity
                           : infinities == minus_infinity ? format::infinity | format::sign
                                                          : format::quiet_nan);
}

/// Brings every limb but the top back to one digit, which makes room for more adds.
template <class T>
struct normalize_bin {
  std::int64_t* words;
  std::size_t stride;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const {
    std::int64_t* word = words + bin;
    carry_chain chain;
    for (int k = 1; k < exact_format<T>::limbs; ++k, word += stride) *word = chain.next(*word);
    *word += chain.carry;
    word[stride] = infinities_in(word[stride]);
  }
};

}  // namespace cuprim::detail

// Floats as integers. Every finite `T` is a whole number of its smallest subnormal, so a sum of
// them is an integer sum: exact, and the same in any order. No floating-point instruction is used,
// so no compiler flag can change a result.
#pragma once

#include <cuprim/bits/detail/float_format.hpp>

namespace cuprim::detail {

/// A sum is `limbs` signed 64-bit words, limb k counting 2^(32k) subnormals. They overlap, so that
/// a float goes into one of them whole. One more word counts infinities.
template <class T>
struct exact_format : float_format<T> {
  static constexpr int precision = float_format<T>::fraction_bits + 1;
  static constexpr int max_exponent = float_format<T>::infinity >> (precision - 1);
  static constexpr int limbs = (max_exponent - 2 + precision + 31) / 32;
  static constexpr int words = limbs + 1;
  /// The number 1 is 2^`point` subnormals.
  static constexpr int point = max_exponent / 2 + precision - 2;
};

template <class T>
inline constexpr misuse check_exact = detail::unless(is_float<T>, misuse::exact_type);

/// `T`, for a class that cannot be left uncompiled. Once a misuse has been reported, it is float.
template <class T>
using checked_float = std::conditional_t<passes<check_exact<T>>, T, float>;

/// Whether `Narrow` is a float, and each of its values is also a `Wide`.
template <class Wide, class Narrow>
inline constexpr bool holds_float =
    is_float<Narrow> && (std::is_same_v<Wide, Narrow> || sizeof(Wide) > sizeof(Narrow));

// In the word for infinities. A NaN counts as one of each, which is how IEEE 754 makes one.
inline constexpr std::int64_t plus_infinity = 1;
inline constexpr std::int64_t minus_infinity = std::int64_t{1} << 32U;

/// `x` times 2^`bits`, wrapping.
template <class Integer>
CUPRIM_HOST_DEVICE Integer scaled_up(Integer x, int bits) {
  return static_cast<Integer>(static_cast<bits_of<Integer>>(x) << bits);
}

/// Whether `x` would still fit its type were it `bits` longer.
template <class Integer>
CUPRIM_HOST_DEVICE bool has_room(Integer x, int bits) {
  return detail::scaled_up(x, bits) >> bits == x;
}

/// Negative if `a + b` overflows. Several can be tested at once, with no branch between them.
CUPRIM_HOST_DEVICE inline std::int32_t overflow_sign(std::int64_t a, std::int64_t b) {
  const auto high = [](std::int64_t word) { return static_cast<std::int32_t>(word >> 32U); };
  const std::int32_t sum = high(static_cast<std::int64_t>(detail::to_bits(a) + detail::to_bits(b)));
  return (high(a) ^ sum) & (high(b) ^ sum);
}

/// What a term adds to one limb.
struct limb_part {
  int limb;
  std::int64_t amount;
};

/// `whole` times 2^`shift`, cut up for neighbouring limbs. Each part but the last is an unsigned
/// 32-bit digit.
template <class Integer>
CUPRIM_HOST_DEVICE auto limb_parts(Integer whole, int shift) {
  constexpr int count = sizeof(Integer) / 4;
  const auto limb = static_cast<int>(detail::as_unsigned(shift) / 32);
  const auto offset = static_cast<int>(detail::as_unsigned(shift) % 32);
  array<limb_part, count> parts;
  if constexpr (count == 1) {
    parts[0] = {limb, detail::scaled_up<std::int64_t>(whole, offset)};
  } else {
    parts[0] = {limb, static_cast<std::uint32_t>(whole) << offset};
    Integer rest = whole >> 1U >> (31 - offset);
    CUPRIM_DETAIL_UNROLL
    for (int i = 1; i < count - 1; ++i, rest = rest >> 32U)
      parts[i] = {limb + i, static_cast<std::uint32_t>(rest)};
    parts[count - 1] = {limb + count - 1, static_cast<std::int64_t>(rest)};
  }
  return parts;
}

/// One value or the sum of a few: `whole` times 2^`shift` subnormals. A negative `shift` marks a
/// value that is not finite.
template <class T, class Integer = std::conditional_t<sizeof(T) == 8, int128, std::int64_t>>
struct exact_term {
  using format = exact_format<T>;
  using mantissa = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;
  using integer = Integer;
  static constexpr int spare_bits = 2;  // at the top of `whole`, so that no step overflows

  integer whole;
  int shift;

  /// Zero has the greatest shift, where it does not lengthen a sum.
  CUPRIM_HOST_DEVICE static exact_term zero() { return {0, format::max_exponent - 2}; }

  /// For a finite value.
  CUPRIM_HOST_DEVICE static exact_term split(T value) {
    const auto size = static_cast<mantissa>(detail::magnitude_bits(value));
    const int scale = greater(static_cast<int>(size >> format::fraction_bits) - 1, 0);
    // Of the exponent, this leaves just the mantissa's leading bit.
    const mantissa digits = size - (static_cast<mantissa>(scale) << format::fraction_bits);
    return {detail::has_sign(value) ? -digits : digits, scale};
  }

  CUPRIM_HOST_DEVICE static exact_term of(T value) {
    const exact_term term = split(value);
    return {term.whole, !detail::is_finite(value) ? -1
                        : detail::is_zero(value)  ? zero().shift
                                                  : term.shift};
  }

  /// A float that `T` holds, or an integer of up to half the width of `whole`.
  template <class Other>
  CUPRIM_HOST_DEVICE static exact_term of(Other value) {
    if constexpr (is_integer<Other>) {
      static_assert(2 * sizeof(Other) <= sizeof(integer));
      return {value, value == 0 ? zero().shift : format::point};
    } else {
      static_assert(holds_float<T, Other>);
      using narrow = exact_format<Other>;
      constexpr int longer = format::precision - narrow::precision;
      const auto term = exact_term<Other>::of(value);
      if (term.whole == 0) return zero();
      return {detail::scaled_up<integer>(term.whole, longer),
              term.is_finite() ? term.shift + format::point - narrow::point - longer : -1};
    }
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_finite() const { return shift >= 0; }

  /// For a term that is not finite.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::int64_t infinities() const {
    if ((detail::to_bits(whole) & format::fraction) != 0) return plus_infinity + minus_infinity;
    return whole < 0 ? minus_infinity : plus_infinity;
  }

  /// Adds `other` if the sum fits.
  CUPRIM_HOST_DEVICE bool absorb(const exact_term& other) {
    const integer high = shift > other.shift ? whole : other.whole;
    const integer low = shift > other.shift ? other.whole : whole;
    const int base = lesser(shift, other.shift);
    // No shift may reach the integer's width, so wider gaps are cut down to this one. Only zero may
    // cross it: `has_room` would also let -1 through, to land in the wrong place.
    constexpr int too_wide = 8 * sizeof(integer) - spare_bits - 1;
    const int gap = lesser(greater(shift, other.shift) - base, too_wide);
    const auto sum =
        static_cast<integer>(detail::to_bits(detail::scaled_up(high, gap)) + detail::to_bits(low));
    const bool lines_up =
        detail::has_room(high, gap + spare_bits) && (gap != too_wide || high >= 0);
    if (base < 0 || !lines_up || !detail::has_room(sum, spare_bits)) return false;
    *this = {sum, base};
    return true;
  }

  /// Calls `sink.add(whole, shift)`. A single value, by far the commonest term, takes half the
  /// arithmetic.
  CUPRIM_DETAIL_CALLS_USER
  template <class Sink>
  CUPRIM_HOST_DEVICE void send(const Sink& sink) const {
    if (!is_finite()) {
      sink.add_infinities(infinities());
    } else if (detail::has_room(whole, 8 * sizeof(mantissa) + spare_bits)) {
      sink.add(static_cast<mantissa>(whole), shift);
    } else {
      sink.add(whole, shift);
    }
  }
};

/// One value, in an integer that is just wide enough.
template <class T>
using single_term = exact_term<T, typename exact_term<T>::mantissa>;

}  // namespace cuprim::detail

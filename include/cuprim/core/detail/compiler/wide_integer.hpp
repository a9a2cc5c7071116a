// A 128-bit integer for compilers that have none. It converts, wraps and shifts as GCC's does.
#pragma once

#include <cuprim/core/config.hpp>

namespace cuprim::detail {

template <bool Signed>
class alignas(16) wide_integer {
  using word = std::uint64_t;

  template <class T>
  using if_integer = std::enable_if_t<std::is_integral_v<T>, int>;

 public:
  wide_integer() = default;

  template <class T, if_integer<T> = 0>
  CUPRIM_HOST_DEVICE constexpr wide_integer(T x) : low_(static_cast<word>(x)), high_(0) {
    if constexpr (std::is_signed_v<T>) high_ = x < 0 ? ~word{0} : 0;
  }

  template <bool Other>
  CUPRIM_HOST_DEVICE constexpr explicit wide_integer(wide_integer<Other> x)
      : low_(x.low_), high_(x.high_) {}

  /// Rounds toward zero.
  CUPRIM_HOST_DEVICE constexpr explicit wide_integer(double x) : low_(0), high_(0) {
    const double size = x < 0 ? -x : x;
    high_ = static_cast<word>(size * 0x1p-64);
    low_ = static_cast<word>(size - static_cast<double>(high_) * 0x1p64);
    if (x < 0) *this = -*this;
  }

  template <class T, if_integer<T> = 0>
  CUPRIM_HOST_DEVICE constexpr explicit operator T() const {
    return static_cast<T>(std::is_same_v<T, bool> ? low_ | high_ : low_);
  }

  CUPRIM_HOST_DEVICE constexpr explicit operator float() const { return rounded<float>(); }
  CUPRIM_HOST_DEVICE constexpr explicit operator double() const { return rounded<double>(); }

  CUPRIM_HOST_DEVICE friend constexpr bool operator==(wide_integer a, wide_integer b) {
    return a.low_ == b.low_ && a.high_ == b.high_;
  }
  CUPRIM_HOST_DEVICE friend constexpr bool operator<(wide_integer a, wide_integer b) {
    if (a.is_negative() != b.is_negative()) return a.is_negative();
    return a.high_ != b.high_ ? a.high_ < b.high_ : a.low_ < b.low_;
  }

  CUPRIM_HOST_DEVICE constexpr wide_integer operator~() const { return {~low_, ~high_, {}}; }
  CUPRIM_HOST_DEVICE constexpr wide_integer operator-() const { return ~*this + 1; }

  CUPRIM_HOST_DEVICE friend constexpr wide_integer operator&(wide_integer a, wide_integer b) {
    return {a.low_ & b.low_, a.high_ & b.high_, {}};
  }
  CUPRIM_HOST_DEVICE friend constexpr wide_integer operator|(wide_integer a, wide_integer b) {
    return {a.low_ | b.low_, a.high_ | b.high_, {}};
  }
  CUPRIM_HOST_DEVICE friend constexpr wide_integer operator^(wide_integer a, wide_integer b) {
    return {a.low_ ^ b.low_, a.high_ ^ b.high_, {}};
  }

  CUPRIM_HOST_DEVICE friend constexpr wide_integer operator+(wide_integer a, wide_integer b) {
    const word low = a.low_ + b.low_;
    return {low, a.high_ + b.high_ + (low < a.low_ ? 1U : 0U), {}};
  }
  CUPRIM_HOST_DEVICE friend constexpr wide_integer operator-(wide_integer a, wide_integer b) {
    return {a.low_ - b.low_, a.high_ - b.high_ - (a.low_ < b.low_ ? 1U : 0U), {}};
  }
  CUPRIM_HOST_DEVICE friend constexpr wide_integer operator*(wide_integer a, wide_integer b) {
    return {
        a.low_ * b.low_, high_product(a.low_, b.low_) + a.low_ * b.high_ + a.high_ * b.low_, {}};
  }
  CUPRIM_HOST_DEVICE friend constexpr wide_integer operator/(wide_integer a, wide_integer b) {
    const wide_integer size(quotient(a.magnitude(), b.magnitude()));
    return a.is_negative() != b.is_negative() ? -size : size;
  }

  template <class Count, if_integer<Count> = 0>
  CUPRIM_HOST_DEVICE friend constexpr wide_integer operator<<(wide_integer a, Count count) {
    const auto bits = static_cast<unsigned>(count);
    if (bits >= 64) return {0, a.low_ << (bits - 64), {}};
    return {a.low_ << bits, a.high_ << bits | a.low_ >> 1U >> (63 - bits), {}};
  }

  template <class Count, if_integer<Count> = 0>
  CUPRIM_HOST_DEVICE friend constexpr wide_integer operator>>(wide_integer a, Count count) {
    const auto bits = static_cast<unsigned>(count);
    const word fill = a.is_negative() ? ~word{0} : 0;
    if (bits >= 64) return {funnel(a.high_, fill, bits - 64), fill, {}};
    return {funnel(a.low_, a.high_, bits), funnel(a.high_, fill, bits), {}};
  }

  CUPRIM_HOST_DEVICE friend constexpr bool operator!=(wide_integer a, wide_integer b) {
    return !(a == b);
  }
  CUPRIM_HOST_DEVICE friend constexpr bool operator>(wide_integer a, wide_integer b) {
    return b < a;
  }
  CUPRIM_HOST_DEVICE friend constexpr bool operator<=(wide_integer a, wide_integer b) {
    return !(b < a);
  }
  CUPRIM_HOST_DEVICE friend constexpr bool operator>=(wide_integer a, wide_integer b) {
    return !(a < b);
  }

 private:
  friend class wide_integer<!Signed>;
  struct from_words {};

  CUPRIM_HOST_DEVICE constexpr wide_integer(word low, word high, from_words /*tag*/)
      : low_(low), high_(high) {}

  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr bool is_negative() const {
    return Signed && high_ >> 63U != 0;
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr wide_integer<false> magnitude() const {
    return wide_integer<false>(is_negative() ? -*this : *this);
  }

  /// The low word of a pair that is shifted right by fewer than 64 bits.
  CUPRIM_HOST_DEVICE static constexpr word funnel(word low, word high, unsigned bits) {
    return low >> bits | high << 1U << (63 - bits);
  }

  CUPRIM_HOST_DEVICE static constexpr word high_product(word a, word b) {
    constexpr word half = 0xffffffffU;
    const word first = (a >> 32U) * (b & half) + ((a & half) * (b & half) >> 32U);
    const word second = (a & half) * (b >> 32U) + (first & half);
    return (a >> 32U) * (b >> 32U) + (first >> 32U) + (second >> 32U);
  }

  CUPRIM_HOST_DEVICE static constexpr wide_integer<false> quotient(wide_integer<false> rest,
                                                                   wide_integer<false> divisor) {
    if ((rest.high_ | divisor.high_) == 0) return rest.low_ / divisor.low_;
    wide_integer<false> result = 0;
    for (int bit = 127; bit >= 0; --bit) {
      if ((rest >> bit) < divisor) continue;
      rest = rest - (divisor << bit);
      result = result | wide_integer<false>{1} << bit;
    }
    return result;
  }

  /// Bits that are shifted out stick to the lowest, so that there is only one rounding.
  template <class Float>
  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr Float rounded() const {
    wide_integer<false> size = magnitude();
    Float scale = is_negative() ? -1.0F : 1.0F;
    for (; size.high_ != 0; scale *= 2) size = size >> 1 | (size & 1);
    return static_cast<Float>(size.low_) * scale;
  }

  word low_;
  word high_;
};

}  // namespace cuprim::detail

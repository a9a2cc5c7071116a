// Exact sums by schoolbook arithmetic on big integers, sharing nothing with cuprim's.
#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace test {

/// A binary floating-point format, by the exponents of its least bit and of its overflow.
struct float_shape {
  int precision;
  int least;
  int overflow;
};

/// The positive and the negative terms are summed apart, with ripple carries. `Least` is the
/// exponent of bit 0.
template <int Least, std::size_t Words>
class basic_big_sum {
 public:
  /// Adds `whole` times 2^`exponent`.
  void add(__int128_t whole, int exponent) {
    const __uint128_t size = whole < 0 ? 0 - static_cast<__uint128_t>(whole) : whole;
    number& to = whole < 0 ? negative_ : positive_;
    add_word(to, static_cast<std::uint64_t>(size), exponent - least);
    add_word(to, static_cast<std::uint64_t>(size >> 64U), exponent - least + 64);
  }

  /// `term` is finite, and has at most 64 significant bits.
  void add(long double term) {
    int exponent = 0;
    const long double fraction = std::frexp(std::fabs(term), &exponent);
    add_word(term < 0 ? negative_ : positive_, static_cast<std::uint64_t>(fraction * 0x1p64L),
             exponent - 64 - least);
  }

  [[nodiscard]] bool is_zero() const { return positive_ == negative_; }

  /// The sum over `count`. A remainder sets the lowest bit, which no rounding keeps.
  [[nodiscard]] basic_big_sum over(std::uint64_t count) const {
    basic_big_sum quotient;
    quotient.bottom_ = 0;
    quotient.top_ = top_;
    number& digits = is_negative() ? quotient.negative_ : quotient.positive_;
    const number size = magnitude();
    __uint128_t rest = 0;
    for (int i = top_; i >= 0; --i) {
      rest = rest << 64U | size[i];
      digits[i] = static_cast<std::uint64_t>(rest / count);
      rest %= count;
    }
    if (rest != 0) digits[0] |= 1U;
    return quotient;
  }

  /// Toward zero, and at most 2^64 from it.
  [[nodiscard]] long double truncated() const {
    static_assert(least % 64 == 0);
    const number size = magnitude();
    const auto is_set = [](std::uint64_t word) { return word != 0; };
    const long double whole = std::any_of(size.begin() + 1 - least / 64, size.end(), is_set)
                                  ? 0x1p64L
                                  : size[-least / 64];
    return is_negative() ? 0 - whole : whole;
  }

  /// The nearest value of a format, with ties to even. An exact zero is +0.
  [[nodiscard]] long double rounded(float_shape to) const {
    if (is_zero()) return 0;
    const bool is_negative = this->is_negative();
    const number size = magnitude();
    int top = top_;
    const auto bit = [&](int place) { return (size[place / 64] >> place % 64 & 1U) != 0; };
    while (size[top] == 0) --top;
    const int highest = 64 * top + 63 - __builtin_clzll(size[top]);
    int lowest_word = bottom_;
    while (size[lowest_word] == 0) ++lowest_word;
    const int lowest = 64 * lowest_word + __builtin_ctzll(size[lowest_word]);

    const int last = std::max(highest - to.precision + 1, to.least - least);
    std::uint64_t kept = 0;
    for (int place = highest; place >= last; --place) kept = 2 * kept + (bit(place) ? 1 : 0);
    const bool up = last - 1 <= highest && bit(last - 1) && (lowest < last - 1 || kept % 2 != 0);
    long double value = std::ldexp(static_cast<long double>(kept) + (up ? 1 : 0), last + least);
    if (value != 0 && std::ilogb(value) >= to.overflow) value = HUGE_VALL;
    return is_negative ? -value : value;
  }

 private:
  static constexpr int least = Least;
  using number = std::array<std::uint64_t, Words>;

  [[nodiscard]] bool is_negative() const {
    return std::lexicographical_compare(positive_.rbegin(), positive_.rend(), negative_.rbegin(),
                                        negative_.rend());
  }

  [[nodiscard]] number magnitude() const {
    number size = is_negative() ? negative_ : positive_;
    const number& other = is_negative() ? positive_ : negative_;
    bool borrow = false;
    for (int i = bottom_; i <= top_; ++i) {
      const bool next = size[i] < other[i] || (size[i] == other[i] && borrow);
      size[i] -= other[i] + (borrow ? 1 : 0);
      borrow = next;
    }
    return size;
  }

  void add_word(number& to, std::uint64_t word, int place) {
    __uint128_t rest = static_cast<__uint128_t>(word) << place % 64;
    for (int i = place / 64; rest != 0; ++i) {
      const auto low = static_cast<std::uint64_t>(rest);
      to.at(i) += low;
      rest = (rest >> 64U) + (to[i] < low ? 1 : 0);
      bottom_ = std::min(bottom_, i);
      top_ = std::max(top_, i);
    }
  }

  number positive_{};
  number negative_{};
  int bottom_ = INT32_MAX;
  int top_ = -1;
};

using big_sum = basic_big_sum<-1152, 37>;
using big_product_sum = basic_big_sum<-2304, 72>;

/// The sum of `a[i] * b[i]`, for factors of up to 53 bits, which may be infinite or NaN.
template <class A, class B>
long double exact_dot(const A& a, const B& b, float_shape to) {
  big_product_sum sum;
  long double not_finite = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto x = static_cast<double>(a[i]);
    const auto y = static_cast<double>(b[i]);
    if (std::isfinite(x) && std::isfinite(y)) {
      int e = 0;
      int f = 0;
      const auto m = static_cast<__int128_t>(std::ldexp(std::frexp(x, &e), 53));
      const auto n = static_cast<__int128_t>(std::ldexp(std::frexp(y, &f), 53));
      sum.add(m * n, e + f - 106);
    } else {
      not_finite += x * y;
    }
  }
  return not_finite == 0 ? sum.rounded(to) : std::isnan(not_finite) ? NAN : not_finite;
}

/// The sum of `terms` in fixed point, by the rule in the manual. No partial sum may overflow
/// unless the total does.
template <class Terms>
long double fixed_sum(const Terms& terms, double limit, float_shape to) {
  const int step = std::ilogb(limit) - 46;
  const auto steps_in = [&](long double x) { return std::rint(std::ldexp(x, -step)); };
  __int128_t total = 0;
  for (const long double term : terms) {
    if (!(std::fabs(term) <= limit)) return NAN;
    total += static_cast<__int128_t>(steps_in(term));
  }
  if (total < -(__int128_t{1} << 62U) || total >= __int128_t{1} << 62U) return NAN;
  big_sum sum;
  sum.add(total, step);
  if (to.precision == 53 &&
      std::fabs(std::ldexp(static_cast<long double>(total), step)) == std::ldexp(1.0L, 1024))
    return total < 0 ? -DBL_MAX : DBL_MAX;
  return sum.rounded(to);
}

/// What an exact sum makes of an output that held `start`. The terms and `start` may be infinite or
/// NaN. If the terms cancel, `start` must keep its bits, which this cannot show for a NaN.
template <class Terms>
long double exact_sum(long double start, const Terms& terms, float_shape to) {
  big_sum sum;
  long double not_finite = 0;
  const auto add = [&](long double term) {
    if (std::isfinite(term)) {
      sum.add(term);
    } else {
      not_finite += term;
    }
  };
  for (const long double term : terms) add(term);
  if (sum.is_zero() && not_finite == 0) return start;
  add(start);
  return not_finite == 0 ? sum.rounded(to) : std::isnan(not_finite) ? NAN : not_finite;
}

}  // namespace test

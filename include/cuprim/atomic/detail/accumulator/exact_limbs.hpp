// Ways into the limbs of an exact sum. A sink is anything that takes its terms, and offers:
//
//   wide                        the type whose `exact_format` the limbs have
//   add(whole, shift)           adds `whole` times 2^`shift` subnormals
//   add_infinities(word)        notes what `exact_term::infinities` gives
#pragma once

#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/accumulator/exact_term.hpp>
#include <cuprim/atomic/detail/bin_map.hpp>

namespace cuprim::detail {

/// Stands for a type that holds the product of any two doubles.
struct double_product {};

template <>
struct exact_format<double_product> {
  static constexpr int point = 2 * exact_format<double>::point;
  static constexpr int limbs = 2 * exact_format<double>::limbs;
  static constexpr int words = limbs + 1;
};

/// The sink for a total in memory.
template <class Wide, bool Atomic>
struct limb_sink {
  using wide = Wide;
  static constexpr int limbs = exact_format<Wide>::limbs;

  total_ref<std::int64_t> total;

  template <class Integer>
  CUPRIM_HOST_DEVICE void add(Integer whole, int shift) const {
    detail::add_digits(whole, shift, *this);
  }

  /// For `add_digits`. A limb has room for its own carries.
  CUPRIM_HOST_DEVICE int operator()(int limb, std::int64_t digit) const {
    if (digit == 0) return 0;
    if (limb == limbs) {  // a sum can outgrow the format; the top limb has room for it
      digit *= std::int64_t{1} << 32U;
      --limb;
    }
    if constexpr (Atomic) {
      cuprim::atomic_add(&total[limb], digit);
    } else {
      total[limb] = op::add{}(total[limb], digit);
    }
    return 0;
  }

  CUPRIM_HOST_DEVICE void add_infinities(std::int64_t seen) const {
    std::int64_t* const word = &total[limbs];
    if constexpr (Atomic) {
      if ((cuprim::atomic_load(word) & seen) != seen) cuprim::atomic_or(word, seen);
    } else {
      *word |= seen;
    }
  }
};

/// Adds `whole` times 2^`exponent`, which is a whole number of the sink's subnormals.
CUPRIM_DETAIL_CALLS_USER
template <class Sink, class Integer>
CUPRIM_HOST_DEVICE void add_scaled(const Sink& sink, Integer whole, int exponent) {
  if (whole == 0) return;
  const int shift = exponent + exact_format<typename Sink::wide>::point;
  sink.add(whole >> greater(-shift, 0), greater(shift, 0));
}

/// Adds a float that is not finite, or is a whole number of the sink's subnormals.
CUPRIM_DETAIL_CALLS_USER
template <class Sink, class T>
CUPRIM_HOST_DEVICE void add_float(const Sink& sink, T value) {
  const auto term = exact_term<T, typename exact_term<T>::mantissa>::of(value);
  if (term.is_finite()) {
    detail::add_scaled(sink, term.whole, term.shift - exact_format<T>::point);
  } else {
    sink.add_infinities(term.infinities());
  }
}

/// Adds `a` times `b` to a sink of `double_product`s. An infinity times zero is NaN.
CUPRIM_DETAIL_CALLS_USER
template <class Sink>
CUPRIM_HOST_DEVICE void add_product(const Sink& sink, double a, double b) {
  const auto x = exact_term<double, std::int64_t>::of(a);
  const auto y = exact_term<double, std::int64_t>::of(b);
  if (x.is_finite() && y.is_finite()) {
    if (x.whole != 0 && y.whole != 0) sink.add(int128{x.whole} * y.whole, x.shift + y.shift);
  } else if (detail::is_nan(a) || detail::is_nan(b) || x.whole == 0 || y.whole == 0) {
    sink.add_infinities(plus_infinity + minus_infinity);
  } else {
    sink.add_infinities((x.whole < 0) != (y.whole < 0) ? minus_infinity : plus_infinity);
  }
}

}  // namespace cuprim::detail

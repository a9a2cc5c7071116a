// Ways into the limbs of an exact sum. A sink is anything that takes its terms, and offers:
//
//   wide                        the type whose `exact_format` the limbs have
//   add(whole, shift)           adds `whole` times 2^`shift` subnormals
//   add_infinities(word)        notes what `exact_term::infinities` gives
#pragma once

#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/bin_map.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>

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

  /// A limb has room for its own carries.
  CUPRIM_HOST_DEVICE void operator()(int limb, std::int64_t digit) const {
    if (digit == 0) return;
    if (limb == limbs) {  // a sum can outgrow the format; the top limb has room for it
      digit *= std::int64_t{1} << 32U;
      --limb;
    }
    if constexpr (Atomic) {
      cuprim::atomic_add(&total[limb], digit);
    } else {
      total[limb] = op::add{}(total[limb], digit);
    }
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

/// `whole` times 2^`shift` subnormals.
template <class Integer>
struct scaled_integer {
  Integer whole;
  int shift;
};

/// A finite float, in the subnormals of its own type.
template <class T>
CUPRIM_HOST_DEVICE auto scaled(T value) {
  const auto term = single_term<T>::split(value);
  return scaled_integer<decltype(term.whole)>{term.whole, term.shift};
}

/// The product of two, in the subnormals of a `double_product`.
template <class A, class B>
CUPRIM_HOST_DEVICE auto scaled(A a, B b) {
  using product = std::conditional_t<sizeof(A) == 8 || sizeof(B) == 8, int128, std::int64_t>;
  const auto x = detail::scaled(a);
  const auto y = detail::scaled(b);
  return scaled_integer<product>{
      product{x.whole} * y.whole,
      x.shift + y.shift + subnormal_shift<A, double> + subnormal_shift<B, double>};
}

/// The word for infinities of a float, which is 0 if that is finite.
template <class T>
CUPRIM_HOST_DEVICE std::int64_t infinities_of(T value) {
  return detail::is_finite(value) ? 0 : single_term<T>::split(value).infinities();
}

/// The same for a product. An infinity times zero is NaN.
template <class A, class B>
CUPRIM_HOST_DEVICE std::int64_t infinities_of(A a, B b) {
  if (detail::is_finite(a) && detail::is_finite(b)) return 0;
  if (detail::is_nan(a) || detail::is_nan(b) || detail::is_zero(a) || detail::is_zero(b))
    return plus_infinity + minus_infinity;
  return detail::has_sign(a) != detail::has_sign(b) ? minus_infinity : plus_infinity;
}

/// Adds a float that is not finite, or is a whole number of the sink's subnormals.
template <class Sink, class T>
CUPRIM_HOST_DEVICE void add_float(const Sink& sink, T value) {
  if (!detail::is_finite(value)) return sink.add_infinities(detail::infinities_of(value));
  const auto term = detail::scaled(value);
  const int shift = term.shift + subnormal_shift<T, typename Sink::wide>;
  if (term.whole != 0) sink.add(term.whole >> greater(-shift, 0), greater(shift, 0));
}

}  // namespace cuprim::detail

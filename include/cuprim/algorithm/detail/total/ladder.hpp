// A thread's exact sum in a few doubles. Each rung takes what rounding took from the one above.
// Whatever falls off the last, and any term that is too large or too small for that to be exact,
// goes to a sink. For ordinary data that is about one term in a million.
#pragma once

#include <cuprim/algorithm/detail/total/terms.hpp>
#include <cuprim/atomic/detail/accumulator/strict.hpp>

namespace cuprim::detail {

template <class Term, class Sink>
class ladder {
  using traits = term_traits<Term>;
  /// Enough to leave a term over 25 places to spare.
  static constexpr int rungs = traits::precision <= 24 ? 1 : traits::precision <= 53 ? 2 : 3;
  /// No sum of fewer than 2^60 terms below the first overflows. From the second up, the error of a
  /// product is a double itself.
  static constexpr unsigned max_exponent = 1023 + 960;
  static constexpr unsigned min_product_exponent = 1023 - 960;

 public:
  CUPRIM_HOST_DEVICE explicit ladder(const Sink& sink) : sink_(sink) {}

  CUPRIM_HOST_DEVICE void add(const Term& term) {
    if constexpr (traits::is_checked) {
      add_double(detail::convert<double>(term.value));
    } else if constexpr (!traits::is_product) {
      add_double(detail::convert<double>(term));
    } else if constexpr (traits::precision <= 53) {
      add_double(
          detail::strict_mul(detail::convert<double>(term.a), detail::convert<double>(term.b)));
    } else {
      add_wide_product(detail::convert<double>(term.a), detail::convert<double>(term.b));
    }
  }

  /// Leaves the whole sum in the sink.
  CUPRIM_HOST_DEVICE void flush() const {
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < rungs; ++k) spill_unless_zero(sums_[k]);
  }

 private:
  CUPRIM_HOST_DEVICE static unsigned exponent_of(double x) {
    return static_cast<unsigned>(detail::magnitude_bits(x) >> 52U);
  }

  /// Returns what falls off.
  CUPRIM_HOST_DEVICE double descend(int first, double x) {
    CUPRIM_DETAIL_UNROLL
    for (int k = first; k < rungs; ++k) x = detail::two_sum(sums_[k], x);
    return x;
  }

  CUPRIM_HOST_DEVICE void add_double(double x) {
    spill_unless_zero(exponent_of(x) < max_exponent ? descend(0, x) : x);
  }

  CUPRIM_HOST_DEVICE void add_wide_product(double a, double b) {
    const double product = strict_mul(a, b);
    if (exponent_of(product) - min_product_exponent < max_exponent - min_product_exponent) {
      spill_unless_zero(descend(0, product));
      spill_unless_zero(descend(1, strict_fma(a, b, -product)));
    } else if (!detail::is_zero(product) || !(detail::is_zero(a) || detail::is_zero(b))) {
      spill_product(sink_, a, b);
    }
  }

  CUPRIM_HOST_DEVICE void spill_unless_zero(double x) const {
    if (!detail::is_zero(x)) spill(sink_, x);
  }

  // Kept out of line, so that the loop around them stays small.
  CUPRIM_DETAIL_NO_INLINE CUPRIM_HOST_DEVICE static void spill(Sink sink, double x) {
    detail::add_float(sink, x);
  }
  CUPRIM_DETAIL_NO_INLINE CUPRIM_HOST_DEVICE static void spill_product(Sink sink, double a,
                                                                       double b) {
    detail::add_product(sink, a, b);
  }

  Sink sink_;
  array<double, rungs> sums_{};
};

}  // namespace cuprim::detail

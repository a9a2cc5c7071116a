// A thread's exact sum in a few doubles. Each rung takes what rounding took from the one above, and
// the last must not round at all. Terms come a pack at a time, so that this is tested once for the
// pack; if the test fails, the pack goes to a sink, and so do the rungs as they were. For
// ordinary data that is a few packs in a million.
#pragma once

#include <cuprim/algorithm/detail/total/terms.hpp>
#include <cuprim/atomic/detail/accumulator/strict.hpp>

namespace cuprim::detail {

/// Adds one term of any kind to a sink.
template <class Sink, class Term>
CUPRIM_HOST_DEVICE void add_term(const Sink& sink, const Term& term) {
  using traits = term_traits<Term>;
  if constexpr (traits::is_checked) {
    detail::add_float(sink, term.value);
  } else if constexpr (!traits::is_product) {
    detail::add_float(sink, term);
  } else if constexpr (traits::precision <= 53) {
    detail::add_float(
        sink, detail::strict_mul(detail::convert<double>(term.a), detail::convert<double>(term.b)));
  } else {
    detail::add_product(sink, detail::convert<double>(term.a), detail::convert<double>(term.b));
  }
}

/// The rungs while a pack goes in. An overflow, an infinity or a NaN in any of them reaches the
/// last as a number that is not finite.
template <int Rungs>
class trial_sum {
 public:
  CUPRIM_HOST_DEVICE explicit trial_sum(const array<double, Rungs>& sums)
      : sums_(sums), last_(sums[Rungs - 1]) {}

  template <class Term>
  CUPRIM_HOST_DEVICE void add(const Term& term) {
    using traits = term_traits<Term>;
    if constexpr (traits::is_checked) {
      descend(0, detail::convert<double>(term.value));
    } else if constexpr (!traits::is_product) {
      descend(0, detail::convert<double>(term));
    } else {
      const auto a = detail::convert<double>(term.a);
      const auto b = detail::convert<double>(term.b);
      const double product = detail::strict_mul(a, b);
      descend(0, product);
      if constexpr (traits::precision > 53) {
        descend(1, detail::strict_fma(a, b, -product));
        underflowed_ |= detail::magnitude_bits(product) < least_product && !detail::is_zero(a) &&
                        !detail::is_zero(b);
      }
    }
  }

  /// Sets `sums` if nothing was lost.
  CUPRIM_HOST_DEVICE bool commit(array<double, Rungs>& sums) const {
    if (underflowed_ || !last_.is_exact()) return false;
    sums = sums_;
    sums[Rungs - 1] = last_.value();
    return true;
  }

 private:
  /// The bits of 2^-960. From there up, the error of a product is a double itself.
  static constexpr std::uint64_t least_product = std::uint64_t{1023 - 960} << 52U;

  CUPRIM_HOST_DEVICE void descend(int first, double x) {
    CUPRIM_DETAIL_UNROLL
    for (int k = first; k < Rungs - 1; ++k) x = detail::two_sum(sums_[k], x);
    last_.add(x);
  }

  array<double, Rungs> sums_;
  bracketed_sum last_;
  bool underflowed_ = false;
};

template <class Term, class Sink>
class ladder {
  using traits = term_traits<Term>;
  /// Enough to leave a term over 25 places to spare.
  static constexpr int rungs = traits::precision <= 24 ? 1 : traits::precision <= 53 ? 2 : 3;

 public:
  CUPRIM_HOST_DEVICE explicit ladder(const Sink& sink) : sink_(sink) {}

  template <int Count>
  CUPRIM_HOST_DEVICE void add(array<Term, Count> terms) {
    trial_sum<rungs> trial(sums_);
    CUPRIM_DETAIL_UNROLL
    for (const Term& term : terms.items) trial.add(term);
    if (trial.commit(sums_)) return;

    flush();  // rungs that hold numbers of another scale might refuse every later pack too
    // The terms move up a place each time, since an array that is indexed leaves the registers.
    CUPRIM_DETAIL_NO_UNROLL
    for (int left = Count; left > 0; --left) {
      detail::add_term(sink_, terms[0]);
      CUPRIM_DETAIL_UNROLL
      for (int i = 1; i < Count; ++i) terms[i - 1] = terms[i];
    }
  }

  /// Moves what the rungs hold to the sink.
  CUPRIM_HOST_DEVICE void flush() {
    CUPRIM_DETAIL_UNROLL
    for (double& sum : sums_.items) {
      if (!detail::is_zero(sum)) spill(sink_, sum);
      sum = 0;
    }
  }

 private:
  // Kept out of line, so that the loop around it stays small.
  CUPRIM_DETAIL_NO_INLINE CUPRIM_HOST_DEVICE static void spill(Sink sink, double x) {
    detail::add_float(sink, x);
  }

  Sink sink_;
  array<double, rungs> sums_{};
};

}  // namespace cuprim::detail

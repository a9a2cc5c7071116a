// An exact sum that is to be rounded to a type narrower than double seldom needs all its bits. It
// is kept twice, rounded down and rounded up at every add, so the true sum lies between the two. If
// both round to the same output, so does the true sum. That takes a third of a window's arithmetic,
// and works for terms of any range. It fails only beside a tie, or after deep cancellation.
#pragma once

#include <cuprim/algorithm/detail/accumulator/exact_window.hpp>
#include <type_traits>

namespace cuprim::detail {

#ifdef __CUDACC__
/// Offers what a window does, except `send`.
struct sum_bounds {
  double lower;
  double upper;

  __device__ static sum_bounds zero() { return {0, 0}; }

  template <class Number>
  __device__ void add(Number number) {
    detail::as_doubles(number, [&](double term) { merge({term, term}); });
  }

  __device__ void merge(const sum_bounds& other) {
    lower = __dadd_rd(lower, other.lower);
    upper = __dadd_ru(upper, other.upper);
  }

  template <class T>
  __device__ bool add_to(T& out) const {
    if (detail::is_zero(lower) && detail::is_zero(upper)) return true;
    sum_bounds all = *this;
    all.add(out);
    const double gap = strict_sub(all.upper, all.lower);
    if (!detail::is_finite(gap)) return false;
    const T above = detail::rounded_once<T>(all.upper);
    // Terms that cancel leave -0 when rounded down, so equal bounds are not compared by their bits.
    const bool agree =
        detail::is_zero(gap) ||
        detail::to_bits(detail::rounded_once<T>(all.lower)) == detail::to_bits(above);
    if (agree) out = above;
    return agree;
  }
};

/// The cheapest way to total an exact sum that will be added to a `Cell`.
template <class Executor, class Cell>
using exact_state =
    std::conditional_t<Executor::memory_space == space::device && sizeof(Cell) < sizeof(double),
                       sum_bounds, exact_window<Executor>>;
#else
template <class Executor, class Cell>
using exact_state = exact_window<Executor>;
#endif

}  // namespace cuprim::detail

// An exact sum in a few registers. It holds terms whose bits together span about a hundred places,
// as nearly all data's do. Any other term, or one that is not finite, spoils it for good. Each kind
// offers:
//
//   zero(), add(number), merge(other)
//   add_to(out)     as `scatter_add_exact` does; returns false, and does nothing, if it cannot
//   send(sink)      the same, to limbs
#pragma once

#include <cstdint>
#include <cuprim/atomic/detail/accumulator/exact.hpp>
#include <cuprim/atomic/detail/accumulator/strict.hpp>
#include <cuprim/core/span.hpp>
#include <type_traits>

namespace cuprim::detail {

/// `value` as a window takes it in place of an exact accumulator.
template <class Accumulator, class Value>
CUPRIM_HOST_DEVICE auto window_term(const Value& value) {
  return detail::convert<std::conditional_t<is_float<Value>, Value, typename Accumulator::term>>(
      value);
}

/// For the host, whose floating-point instructions a compiler flag may make flush subnormals.
struct integer_window {
  using term = exact_term<double>;

  term sum;

  CUPRIM_HOST_DEVICE static integer_window zero() { return {term::zero()}; }

  template <class Number>
  CUPRIM_HOST_DEVICE void add(Number number) {
    merge(integer_window{term::of(number)});
  }
  CUPRIM_HOST_DEVICE void merge(const integer_window& other) {
    if (!sum.absorb(other.sum)) sum.shift = -1;
  }

  template <class T>
  CUPRIM_HOST_DEVICE bool add_to(T& out) const {
    return sum.is_finite() && exact_accumulator<double>{}.finish_partial(sum, out);
  }

  template <class Sink>
  [[nodiscard]] CUPRIM_HOST_DEVICE bool send(const Sink& sink) const {
    if (sum.is_finite()) detail::add_scaled(sink, sum.whole, sum.shift - term::format::point);
    return sum.is_finite();
  }
};

#ifdef __CUDACC__
/// Calls `add` with one or two doubles whose sum is exactly `number`.
template <class Number, class Add>
__device__ void as_doubles(Number number, const Add& add) {
  if constexpr (is_integer<Number> && sizeof(Number) == 8) {
    const Number bottom = number & 0xffffffff;
    add(static_cast<double>(number - bottom));
    add(static_cast<double>(bottom));
  } else {
    add(detail::convert<double>(number));
  }
}

/// The nearest `T` to a finite double, with subnormals kept whatever the compiler's flags.
template <class T>
__device__ T rounded_once(double value) {
  T result;
  if constexpr (std::is_same_v<T, float>) {
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(value));
  } else if constexpr (std::is_same_v<T, __half> || target_sm >= 90) {
    result = detail::convert<T>(value);  // one instruction
  } else {
    detail::set_bits(result, detail::nearest<T>(exact_term<double>::of(value)));
  }
  return result;
}

/// For the GPU: the sum is exactly `high + low`, and `low` is NaN once it is spoilt.
struct double_window {
  double high;
  double low;

  __device__ static double_window zero() { return {0, 0}; }

  template <class Number>
  __device__ void add(Number number) {
    detail::as_doubles(number, [&](double term) {
      const double error = detail::two_sum(high, term);
      // A double has so many bits to spare for narrower terms that they seldom leave any.
      if (sizeof(Number) == 8 || !detail::is_zero(error)) add_low(error);
    });
  }

  __device__ void merge(const double_window& other) {
    add(other.high);
    add_low(other.low);
  }

  template <class T>
  __device__ bool add_to(T& out) const {
    if (is_nan(low)) return false;
    if (detail::is_zero(strict_add(high, low))) return true;
    double_window all = *this;
    all.add(out);
    if (is_nan(all.low)) return false;
    out = all.rounded<T>();
    return true;
  }

  template <class Sink>
  [[nodiscard]] __device__ bool send(const Sink& sink) const {
    if (is_nan(low)) return false;
    detail::add_float(sink, high);
    detail::add_float(sink, low);
    return true;
  }

 private:
  /// A sum is exact if taking away either term leaves the other, since taking away the larger is.
  __device__ void add_low(double term) {
    asm("{ .reg .f64 sum, left; .reg .pred exact;\n"
        "add.rn.f64 sum, %0, %1;\n"
        "sub.rn.f64 left, sum, %0;\n"
        "setp.eq.f64 exact, left, %1;\n"
        "sub.rn.f64 left, sum, %1;\n"
        "setp.eq.and.f64 exact, left, %0, exact;\n"
        "selp.f64 %0, sum, 0d7ff8000000000000, exact; }"
        : "+d"(low)
        : "d"(term));
  }

  template <class T>
  [[nodiscard]] __device__ T rounded() const {
    if constexpr (std::is_same_v<T, double>) {
      return strict_add(high, low);
    } else {
      // Rounding to an odd last bit first keeps the second rounding from meeting a false tie.
      const bool is_inexact = __dadd_ru(high, low) != __dadd_rd(high, low);
      const auto odd = from_bits<double>(to_bits(__dadd_rz(high, low)) | (is_inexact ? 1U : 0U));
      return detail::rounded_once<T>(odd);
    }
  }
};

template <class Executor>
using exact_window =
    std::conditional_t<Executor::memory_space == space::device, double_window, integer_window>;
#else
template <class Executor>
using exact_window = integer_window;
#endif

}  // namespace cuprim::detail

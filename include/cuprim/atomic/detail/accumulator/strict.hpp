// Arithmetic on doubles that is rounded to nearest, one operation at a time. In kernels it is PTX,
// which no compiler flag reorders or fuses. The host has no such guarantee, so only tests use these
// there.
#pragma once

#include <cuprim/bits/detail/float_format.hpp>

namespace cuprim::detail {

CUPRIM_HOST_DEVICE inline double strict_add(double a, double b) {
#ifdef __CUDA_ARCH__
  asm("add.rn.f64 %0, %0, %1;" : "+d"(a) : "d"(b));
  return a;
#else
  return a + b;
#endif
}

CUPRIM_HOST_DEVICE inline double strict_sub(double a, double b) {
#ifdef __CUDA_ARCH__
  asm("sub.rn.f64 %0, %0, %1;" : "+d"(a) : "d"(b));
  return a;
#else
  return a - b;
#endif
}

CUPRIM_HOST_DEVICE inline double strict_mul(double a, double b) {
#ifdef __CUDA_ARCH__
  asm("mul.rn.f64 %0, %0, %1;" : "+d"(a) : "d"(b));
  return a;
#else
  return a * b;
#endif
}

/// `a * b + c`, rounded once.
CUPRIM_HOST_DEVICE inline double strict_fma(double a, double b, double c) {
#ifdef __CUDA_ARCH__
  asm("fma.rn.f64 %0, %0, %1, %2;" : "+d"(a) : "d"(b), "d"(c));
  return a;
#else
  return ::fma(a, b, c);
#endif
}

/// Knuth's two-sum: adds `term` to `sum`, and returns exactly what rounding took from it.
CUPRIM_HOST_DEVICE inline double two_sum(double& sum, double term) {
  const double before = sum;
  sum = strict_add(before, term);
  const double taken = strict_sub(sum, before);
  return strict_add(strict_sub(before, strict_sub(sum, taken)), strict_sub(term, taken));
}

/// A sum that knows whether it was ever rounded. Kernels keep it twice, rounded down and rounded
/// up: the two part at the first add that is not exact, and never meet again.
class bracketed_sum {
 public:
  CUPRIM_HOST_DEVICE explicit bracketed_sum(double start) : low_(start), high_(start) {}

  CUPRIM_HOST_DEVICE void add(double term) {
#ifdef __CUDA_ARCH__
    asm("add.rm.f64 %0, %0, %1;" : "+d"(low_) : "d"(term));
    asm("add.rp.f64 %0, %0, %1;" : "+d"(high_) : "d"(term));
#else
    const bool was_exact = is_exact();
    high_ = detail::is_zero(two_sum(low_, term)) && was_exact ? low_ : HUGE_VAL;
#endif
  }

  /// Also false if the sum is not finite.
  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_exact() const {
    return detail::is_zero(strict_sub(high_, low_));
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE double value() const { return high_; }

 private:
  double low_;
  double high_;
};

/// For an exponent from -1074 to 1023.
CUPRIM_HOST_DEVICE inline double power_of_two(int exponent) {
  return detail::from_bits<double>(exponent >= -1022
                                       ? static_cast<std::uint64_t>(exponent + 1023) << 52U
                                       : std::uint64_t{1} << (exponent + 1074));
}

/// Adding this to a number below 2^(`exponent` + 51) in size rounds it to a multiple of
/// 2^`exponent`. The bits of the sum, less those of this, count the multiples.
CUPRIM_HOST_DEVICE inline double rounder_to(int exponent) {
  return detail::from_bits<double>(static_cast<std::uint64_t>(exponent + 1075) << 52U |
                                   std::uint64_t{1} << 51U);
}

}  // namespace cuprim::detail

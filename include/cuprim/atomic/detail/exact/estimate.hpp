// The form of an exact sum that fits a thread's registers. It keeps the leading bits, and bounds on
// the rest. If both bounds round to the same output, so does the true sum, whatever the range of
// its terms. They disagree only after very deep cancellation, or if the sum is not finite, and the
// terms must then be handed to limbs.
//
// It is made of floats, unless the data is double, since a float add aligns its terms in one
// instruction where integers take twenty. All its arithmetic is PTX, which no compiler flag
// changes.
#pragma once

#include <cuprim/atomic/detail/exact/limbs.hpp>
#include <cuprim/atomic/detail/exact/quotient.hpp>
#include <cuprim/bits/detail/strict.hpp>
#include <cuprim/bits/ordered_bits.hpp>

namespace cuprim::detail {

#ifdef __CUDACC__

#define CUPRIM_DETAIL_DIRECTED(name, instruction)           \
  __device__ inline float name(float a, float b) {          \
    asm(instruction ".f32 %0, %0, %1;" : "+f"(a) : "f"(b)); \
    return a;                                               \
  }                                                         \
  __device__ inline double name(double a, double b) {       \
    asm(instruction ".f64 %0, %0, %1;" : "+d"(a) : "d"(b)); \
    return a;                                               \
  }
CUPRIM_DETAIL_DIRECTED(add_down, "add.rm")
CUPRIM_DETAIL_DIRECTED(add_up, "add.rp")
CUPRIM_DETAIL_DIRECTED(div_down, "div.rm")
CUPRIM_DETAIL_DIRECTED(div_up, "div.rp")
#undef CUPRIM_DETAIL_DIRECTED

/// `a * b + c`, rounded once.
__device__ inline float fused(float a, float b, float c) {
  asm("fma.rn.f32 %0, %0, %1, %2;" : "+f"(a) : "f"(b), "f"(c));
  return a;
}
__device__ inline double fused(double a, double b, double c) { return __fma_rn(a, b, c); }

/// Knuth's two-sum: adds `term` to `sum`, and returns exactly what rounding took from it.
template <class Real>
__device__ Real two_sum(Real& sum, Real term) {
  const Real before = sum;
  sum = detail::add_nearest(before, term);
  const Real taken = detail::sub_nearest(sum, before);
  return detail::add_nearest(detail::sub_nearest(before, detail::sub_nearest(sum, taken)),
                             detail::sub_nearest(term, taken));
}

/// The true sum is that of `leading`, plus `lower` if that equals `upper`, and otherwise plus
/// something strictly between them. Value-initialised, it is zero.
///
/// With the bounds, one part makes about 45 bits of floats or 100 of doubles, and two make 70 of
/// floats. Fewer bits are faster, but more often too few.
template <class Real, int Parts = sizeof(Real) == 4 ? 2 : 1>
struct sum_estimate {
  array<Real, Parts> leading;
  Real lower;
  Real upper;

  /// For a float that `Real` holds, or an integer of up to 64 bits.
  template <class Number>
  __device__ void add(Number number) {
    if constexpr (is_float<Number>) {
      descend(0, detail::convert<Real>(number));
    } else {
      constexpr int bits = 8 * sizeof(Number);
      CUPRIM_DETAIL_UNROLL
      for (int place = 0; place < bits; place += 22) {
        const auto piece = static_cast<int>(number >> place) & (place + 22 < bits ? 0x3fffff : -1);
        descend(0, static_cast<Real>(piece) * static_cast<Real>(std::uint64_t{1} << place));
      }
    }
  }

  __device__ void merge(const sum_estimate& other) {
    widen(other.lower, other.upper);
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < Parts; ++k) descend(k, other.leading[k]);
  }

  /// Adds the sum to `out`, rounded once. Returns false, and does nothing, if it cannot tell the
  /// result.
  template <class Out>
  __device__ bool add_to(Out& out) const {
    sum_estimate all = *this;
    all.add(out);
    const Real high = all.collapse();
    return all.round(high, out);
  }

  /// The same for a mean of at most 2^24 terms. It cannot tell one that is an integer.
  template <class Out>
  __device__ bool add_to([[maybe_unused]] mean_ref<Out> out) const {
    if constexpr (is_float<Out>) {
      sum_estimate all = *this;
      const Real high = all.collapse();
      const auto count = static_cast<Real>(static_cast<unsigned>(out.count));
      const Real quotient = detail::div_nearest(high, count);
      const Real remainder = detail::fused(quotient, -count, high);  // which is exact
      all.widen(remainder, remainder);
      all.lower = detail::div_down(all.lower, count);
      all.upper = detail::div_up(all.upper, count);
      return all.round(quotient, *out.mean);
    } else {
      return false;
    }
  }

 private:
  /// Returns the sum of the leading parts, and moves what rounding took from it to the bounds.
  __device__ Real collapse() {
    Real high = leading[0];
    if constexpr (Parts == 2) {
      const Real low = detail::two_sum(high, leading[1]);
      widen(low, low);
    }
    return high;
  }

  /// Sets `out` to `high` plus what the bounds enclose, if they agree on that.
  template <class Out>
  __device__ bool round(Real high, Out& out) const {
    const Real below = detail::add_down(high, lower);
    const Real above = detail::add_up(high, upper);
    const Real gap = detail::sub_nearest(above, below);
    if (!detail::is_finite(gap)) return false;
    if (detail::is_zero(gap)) {
      // Terms that cancel leave the sign of a zero alone.
      if (!detail::is_zero(above) || !detail::is_zero(out)) out = detail::narrowed<Out>(above);
      return true;
    }
    Out least;
    Out most;
    if constexpr (std::is_same_v<Out, Real>) {
      least = nearest_inside(high, lower, !is_exact(), false);
      most = nearest_inside(high, upper, !is_exact(), true);
    } else {
      least = detail::narrowed<Out>(odd_inside(below, false));
      most = detail::narrowed<Out>(odd_inside(above, true));
    }
    if (detail::to_bits(least) != detail::to_bits(most)) return false;
    out = most;
    return true;
  }

  /// An overflow, an infinity or a NaN anywhere reaches the bounds as a NaN.
  [[nodiscard]] __device__ bool is_exact() const {
    return detail::is_zero(detail::sub_nearest(upper, lower));
  }

  __device__ void widen(Real least, Real most) {
    lower = detail::add_down(lower, least);
    upper = detail::add_up(upper, most);
  }

  /// Each part from `first` on takes what rounding took from the one before.
  __device__ void descend(int first, Real term) {
    CUPRIM_DETAIL_UNROLL
    for (int k = first; k < Parts; ++k) term = detail::two_sum(leading[k], term);
    widen(term, term);
  }

  // Terms of a few bits often sum to a tie, which one far smaller term then breaks. These two round
  // a bound so that it breaks the same way.

  /// `high + bound` to nearest. If the bound `is_open`, a tie goes towards the other bound.
  __device__ static Real nearest_inside(Real high, Real bound, bool is_open, bool is_upper) {
    const Real error = detail::two_sum(high, bound);
    const Real step = detail::add_nearest(error, error);
    const Real other = detail::add_nearest(high, step);
    const bool is_tie =
        detail::is_zero(detail::sub_nearest(detail::sub_nearest(other, high), step));
    return is_open && is_tie && detail::has_sign(error) == is_upper ? other : high;
  }

  /// An open bound, moved inwards if need be to an odd last bit, where no narrower type has a tie.
  __device__ static Real odd_inside(Real bound, bool is_upper) {
    if ((detail::to_bits(bound) & 1U) != 0) return bound;
    const auto rank = cuprim::to_ordered_bits(bound);
    return cuprim::from_ordered_bits<Real>(is_upper ? rank - 1 : rank + 1);
  }
};

#endif

}  // namespace cuprim::detail

// The accumulator for fixed-point sums. A total is a whole number of steps, and is marked for good
// once it has had a term that is out of range.
#pragma once

#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/accumulator/exact_round.hpp>
#include <cuprim/atomic/detail/accumulator/marked.hpp>
#include <cuprim/atomic/detail/accumulator/strict.hpp>

namespace cuprim::detail {

template <class T>
class fixed_accumulator : public marked_sums<1> {
  using format = exact_format<T>;
  using wide_term = exact_term<double, std::int64_t>;

 public:
  using term = T;

  /// `limit` is positive and finite. It is under 2^47 steps, so a total of 63 bits shows 2^15 times
  /// as much. A step below the least `T` would round nothing, so it is raised to that.
  CUPRIM_HOST_DEVICE explicit fixed_accumulator(double limit) {
    const wide_term given = wide_term::of(limit);
    const auto size = static_cast<std::uint64_t>(given.whole);
    const int exponent = given.shift - exact_format<double>::point;
    step_ = detail::greater(exponent + detail::bit_length(size) - 47, -format::point);
    most_steps_ = steps_in(size, exponent);
    boost_ = power_of_two(greater(-step_ - 1023, 0));
    per_step_ = power_of_two(lesser(-step_, 1023));

    most_term_ = static_cast<bits_of<T>>(detail::nearest<T>(false, size, exponent + format::point));
    const T nearest_term = detail::from_bits<T>(most_term_);
    if (detail::to_bits(detail::convert<double>(nearest_term)) > detail::to_bits(limit))
      --most_term_;
  }

  template <class Value>
  [[nodiscard]] CUPRIM_HOST_DEVICE partial lift(const Value& value) const {
    const T given = detail::convert<T>(value);
    const bool fits = detail::magnitude_bits(given) <= most_term_;
#ifdef __CUDA_ARCH__
    auto wide = detail::convert<double>(given);
    if constexpr (sizeof(T) == 8) wide = detail::strict_mul(wide, boost_);
    const double rounded = detail::strict_fma(wide, per_step_, rounder_to(0));
    const auto doubled = 2 * (detail::to_bits(rounded) - detail::to_bits(rounder_to(0)));
    return {{fits ? static_cast<word>(doubled) : 1}};
#else
    if (!fits) return {{1}};
    const auto whole =
        exact_term<T, std::int64_t>::of(detail::from_bits<T>(detail::magnitude_bits(given)));
    const word size =
        steps_in(static_cast<std::uint64_t>(whole.whole), whole.shift - format::point);
    return {{detail::has_sign(given) ? -2 * size : 2 * size}};
#endif
  }

  CUPRIM_HOST_DEVICE bool combine(partial& sum, const partial& value) const {
    sum[0] = merged(true, sum[0], value[0], false);
    return true;
  }

  CUPRIM_HOST_DEVICE void commit(total_ref<word> total, const partial& value) const {
    if (is_marked(value[0])) {
      cuprim::atomic_or(total.first, 1);
    } else {
      cuprim::atomic_add(total.first, value[0]);
    }
  }
  CUPRIM_HOST_DEVICE void apply(total_ref<word> total, const partial& value) const {
    total[0] = merged(true, total[0], value[0], false);
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void round(total_ref<word> total, Out& out) const {
    const word steps = total[0] >> 1U;
    const word size = steps < 0 ? -steps : steps;
    std::uint64_t bits = 0;
    if (is_marked(total[0]) || size > most_steps_) {
      bits = exact_format<Out>::quiet_nan;
    } else if (size != 0) {
      bits = detail::nearest<Out>(steps < 0, static_cast<std::uint64_t>(size),
                                  step_ + exact_format<Out>::point);
    }
    detail::set_bits(out, bits);
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE word merged(bool /*is_last*/, word mine, word theirs,
                                               bool subtracts) const {
    const word even = theirs & ~word{1};
    return (subtracts ? op::sub{}(mine, even) : op::add{}(mine, even)) | (theirs & 1);
  }

 private:
  /// The nearest number of steps to `size` times 2^`exponent`, with ties to even.
  [[nodiscard]] CUPRIM_HOST_DEVICE word steps_in(std::uint64_t size, int exponent) const {
    const int excess = step_ - exponent;
    if (size == 0 || excess > 60) return 0;
    if (excess <= 0) return static_cast<word>(size << -excess);
    const std::uint64_t just_below_half = (std::uint64_t{1} << (excess - 1)) - 1;
    return static_cast<word>((size + just_below_half + (size >> excess & 1U)) >> excess);
  }

  // One over the step is the product of these two, since it may be too large for a double.
  double boost_;
  double per_step_;
  word most_steps_;
  bits_of<T> most_term_;  // the greatest `T` that is not beyond the limit
  int step_;              // its exponent
};

}  // namespace cuprim::detail

// The variance: the sum of the squared distances from a centre, which is the nearest number to the
// mean. No value is nearer, so the centre's own error at most doubles that sum, and taking it out
// again cancels at most one bit.
//
// Distances are scaled by a power of two, which the centre chooses so that no square that matters
// can underflow. A third phase then mends whichever of two rare things went wrong: squares that
// overflowed are summed again on a smaller scale, and if the values lie so close together that the
// centre's error shows, the sum of their distances measures it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/reduction/mean.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Value, class Real>
struct variance_phases {
  using centre_type = std::conditional_t<is_integer<Value>, Value, Real>;
  using format = exact_format<Real>;

  /// On this scale, squares overflow only if the variance does.
  static constexpr int least_scale = -format::bias * 3 / 8;
  static constexpr int greatest_scale = format::bias / 4;

  CUPRIM_HOST_DEVICE static int scale_for(centre_type centre) {
    const int exponent = detail::exponent_of(static_cast<Real>(centre));
    return lesser(greater(-exponent, int{least_scale}), int{greatest_scale});
  }

  /// Times 2^`scale`.
  CUPRIM_HOST_DEVICE static strict<Real> distance(Value value, centre_type centre, int scale) {
    const strict<Real> factor = detail::power_of_two<Real>(scale);
    if constexpr (is_integer<Value>) {
      return factor * detail::difference<Real>(value, centre);
    } else {
      return factor * detail::convert<Real>(value) - factor * centre;
    }
  }

  CUPRIM_HOST_DEVICE static bool has_mean(centre_type centre) {
    return detail::is_finite(static_cast<Real>(centre));
  }

  /// Whether the centre's error may be more than an eighth of the last place of `squares`.
  CUPRIM_HOST_DEVICE static bool is_close(std::uint64_t count, centre_type centre, Real squares) {
    const int step = is_integer<Value>
                         ? 0
                         : detail::exponent_of(static_cast<Real>(centre)) - format::fraction_bits;
    return !detail::is_zero(squares) &&
           detail::exponent_of(squares) <=
               detail::bit_length(count | 1U) + 2 * (step + scale_for(centre)) + format::precision;
  }

  using centre_phase = mean_phase<Value, centre_type, rounding::nearest>;

  struct squares_phase : basic_phase<exact_accumulator<Real>, Real> {
    CUPRIM_HOST_DEVICE static Real term(Value value, centre_type centre) {
      const strict<Real> scaled = distance(value, centre, scale_for(centre));
      return (scaled * scaled).value;
    }
    CUPRIM_HOST_DEVICE static bool is_needed(std::uint64_t /*count*/, centre_type centre) {
      return has_mean(centre);
    }
  };

  struct mending_phase : basic_phase<exact_accumulator<Real>, Real> {
    static constexpr bool cancels = true;

    CUPRIM_HOST_DEVICE static Real term(Value value, centre_type centre, Real squares) {
      const bool overflowed = !detail::is_finite(squares);
      const strict<Real> scaled =
          distance(value, centre, overflowed ? int{least_scale} : scale_for(centre));
      return (overflowed ? scaled * scaled : scaled).value;
    }
    CUPRIM_HOST_DEVICE static bool is_needed(std::uint64_t count, centre_type centre,
                                             Real squares) {
      return has_mean(centre) && (!detail::is_finite(squares) || is_close(count, centre, squares));
    }
  };
};

template <class Value, class Out, class Real = real_for<Value, Out>,
          class Phases = variance_phases<Value, Real>>
struct variance_statistic
    : basic_statistic<Value, true, typename Phases::centre_phase, typename Phases::squares_phase,
                      typename Phases::mending_phase> {
  std::size_t ddof;

  CUPRIM_HOST_DEVICE void finish(Out& out, std::uint64_t count, typename Phases::centre_type centre,
                                 Real squares, Real mending) const {
    if (count <= ddof) return;
    if (!Phases::has_mean(centre)) return detail::set_bits(out, float_format<Out>::quiet_nan);
    int scale = Phases::scale_for(centre);
    if (!detail::is_finite(squares)) {
      if (!detail::is_finite(mending)) return detail::set_bits(out, float_format<Out>::infinity);
      squares = mending;
      scale = Phases::least_scale;
    } else if (Phases::is_close(count, centre, squares)) {
      squares = (squares - strict<Real>(mending) / static_cast<Real>(count) * mending).value;
    }
    const auto [whole, shift] = detail::scaled(squares);
    const unrounded<std::uint64_t> sum{false, static_cast<std::uint64_t>(whole),
                                       shift - exact_format<Real>::point - 2 * scale};
    detail::set_quotient(out, sum, count - ddof);
  }
};

struct variance_kind : statistic_kind {
  std::size_t ddof;

  template <class Value, class Out>
  static constexpr misuse check_elements =
      detail::first_of(detail::unless(is_number<Value> && is_float<Out>, misuse::statistic_type),
                       detail::unless(!is_long_integer<Value>, misuse::long_statistic));

  template <class Value, class Out>
  [[nodiscard]] variance_statistic<Value, Out> statistic() const {
    return {{}, ddof};
  }
};

}  // namespace cuprim::detail

// Which of a histogram's even bins a sample falls in.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/integer_bins.hpp>
#include <cuprim/bits/detail/float_format.hpp>
#include <cuprim/core/error.hpp>
#include <cuprim/runtime/detail/float_mode.hpp>
#include <string>

namespace cuprim::detail {

/// The edges are NumPy's: `i * step + low`, each operation rounded, and `high` for the last. The
/// edge nearest to a sample is found by scaling, and one comparison with it settles the bin.
class float_bins {
 public:
  float_bins() = default;
  float_bins(double low, double high, std::size_t count)
      : low_(low),
        high_(high),
        step_(quotient(high - low, static_cast<double>(count))),
        scale_(static_cast<double>(count) / (high - low)),
        last_(static_cast<std::int64_t>(count) - 1) {}

  /// Whether doubles can tell the edges apart.
  [[nodiscard]] bool is_usable() const {
    const double extent = std::fmax(std::fabs(low_), std::fabs(high_));
    return is_finite(step_) && is_finite(scale_) && step_ >= extent - std::nextafter(extent, 0.0);
  }

  [[nodiscard]] double step() const { return step_; }

  /// -1 for NaN and for a sample outside the range.
  CUPRIM_HOST_DEVICE std::int64_t operator()(double x) const {
#ifdef __CUDA_ARCH__
    // Adding 2^52 rounds to a whole number faster than a conversion there and back.
    const double shifted = __fma_rn(x - low_, scale_, 0x1p52);
    const auto edge = static_cast<std::int64_t>(to_bits(shifted) & float_format<double>::fraction);
    const double place = __dadd_rn(__dmul_rn(shifted - 0x1p52, step_), low_);
    // -ffast-math lets NaN through the comparisons, but its edge is beyond any histogram.
    const bool inside = x >= low_ && x <= high_ && edge <= last_ + 1;
    return inside ? lesser(x < place ? edge - 1 : edge, last_) : -1;
#else
    if (is_nan(x) || x < low_ || high_ < x) return -1;
    const auto edge = static_cast<std::int64_t>((x - low_) * scale_ + 0.5);  // NOLINT: not negative
    // Volatile, so that no compiler flag fuses or reorders the two roundings.
    const volatile double offset = static_cast<double>(edge) * step_;
    const volatile double place = offset + low_;
    return lesser(x < place ? edge - 1 : edge, last_);
#endif
  }

 private:
  /// -ffast-math would turn a division by a known number into a multiplication.
  static double quotient(double dividend, double divisor) {
    const volatile double unknown = divisor;
    return dividend / unknown;
  }

  double low_ = 0;
  double high_ = 0;
  double step_ = 0;
  double scale_ = 0;
  std::int64_t last_ = 0;
};

/// A first try in single precision, which is sure of every sample but those close to an edge.
class quick_bins {
 public:
  quick_bins() = default;
  quick_bins(double low, double high, std::size_t count) {
    const auto bins = static_cast<double>(count);
    const double scale = bins / (high - low);
    const double extent = std::fmax(std::fabs(low), std::fabs(high));
    if (extent > 0x1p100 || scale > 0x1p100 || scale < 0x1p-100 || bins > 0x1p19) return;
    low_ = static_cast<float>(low);
    scale_ = static_cast<float>(scale);
    // In bins: the rounding of `low`, of the edges and of the arithmetic, and flushed subnormals.
    const double error =
        (std::fabs(low - low_) + extent * 0x1p-50 + 0x1p-124) * scale + (bins + 2) * 0x1p-22;
    sure_within_ = static_cast<float>(0.5 - std::fmin(error, 1.0));
  }

#ifdef __CUDACC__
  /// If it is sure, sets `bin`: outside the histogram if the sample is.
  __device__ bool operator()(float x, int& bin) const {
    constexpr float rounder = 0x1.8p23F;
    const float from_centre = __fmaf_rn(__fsub_rn(x, low_), scale_, -0.5F);
    const float rounded = __fadd_rn(from_centre, rounder);
    bin = static_cast<int>(to_bits(rounded) - to_bits(rounder));
    return fabsf(__fsub_rn(from_centre, __fsub_rn(rounded, rounder))) < sure_within_;
  }
#endif

 private:
  float low_ = 0;
  float scale_ = 0;
  float sure_within_ = -1;  // of a bin's centre
};

/// Maps a sample to its bin, or to an index outside the histogram.
template <class Sample>
class even_bins {
 public:
  static constexpr bool gives_near_bins = true;

  /// Throws `argument_error` if there is no such histogram.
  template <class Low, class High>
  even_bins(const char* function, Low low, High high, std::size_t count) {
    const default_float_mode mode;
    // No arithmetic on the bounds may move to before the mode is set, or to after it ends.
    CUPRIM_DETAIL_ESCAPE(&low);
    CUPRIM_DETAIL_ESCAPE(&high);
    CUPRIM_DETAIL_ESCAPE(this);
    const auto from = detail::convert<double>(low);
    const auto to = detail::convert<double>(high);
    const auto insist = [&](bool holds, const char* fault) {
      if (holds) return;
      detail::throw_argument_error({function, ": ", fault, ": ", count, " bins from ",
                                    std::to_string(from), " to ", std::to_string(to)});
    };
    insist(count != 0, "there are no bins");
    insist(detail::is_finite(from) && detail::is_finite(to), "the range is not finite");
    if constexpr (is_integer<Sample>) {
      insist(count <= bins_.max_count, "there are more than 2^39 bins");
      if (sizeof(Sample) == 8 && is_whole(from) && is_whole(to)) {
        insist(whole(low) < whole(high), "the range is empty or reversed");
        bins_ = {whole(low), whole(high), count};
        return;
      }
    }
    insist(from < to, "the range is empty or reversed");
    const float_bins floats(from, to, count);
    insist(floats.is_usable(), "the width of a bin is beyond what doubles can hold");
    if constexpr (is_integer<Sample>) {
      bins_ = {from, to, floats.step(), count};
    } else {
      bins_ = floats;
      quick_ = quick_bins(from, to, count);
    }
  }

  CUPRIM_HOST_DEVICE std::int64_t operator()(Sample sample) const {
    if constexpr (is_integer<Sample>) {
      return bins_(sample);
    } else {
#ifdef __CUDA_ARCH__
      if (int bin = 0; sizeof(Sample) < 8 && quick_(detail::convert<float>(sample), bin))
        return bin;
#endif
      return bins_(detail::convert<double>(sample));
    }
  }

 private:
  static bool is_whole(double x) { return x == std::floor(x) && x >= -0x1p63 && x <= 0x1p64; }

  template <class Bound>
  static int128 whole(Bound bound) {
    if constexpr (is_integer<Bound>) {
      return bound;
    } else {
      return static_cast<int128>(detail::convert<double>(bound));
    }
  }

  std::conditional_t<is_integer<Sample>, integer_bins<Sample>, float_bins> bins_;
  quick_bins quick_;
};

}  // namespace cuprim::detail

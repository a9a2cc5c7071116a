// Which of a histogram's even bins an integer falls in. Most chips are slow at FP64, so a sample
// meets only integer arithmetic: its place is estimated in fixed point, and only if that is very
// close to an edge is it compared with the edge itself.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cuprim/atomic/detail/exact/limbs.hpp>
#include <limits>

namespace cuprim::detail {

/// The edges of 64-bit integers between whole bounds, which are not rounded.
struct exact_edges {
  int128 low;
  int128 range;
  std::int64_t count;

  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_below(int128 x, std::int64_t edge) const {
    return (x - low) * count < edge * range;
  }
};

/// The edges that doubles give, as in `float_bins`. They are worked out in units that are finer
/// than the last place of the step.
class rounded_edges {
 public:
  rounded_edges() = default;

  rounded_edges(double low, double step) : step_(detail::scaled(step).whole) {
    const int unit = unit_of(step) - finer;
    sample_shift_ = lesser(greater(unit, 0), 64);
    sample_units_ = unit > -64 ? std::uint64_t{1} << greater(-unit, 0) : 0;
    // What lies below a unit can only break a tie, and an odd last bit does that as well.
    const int128 whole = detail::scaled(low).whole;
    const int excess = lesser(unit - unit_of(low), 64);
    low_ = excess <= 0
               ? detail::scaled_up(whole, -excess)
               : whole >> excess | (detail::scaled_up(whole >> excess, excess) != whole ? 1 : 0);
  }

  /// For a sample within a few bins of the edge, so that their low 64 bits tell them apart.
  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_below(int128 x, std::int64_t edge) const {
    const int128 place = rounded(detail::scaled_up(rounded(int128{step_} * edge), finer) + low_);
    const std::uint64_t sample = static_cast<std::uint64_t>(x >> sample_shift_) * sample_units_;
    return edge != 0 && static_cast<std::int64_t>(sample - static_cast<std::uint64_t>(place)) < 0;
  }

 private:
  static constexpr int finer = 4;

  static int unit_of(double x) { return detail::scaled(x).shift - exact_format<double>::point; }

  /// To the bits of a double, with ties to even. No edge is more than 2^53 steps from zero, so
  /// fewer than 64 bits are lost.
  CUPRIM_HOST_DEVICE static int128 rounded(int128 x) {
    const auto high =
        static_cast<std::uint64_t>((x < 0 ? ~x : x) >> exact_format<double>::precision);
    if (high == 0) return x;
    const std::uint64_t last_place = std::uint64_t{1} << detail::bit_length(high);
    const bool is_odd = (static_cast<std::uint64_t>(x) & last_place) != 0;
    return (x + int128{last_place / 2 - (is_odd ? 0 : 1)}) & ~int128{last_place - 1};
  }

  int128 low_ = 0;
  std::int64_t step_ = 0;
  // These two bring a sample to units.
  int sample_shift_ = 0;
  std::uint64_t sample_units_ = 0;
};

template <class Sample>
class integer_bins {
  static constexpr int fraction_bits = 88;
  static constexpr double fine_grid = 0x1p-8;

 public:
  static constexpr std::size_t max_count = std::size_t{1} << 39U;

  integer_bins() = default;

  integer_bins(int128 low, int128 high, std::size_t count) {
    exact_ = {low, high - low, static_cast<std::int64_t>(count)};
    const int128 first = cover(low, high, count);
    const double scale = static_cast<double>(count) / static_cast<double>(exact_.range);
    estimate(static_cast<double>(first - low), scale, 0,
             exact_.range / count * count == exact_.range ? 1 : 0);
  }

  integer_bins(double low, double high, double step, std::size_t count) {
    rounded_ = {low, step};
    const auto whole = [](double x) {
      return static_cast<int128>(std::fmin(std::fmax(x, -0x1p65), 0x1p65));
    };
    const int128 first = cover(whole(std::ceil(low)), whole(std::floor(high)), count);
    const double extent = std::fmax(std::fabs(low), std::fabs(high));
    const auto is_on_grid = [](double x) { return x == std::floor(x / fine_grid) * fine_grid; };
    estimate(static_cast<double>(first) - low, 1 / step, extent / step,
             !is_on_grid(low) || !is_on_grid(step)                ? 0
             : low == std::floor(low) && step == std::floor(step) ? 1
                                                                  : fine_grid);
  }

  /// -1 for a sample outside the range.
  CUPRIM_HOST_DEVICE std::int64_t operator()(Sample x) const {
    if (x < first_ || x > last_) return -1;
    const auto offset = static_cast<bits_of<Sample>>(detail::to_bits(x) - detail::to_bits(first_));
    const uint128 place = scale_ * offset + start_;
    const auto fraction = static_cast<std::uint32_t>(place >> (fraction_bits - 32));
    auto bin = static_cast<std::int64_t>(place >> fraction_bits);
    if (fraction + margin_ <= 2 * margin_)
      bin = beside_edge(exact_, rounded_, x, bin + (fraction >> 31U));
    return lesser(bin, last_bin_);
  }

 private:
  /// Notes which samples lie from `low` to `high`, and returns the least.
  int128 cover(int128 low, int128 high, std::size_t count) {
    const int128 first = detail::greater(low, int128{std::numeric_limits<Sample>::min()});
    const int128 last = detail::lesser(high, int128{std::numeric_limits<Sample>::max()});
    if (first <= last) {
      first_ = static_cast<Sample>(first);
      last_ = static_cast<Sample>(last);
    }
    last_bin_ = static_cast<std::int64_t>(count) - 1;
    return first;
  }

  /// The first sample lies `offset` above the lowest edge, and no edge is more than `extent` bins
  /// from zero. If the edges are all multiples of some `grid`, a sample counts as half of that
  /// more, which keeps it away from them.
  void estimate(double offset, double scale, double extent, double grid) {
    const auto fixed = [](double bins) {
      return static_cast<uint128>(
          std::ldexp(std::fmin(std::fmax(bins, 0.0), double{max_count}), fraction_bits));
    };
    scale_ = fixed(scale);
    start_ = fixed((offset + grid / 2) * scale);
    const double error = (extent + static_cast<double>(last_bin_ + 1)) * 0x1p-50 + 0x1p-23;
    margin_ = static_cast<std::uint32_t>(std::fmin(error * 0x1p32, INT32_MAX));
  }

  /// It takes copies, since the address of a kernel's argument would put that in local memory.
  CUPRIM_DETAIL_NO_INLINE CUPRIM_HOST_DEVICE static std::int64_t beside_edge(exact_edges exact,
                                                                             rounded_edges rounded,
                                                                             Sample x,
                                                                             std::int64_t edge) {
    const bool is_exact = sizeof(Sample) == 8 && exact.count != 0;
    return (is_exact ? exact.is_below(x, edge) : rounded.is_below(x, edge)) ? edge - 1 : edge;
  }

  exact_edges exact_{};
  rounded_edges rounded_{};
  // In bins, with `fraction_bits`.
  uint128 scale_ = 0;
  uint128 start_ = 0;
  std::int64_t last_bin_ = 0;
  std::uint32_t margin_ = 0;  // the most that a place may be out, in 2^-32 of a bin
  Sample first_ = 1;
  Sample last_ = 0;
};

}  // namespace cuprim::detail

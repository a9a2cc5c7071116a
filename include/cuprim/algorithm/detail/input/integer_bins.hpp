// Which of a histogram's even bins an integer falls in. Most chips are slow at FP64, so a sample
// meets only integer arithmetic: its place is estimated in fixed point, and only if that is very
// close to an edge is it compared with the edge itself.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cuprim/atomic/detail/exact/round.hpp>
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

/// The edges that doubles give, as in `float_bins`.
struct rounded_edges {
  using term = exact_term<double>;

  term low;
  term step;

  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_below(int128 x, std::int64_t edge) const {
    term place = rounded({step.whole * edge, step.shift});
    // Terms too far apart to be added round to the larger.
    if (!place.absorb(low) && low.shift > place.shift) place = low;
    const auto [whole, shift] = rounded(place);
    const int exponent = shift - exact_format<double>::point;
    return x < (exponent >= 0 ? detail::scaled_up(whole, lesser(exponent, 70))
                              : -(-whole >> lesser(-exponent, 70)));
  }

 private:
  CUPRIM_HOST_DEVICE static term rounded(term x) {
    return term::of(detail::from_bits<double>(detail::nearest<double>(x)));
  }
};

template <class Sample>
class integer_bins {
  static constexpr int fraction_bits = 88;

 public:
  static constexpr std::size_t max_count = std::size_t{1} << 39U;

  integer_bins() = default;

  integer_bins(int128 low, int128 high, std::size_t count) {
    exact_ = {low, high - low, static_cast<std::int64_t>(count)};
    const int128 first = cover(low, high, count);
    const double scale = static_cast<double>(count) / static_cast<double>(exact_.range);
    estimate(static_cast<double>(first - low), scale, 0,
             exact_.range / count * count == exact_.range);
  }

  integer_bins(double low, double high, double step, std::size_t count) {
    rounded_ = {exact_term<double>::of(low), exact_term<double>::of(step)};
    const auto whole = [](double x) {
      return static_cast<int128>(std::fmin(std::fmax(x, -0x1p65), 0x1p65));
    };
    const int128 first = cover(whole(std::ceil(low)), whole(std::floor(high)), count);
    const double extent = std::fmax(std::fabs(low), std::fabs(high));
    estimate(static_cast<double>(first) - low, 1 / step, extent / step,
             low == std::floor(low) && step == std::floor(step));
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
  /// from zero. If the edges are whole, a sample counts as a half more, and so is never close to
  /// one.
  void estimate(double offset, double scale, double extent, bool has_whole_edges) {
    const auto fixed = [](double bins) {
      return static_cast<uint128>(
          std::ldexp(std::fmin(std::fmax(bins, 0.0), double{max_count}), fraction_bits));
    };
    scale_ = fixed(scale);
    start_ = fixed((offset + (has_whole_edges ? 0.5 : 0)) * scale);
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

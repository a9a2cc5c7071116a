// The totals of fixed sums add as plain integers once their marks are taken out. The marks travel
// as bytes of their own, and combine by their maximum or their union.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/bits/bit_cast.hpp>

namespace cuprim::detail {

/// The bytes of the limit and of its complement follow the marks. Their maxima are still each
/// other's complement only if every rank has the same limit. If not, every sum is marked.
struct mark_mover {
  std::int64_t* totals;
  std::size_t bins;
  std::uint8_t* marks;
  double limit;
  bool takes_out;

  static constexpr std::size_t bytes_for(std::size_t count) { return count + 2 * sizeof(double); }

  /// For each i below `bytes_for(bins)`.
  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    if (!takes_out) {
      if (i < bins) totals[i] |= limits_agree() ? marks[i] : 1;
    } else if (i < bins) {
      marks[i] = static_cast<std::uint8_t>(totals[i] & 1);
      totals[i] &= ~std::int64_t{1};
    } else {
      const std::uint64_t bits = i - bins < 8 ? detail::to_bits(limit) : ~detail::to_bits(limit);
      marks[i] = static_cast<std::uint8_t>(bits >> (i - bins) % 8 * 8);
    }
  }

 private:
  [[nodiscard]] CUPRIM_HOST_DEVICE bool limits_agree() const {
    int common = 0;
    for (std::size_t k = bins; k < bins + 8; ++k) common |= (marks[k] ^ marks[k + 8]) ^ 0xff;
    return common == 0;
  }
};

}  // namespace cuprim::detail

// The totals of fixed sums, spread over words that any number of ranks can add without overflow.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/core/config.hpp>

namespace cuprim::detail {

/// Each total has three words: the two halves of its steps, and its mark.
struct wide_totals {
  static constexpr std::size_t words_each = 3;

  std::int64_t* totals;
  std::int64_t* words;

  CUPRIM_HOST_DEVICE void spread(std::size_t bin) const {
    std::int64_t* const parts = words + words_each * bin;
    parts[0] = totals[bin] & 0xfffffffe;
    parts[1] = totals[bin] >> 32U;
    parts[2] = totals[bin] & 1;
  }

  /// A total is marked if any rank's was, if it overflows, or unless the ranks' sums are `alike`.
  CUPRIM_HOST_DEVICE void collect(std::size_t bin, bool alike = true) const {
    const std::int64_t* const parts = words + words_each * bin;
    const std::int64_t high = parts[1] + (parts[0] >> 32U);
    const bool is_known = alike && parts[2] == 0 && high == static_cast<std::int32_t>(high);
    totals[bin] = is_known ? high * (std::int64_t{1} << 32U) + (parts[0] & 0xffffffff) : 1;
  }
};

}  // namespace cuprim::detail

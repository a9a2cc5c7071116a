// The count, for a call that knows each bin's already: a statistic with no phases.
#pragma once

#include <cstdint>
#include <cuprim/algorithm/detail/reduction/statistic.hpp>
#include <cuprim/atomic/op.hpp>

namespace cuprim::detail {

struct count_statistic : basic_statistic<std::uint32_t, true> {
  template <class Count>
  CUPRIM_HOST_DEVICE static void finish(Count& out, std::uint64_t count) {
    if (count == 0) return;
    if constexpr (is_float<Count>) {
      out = detail::convert<Count>(detail::convert<double>(out) + static_cast<double>(count));
    } else {
      out = op::add{}(out, static_cast<Count>(count));
    }
  }
};

}  // namespace cuprim::detail

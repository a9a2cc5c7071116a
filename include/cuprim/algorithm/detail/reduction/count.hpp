// The count, which adds the number of each bin's items to its output.
#pragma once

#include <cstdint>
#include <cuprim/algorithm/detail/input/rows.hpp>
#include <cuprim/algorithm/detail/reduction/statistic.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/atomic/op.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Counts ones into a `Count`. A GPU block sees fewer than 2^32 of them, so its partial counts fit
/// the fastest slots. A float stops counting at 2^24, so it gets an integer total in one step.
template <class Count, class Executor>
using count_accumulator = reduce_accumulator<
    std::conditional_t<Executor::memory_space == space::device, std::uint32_t, std::uint64_t>,
    op::add, std::conditional_t<std::is_same_v<Count, float>, std::uint64_t, Count>>;

/// For a call that knows each bin's count already.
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

struct count_kind : basic_kind {
  template <class Out, class Count = typename Out::value_type>
  static constexpr misuse check_output = detail::unless(
      !is_rows<Out> && (is_integer<Count> || is_one_of<Count, float, double>), misuse::count_type);
};

}  // namespace cuprim::detail

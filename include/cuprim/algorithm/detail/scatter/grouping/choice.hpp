// Whether a scatter of rows should group them.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/rows.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/kernel.hpp>
#include <cuprim/algorithm/detail/scatter/sort_rows.hpp>
#include <cuprim/runtime/cpu.hpp>
#include <cuprim/runtime/staged.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Grouping needs all the rows at once, which `staged` never has, and vectors are too narrow for
/// it.
template <class Executor, class Values>
constexpr bool may_group() {
  if constexpr (is_rows<Values> && !std::is_same_v<Executor, fed_gpu>) {
    return Values::fixed_width == 0;
  } else {
    return false;
  }
}

/// The scratch memory that the total of one cell of `Out` takes, unless the rows are grouped.
template <class Accumulator, class Out, class Word = typename Accumulator::word>
inline constexpr std::size_t scratch_total_bytes =
    std::is_same_v<Word, typename Out::value_type> && Accumulator::words == 1
        ? 0
        : Accumulator::words * sizeof(Word);

inline namespace CUPRIM_DETAIL_COMPILER {

/// For `count` rows of `Values`. `total_bytes` is as `scratch_total_bytes` gives it.
template <class Accumulator, class Values>
bool prefers_grouping(const cpu& /*executor*/, std::size_t count, std::size_t width,
                      std::size_t /*bins*/, std::size_t total_bytes) {
  return count <= max_sorted_rows && total_bytes != 0 && width >= tuning::min_sorted_host_width;
}

template <class Accumulator, class Values>
bool prefers_grouping([[maybe_unused]] const gpu& executor, [[maybe_unused]] std::size_t count,
                      [[maybe_unused]] std::size_t width, [[maybe_unused]] std::size_t bins,
                      [[maybe_unused]] std::size_t total_bytes) {
#ifdef __CUDACC__
  const plan_overrides planning = gpu_internals::planning(executor);
  using grouped = field<destination<Accumulator>, Values>;
  const row_request request{
      count, {0, bins}, row_threads<grouped>, 1, {detail::field_request_for<grouped>(width)}};
  return count <= max_sorted_rows && width != 0 &&
         detail::grouping_pays(planning.limits, request, total_bytes,
                               static_cast<strategy>(planning.forced_strategy));
#else
  return false;
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail

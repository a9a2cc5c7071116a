// Runs one pass of the scatter engine on the executor that the caller chose. Each executor has its
// own `run_scatter`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/scatter/cpu.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/launch.hpp>
#include <cuprim/algorithm/detail/staged/scatter.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Takes the `placed_items` in `window` to `fields`, in batches that their partials can hold.
template <class Executor, class Input, class... Fields>
void scatter_fields(const Executor& executor, const Input& input, slice window,
                    const Fields&... fields) {
  const auto job = detail::make_job(input.indices, input.bins, window, input.reporter, fields...);
  constexpr std::size_t batch =
      SIZE_MAX - detail::greatest(SIZE_MAX - Fields::accumulator::max_terms...);
  if constexpr (batch == SIZE_MAX) {
    if (job.size() != 0) detail::run_scatter(executor, job);
  } else {
    for (std::size_t first = 0; first < job.size(); first += batch) {
      detail::run_scatter(executor, job.part(first, detail::lesser(batch, job.size() - first)));
    }
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail

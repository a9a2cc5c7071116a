// Runs one pass of the scatter engine on the executor that the caller chose. Each executor has its
// own `run_scatter`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/scatter/cpu.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/launch.hpp>
#include <cuprim/algorithm/detail/staged/scatter.hpp>

namespace cuprim::detail {

template <class Accumulator>
struct normalize_total {
  destination<Accumulator> to;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const { to.accumulator.normalize(to.bins(i)); }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Accumulator, class Bins>
void normalize_totals([[maybe_unused]] const Executor& executor,
                      [[maybe_unused]] const destination<Accumulator, Bins>& to) {
  if constexpr (Accumulator::max_terms != SIZE_MAX) {
    detail::run_for_each(
        executor, to.bins.count,
        normalize_total<Accumulator>{{to.accumulator, {to.bins.words, to.bins.count}}});
  }
}

/// Takes the `placed_items` in `window` to `fields`. It runs in batches that their totals can hold,
/// normalising after each but the last.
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
      if (first != 0) (detail::normalize_totals(executor, fields.to), ...);
      detail::run_scatter(executor, job.part(first, detail::lesser(batch, job.size() - first)));
    }
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail

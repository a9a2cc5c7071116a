// Runs jobs on the executor that the caller chose. Each executor has its own `run_scatter`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/scatter/cpu.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/launch.hpp>
#include <cuprim/algorithm/detail/staged/scatter.hpp>
#include <cuprim/algorithm/elementwise.hpp>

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

/// Runs `job` in batches that its totals can hold, normalising after each but the last.
template <class Executor, class Job>
void run_in_batches(const Executor& executor, const Job& job) {
  constexpr std::size_t batch = Job::max_terms;
  if constexpr (batch == SIZE_MAX) {
    if (job.size() != 0) detail::run_scatter(executor, job);
  } else {
    for (std::size_t first = 0; first < job.size(); first += batch) {
      if (first != 0) {
        job.fields.apply(
            [&](const auto&... each) { (detail::normalize_totals(executor, each.to), ...); });
      }
      detail::run_scatter(executor, job.part(first, detail::lesser(batch, job.size() - first)));
    }
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail

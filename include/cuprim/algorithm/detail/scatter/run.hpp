// Runs jobs on the executor that the caller chose. Each executor has its own `run_scatter`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/cpu.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/launch.hpp>
#include <cuprim/algorithm/detail/scatter/staged.hpp>
#include <cuprim/algorithm/elementwise.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Accumulator>
struct normalize_total {
  destination<Accumulator> to;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const { to.accumulator.normalize(to.bins(i)); }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Calls `work(runner, cells, reporter)`, where `runner` is an executor that can update `cells`,
/// and they are `out` or stand in for it. Applies the rule for invalid indices.
template <class Executor, class Out, class Policy, class Work>
void update_output(const Executor& executor, const Out& out, Policy policy, const Work& work) {
  const auto checked = [&](const auto& runner, const auto& cells) {
    detail::with_index_check(runner, policy, [&](auto reporter) { work(runner, cells, reporter); });
  };
  if constexpr (std::is_same_v<Executor, staged>) {
    detail::with_output_on_gpu(executor, out, checked);
  } else {
    checked(executor, out);
  }
}

template <class Executor, class Accumulator, class Bins>
void normalize_totals(const Executor& executor, const destination<Accumulator, Bins>& to) {
  detail::run_for_each(
      executor, to.bins.count,
      normalize_total<Accumulator>{{to.accumulator, {to.bins.words, to.bins.count}}});
}

/// Runs `job` in batches that its totals can hold, normalising after each but the last.
template <class Executor, class Job>
void run_in_batches(const Executor& executor, const Job& job) {
  constexpr std::size_t batch = Job::accumulator::max_terms;
  if constexpr (batch == SIZE_MAX) {
    detail::run_scatter(executor, job);
  } else {
    for (std::size_t first = 0; first < job.size(); first += batch) {
      if (first != 0) detail::normalize_totals(executor, job.to);
      detail::run_scatter(executor, job.part(first, detail::lesser(batch, job.size() - first)));
    }
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail

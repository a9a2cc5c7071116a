// A scatter of elements on the GPU, from top to bottom: describe it, plan, take the scratch memory,
// launch.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/elements.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/launcher.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/counters.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/element_job.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/short_input.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/table/kernel.hpp>
#include <cuprim/runtime/buffer.hpp>
#include <cuprim/runtime/launch.hpp>
#include <exception>
#include <optional>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
template <class Destination, class Indices, class Values>
scatter_request request_for(const element_job<Destination, Indices, Values>& job) {
  using accumulator = typename Destination::accumulator_type;
  using value = bucket_value<Destination, Values>;
  return {job.size(),
          job.bins,
          job.window,
          source_of<Indices>::bytes_read + source_of<Values>::bytes_read,
          accumulator::shared_slots::sizes,
          threads_of<Destination>,
          accumulator::atomics_per_update,
          sizeof(typename accumulator::word),
          is_ones<Values>,
          has_buckets<Destination, Values> ? fill_packs<value, Indices> : 0,
          stored_bytes<value>,
          source_of<Indices>::is_searched};
}

template <class Launcher, class Job>
void launch_with(const gpu& executor, scatter_plan plan, const Job& job) {
  static_assert(is_launcher<Launcher, Job>, "see strategy.hpp for what a launcher offers");
  plan.block.strategies_run = gpu_internals::planning(executor).strategies_run;
  Launcher::launch(executor, plan, job);
}

/// Buckets only save time, so a scatter does without them if there is no memory. It also does in a
/// graph that would have to allocate them itself, since such a graph cannot be cloned or nested.
inline std::optional<device_buffer<char>> take_buckets(const gpu& executor, std::size_t bytes) try {
  const device_guard guard(executor.device());
  if (gpu_internals::uses_default_pool(executor) && detail::is_capturing(executor.stream()))
    return {};
  return device_buffer<char>(executor, bytes);
} catch (const std::exception&) {  // a user's resource may fail in its own way
  return {};
}

/// `scatter_elements`, for a job of fewer than 2^31 updates that is known to be short.
template <class Job>
void scatter_few_elements(const gpu& executor, const Job& job) {
  detail::launch_with<short_input_launcher>(
      executor, detail::plan_short_input(gpu_internals::limits(executor), detail::request_for(job)),
      job);
}

template <class Job>
void scatter_elements(const gpu& executor, const Job& job) {
  const plan_overrides planning = gpu_internals::planning(executor);
  const auto forced = static_cast<strategy>(planning.forced_strategy);
  scatter_request request = detail::request_for(job);
  scatter_plan plan = plan_scatter(planning.limits, request, forced);

  if (plan.block.buckets.count != 0) {
    if (auto memory = take_buckets(executor, plan.buckets.scratch_bytes)) {
      plan.buckets.scratch = memory->data();
      return detail::launch_with<bucket_launcher>(executor, plan, job);
    }
    request.bucket_packs = 0;
    plan = plan_scatter(planning.limits, request, forced);
  }
  switch (plan.kind) {
    case scatter_plan::kernel::short_input:
      return detail::launch_with<short_input_launcher>(executor, plan, job);
    case scatter_plan::kernel::counters:
      return detail::launch_with<counters_launcher>(executor, plan, job);
    case scatter_plan::kernel::table:
      return detail::launch_with<table_launcher>(executor, plan, job);
  }
}
#endif

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail

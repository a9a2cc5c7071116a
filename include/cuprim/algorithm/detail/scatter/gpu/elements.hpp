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

/// `scatter_elements`, by the kernel for short inputs alone.
template <class Job>
void scatter_few_elements(const gpu& executor, const Job& job) {
  const plan_overrides planning = gpu_internals::planning(executor);
  scatter_plan plan = detail::plan_short_input(planning.limits, detail::request_for(job));
  plan.block.strategies_run = planning.strategies_run;
  detail::launch_short(executor, plan, job);
}

template <class Destination, class Indices, class Values>
void scatter_elements(const gpu& executor, const element_job<Destination, Indices, Values>& job) {
  const plan_overrides planning = gpu_internals::planning(executor);
  const auto forced = static_cast<strategy>(planning.forced_strategy);
  scatter_request request = detail::request_for(job);
  scatter_plan plan = plan_scatter(planning.limits, request, forced);

  auto buckets = plan.block.buckets.count != 0 ? take_buckets(executor, plan.buckets.scratch_bytes)
                                               : std::nullopt;
  if (plan.block.buckets.count != 0 && !buckets) {
    request.bucket_packs = 0;
    plan = plan_scatter(planning.limits, request, forced);
  }
  plan.block.strategies_run = planning.strategies_run;

  if (plan.kind == scatter_plan::kernel::short_input)
    return detail::launch_short(executor, plan, job);
  if constexpr (is_ones<Values>) {
    if (plan.kind == scatter_plan::kernel::counters)
      return detail::launch_counters(executor, plan, job);
  }
  const std::size_t batch_size = buckets ? plan.buckets.batch : job.size();
  for (std::size_t first = 0; first < job.size(); first += batch_size) {
    const auto batch = job.part(first, detail::lesser(batch_size, job.size() - first));
    const partition items = detail::partition_for(plan.launch.blocks, batch.indices, batch.values);
    const auto launch = [&](const scatter_plan& told) {
      detail::launch_table(executor, told, items, batch);
    };
    if (!buckets) return launch(plan);
    if constexpr (has_buckets<Destination, Values>)
      detail::launch_with_buckets(executor, plan, items, buckets->data(), batch, launch);
  }
}
#endif

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail

#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/drain.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/fill.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/table/kernel.hpp>
#include <cuprim/runtime/buffer.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// For each batch: the table kernel, and then the two that serve the blocks which chose buckets.
struct bucket_launcher {
  template <class Job>
  static void launch([[maybe_unused]] const gpu& executor,
                     [[maybe_unused]] const scatter_plan& whole, [[maybe_unused]] const Job& job) {
    if constexpr (has_buckets<typename Job::destination_type, typename Job::values_type>) {
      scatter_plan plan = whole;
      for (std::size_t first = 0; first < job.size(); first += plan.buckets.batch) {
        const auto batch = job.part(first, detail::lesser(plan.buckets.batch, job.size() - first));
        plan.block = detail::laid_out(plan.block, plan.launch.blocks, batch.indices, batch.values);
        launch_batch(executor, plan, batch, [&](const scatter_plan& with_offsets) {
          table_launcher::launch(executor, with_offsets, batch);
        });
      }
    }
  }

  /// `launch_first(plan)` queues the kernel whose blocks choose buckets and size them. Their shares
  /// are those of `plan.block`. `plan.buckets.scratch` holds the values, then the keys, and then
  /// the offsets.
  template <class Job, class LaunchFirst>
  static void launch_batch(const gpu& executor, scatter_plan plan, const Job& batch,
                           const LaunchFirst& launch_first) {
    using to = typename Job::destination_type;
    using value = bucket_value<to, typename Job::values_type>;
    using key_view = view<bucket_key, const bucket_key*, space::device>;
    bucket_stages& stages = plan.buckets;
    auto* const values = reinterpret_cast<value*>(stages.scratch);
    auto* const keys =
        reinterpret_cast<bucket_key*>(stages.scratch + stages.room * stored_bytes<value>);
    plan.block.buckets.offsets = reinterpret_cast<bucket_offsets*>(keys + stages.room);
    stages.each.buckets = plan.block.buckets;
    const auto kept_values = stored_view(values, stages.room);

    const device_guard guard(executor.device());
    CUPRIM_CHECK(
        cudaMemsetAsync(plan.block.buckets.offsets, 0, sizeof(bucket_offsets), executor.stream()));
    launch_first(plan);
    plan.block.layout.edge = 0;  // that kernel has committed it
    detail::launch_own(
        executor, config_of(stages.fill),
        bucket_fill_kernel<value, typename Job::indices_type, typename Job::values_type>,
        batch.indices, batch.values, plan.block, keys, values);
    detail::launch_own(executor, config_of(stages.drain),
                       bucket_drain_kernel<to, key_view, std::decay_t<decltype(kept_values)>>,
                       batch.to, key_view{keys, stages.room}, kept_values, stages.each,
                       batch.window.begin, stages.overhead);
  }

 private:
  template <class Value>
  static view<Value, const Value*, space::device> stored_view(Value* values, std::size_t count) {
    return {values, count};
  }
  static view<std::uint32_t, ones, space::device> stored_view(ones* /*values*/, std::size_t count) {
    return {{}, count};
  }
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif

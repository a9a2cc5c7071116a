// Queues the kernels of one batch whose blocks may choose buckets.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/drain.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/fill.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/table/kernel.hpp>
#include <cuprim/runtime/buffer.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Value>
view<Value, const Value*, space::device> stored_values(Value* values, std::size_t count) {
  return {values, count};
}
inline view<std::uint32_t, ones, space::device> stored_values(ones* /*values*/, std::size_t count) {
  return {{}, count};
}

/// `launch_first(plan)` queues the kernel whose blocks choose buckets and size them, and which
/// takes the edge of `items` whatever they choose. `scratch` holds the values, then the keys, and
/// then the offsets.
template <class Destination, class Indices, class Values, class LaunchFirst>
void launch_with_buckets(const gpu& executor, scatter_plan plan, partition items, char* scratch,
                         const element_job<Destination, Indices, Values>& batch,
                         const LaunchFirst& launch_first) {
  using value = bucket_value<Destination, Values>;
  bucket_stages& stages = plan.buckets;
  auto* const values = reinterpret_cast<value*>(scratch);
  auto* const keys = reinterpret_cast<bucket_key*>(scratch + stages.room * stored_bytes<value>);
  plan.block.buckets.offsets = reinterpret_cast<bucket_offsets*>(keys + stages.room);
  stages.each.buckets = plan.block.buckets;

  const device_guard guard(executor.device());
  CUPRIM_CHECK(
      cudaMemsetAsync(plan.block.buckets.offsets, 0, sizeof(bucket_offsets), executor.stream()));
  launch_first(plan);
  items.edge = 0;
  detail::launch_own(executor, config_of(stages.fill), bucket_fill_kernel<value, Indices, Values>,
                     batch.indices, batch.values, items, plan.block, keys, values);
  auto kept_keys = detail::stored_values(keys, stages.room);
  auto kept_values = detail::stored_values(values, stages.room);
  detail::launch_own(executor, config_of(stages.drain),
                     bucket_drain_kernel<Destination, decltype(kept_keys), decltype(kept_values)>,
                     batch.to, kept_keys, kept_values, stages.each, batch.window.begin,
                     stages.overhead);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif

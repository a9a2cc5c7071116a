// Launches the kernels behind the scatter family.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/drain.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/fill.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/plan.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/counters.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/short_input.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/table/block.hpp>
#include <cuprim/algorithm/detail/scatter/plan.hpp>
#include <cuprim/runtime/buffer.hpp>
#include <cuprim/runtime/launch.hpp>
#include <exception>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
template <class Target, class Indices, class Values>
__global__ void __launch_bounds__(scatter_threads<Target>, 1)
    scatter_kernel(Target target, const __grid_constant__ Indices indices,
                   const __grid_constant__ Values values, const __grid_constant__ scatter_plan plan,
                   index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  scatter_block<Target, Indices, Values> block(scatter_storage, target, indices, values, plan);
  block.run();
  if (reporter.record == nullptr) return;
  detail::report_first_lane(reporter, indices, block.find_invalid(), plan.bins);
}

template <class Target, class Indices, class Values>
void launch_long_scatter(const gpu& executor, const Target& target, const Indices& indices,
                         const Values& values, const scatter_plan& plan,
                         const index_reporter& reporter) {
  detail::launch_own(
      executor,
      {plan.blocks, plan.threads, plan.shape.bytes<typename Target::cells>() + compaction_bytes},
      scatter_kernel<Target, Indices, Values>, target, indices, values, plan, reporter);
}

template <class Indices, class Values>
inline constexpr std::size_t element_bytes =
    item_bytes<decltype(Indices::items)> + item_bytes<decltype(Values::items)>;

template <class Target, class Indices, class Values>
scatter_plan plan_for(const gpu& executor, const Indices& indices, const Values& values,
                      std::size_t bins, slice window) {
  return detail::plan_long_scatter<Target>(
      gpu_internals::limits(executor),
      detail::layout_for<scatter_pack>(indices.size(), indices.items, values.items),
      element_bytes<Indices, Values>, bins, window);
}

/// Longer inputs go through the buckets in batches.
inline constexpr std::size_t max_bucket_bytes = std::size_t{512} << 20U;

/// Returns false, having done nothing, if buckets cannot pay or there is no memory for them. They
/// are left out of graphs, since a graph that allocates cannot be cloned or nested.
template <class Target, class Indices, class Values>
bool try_buckets(const gpu& executor, const Target& target, const Indices& indices,
                 const Values& values, std::size_t bins, slice window,
                 const index_reporter& reporter) {
  using value = bucket_value<Target, Values>;
  using tile = bucket_tile<value, Indices>;
  constexpr std::size_t bytes_each = sizeof(bucket_key) + stored_bytes<value>;
  const device_limits& device = gpu_internals::limits(executor);
  const std::size_t batches = detail::ceil_div(indices.size(), max_bucket_bytes / bytes_each);
  const std::size_t batch = detail::ceil_div(indices.size(), batches);
  scatter_plan plan =
      detail::plan_for<Target>(executor, detail::part_of(indices, 0, batch), values, bins, window);
  detail::consider_buckets<Target>(device, plan, element_bytes<Indices, Values>,
                                   stored_bytes<value>);
  if (plan.buckets.count == 0 || sizeof(tile) > device.max_shared_bytes) return false;
  const device_guard guard(executor.device());
  if (detail::is_capturing(executor.stream())) return false;

  const std::size_t room =
      round_up(batch, bucket_alignment) + plan.buckets.count * bucket_alignment;
  device_buffer<char> memory(executor, 0);
  try {
    memory = device_buffer<char>(executor, room * bytes_each + sizeof(bucket_offsets));
  } catch (const std::exception&) {  // a user's resource may fail in its own way
    return false;
  }
  auto* const kept = reinterpret_cast<value*>(memory.data());
  auto* const keys = reinterpret_cast<bucket_key*>(memory.data() + room * stored_bytes<value>);
  plan.buckets.offsets = reinterpret_cast<bucket_offsets*>(keys + room);
  scatter_plan each = detail::plan_bucket<Target>(device, plan.buckets.shift);
  each.buckets = plan.buckets;
  const unsigned table_bytes = each.shape.bytes<typename Target::cells>();
  const view<bucket_key, const bucket_key*, space::device> key_view{keys, room};
  const auto value_view = [&] {
    if constexpr (std::is_same_v<value, ones>) {
      return view<std::uint32_t, ones, space::device>{{}, room};
    } else {
      return view<value, const value*, space::device>{kept, room};
    }
  }();

  for (std::size_t first = 0; first < indices.size(); first += batch) {
    const std::size_t count = detail::lesser(batch, indices.size() - first);
    auto some_indices = detail::part_of(indices, first, count);
    auto some_values = detail::part_of(values, first, count);
    plan.layout = detail::layout_for<scatter_pack>(count, some_indices.items, some_values.items);
    CUPRIM_CHECK(
        cudaMemsetAsync(plan.buckets.offsets, 0, sizeof(bucket_offsets), executor.stream()));
    detail::launch_long_scatter(executor, target, some_indices, some_values, plan,
                                from_position(reporter, first));
    detail::launch_own(executor, {plan.blocks, max_buckets, sizeof(tile)},
                       bucket_fill_kernel<value, decltype(some_indices), decltype(some_values)>,
                       some_indices, some_values, plan, keys, kept);
    detail::launch_own(executor, {each.blocks, each.threads, table_bytes + compaction_bytes},
                       bucket_drain_kernel<Target, std::decay_t<decltype(key_view)>,
                                           std::decay_t<decltype(value_view)>>,
                       target, key_view, value_view, each, window.begin,
                       round_up(each.passes * (4096 + table_bytes / 16), bucket_alignment));
  }
  return true;
}
#endif

/// Updates the bins in `window`, and reports an index that is not below `bins`.
template <class Target, class Indices, class Values>
void run_scatter([[maybe_unused]] const gpu& executor, [[maybe_unused]] const Target& target,
                 [[maybe_unused]] const Indices& indices, [[maybe_unused]] const Values& values,
                 [[maybe_unused]] std::size_t bins, [[maybe_unused]] slice window,
                 [[maybe_unused]] const index_reporter& reporter) {
  detail::require_cuda_compiler<Target>();
#ifdef __CUDACC__
  if (indices.size() <= max_short_input * executor.multiprocessors()) {
    return detail::run_short_scatter(executor, target, indices, values, bins, window, reporter);
  }
  if constexpr (std::is_same_v<decltype(Values::items), ones>) {
    const bool whole = window.end - window.begin == bins;
    if (whole && detail::try_count(executor, target, indices, bins, reporter)) return;
  }
  window = detail::reachable_part<typename Indices::value_type>(window);
  // As parts, so that both ways share their kernels.
  auto all_indices = detail::part_of(indices, 0, indices.size());
  auto all_values = detail::part_of(values, 0, values.size());
  if constexpr (has_buckets<Target, Values>) {
    if (detail::try_buckets(executor, target, all_indices, all_values, bins, window, reporter))
      return;
  }
  detail::launch_long_scatter(
      executor, target, all_indices, all_values,
      detail::plan_for<Target>(executor, all_indices, all_values, bins, window), reporter);
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail

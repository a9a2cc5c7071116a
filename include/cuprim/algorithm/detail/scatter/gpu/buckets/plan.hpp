// Decides whether a scatter may use buckets, and how many.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/storage.hpp>
#include <cuprim/algorithm/detail/scatter/plan.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// The plan for the bins of one bucket of 2^`shift`.
template <class Target>
scatter_plan plan_bucket(const device_limits& device, unsigned shift) {
  using cells = typename Target::cells;
  scatter_plan plan{};
  plan.bins = std::size_t{1} << shift;
  plan.window = {0, plan.bins};
  plan.blocks = device.multiprocessors;
  plan.threads = scatter_threads<Target>;
  // Replicas beyond this cost more to clear and drain than they save.
  const auto wanted = static_cast<unsigned>(detail::lesser(
      detail::greater(2 * plan.bins * cells::slot_bytes, 32768), max_table_bytes(device)));
  do {
    plan.shape = detail::shape_for<cells>(ceil_div(plan.bins, ++plan.passes), wanted);
  } while (plan.shape.tagged_slots != 0);
  return plan;
}

/// Adds buckets to `plan`, if they can pay.
template <class Target>
void consider_buckets(const device_limits& device, scatter_plan& plan, std::size_t element_bytes,
                      std::size_t value_bytes) {
  const std::size_t width = plan.window.end - plan.window.begin;
  const unsigned cheap_passes = Target::atomics_per_update == 1 ? 3 : 2;
  if (plan.shape.direct_keys != 0 && plan.option.passes <= cheap_passes) return;
  if (plan.shape.tagged_slots == 0 || plan.blocks > bucket_offsets::max_blocks ||
      width > std::size_t{max_buckets} << (8 * sizeof(bucket_key))) {
    return;
  }
  // Few buckets are written in long runs, but too few collide as they are counted.
  const std::size_t capacity = max_table_bytes(device) / Target::cells::slot_bytes;
  unsigned shift = 0;
  while (width >> shift >= 64 && std::size_t{2} << shift <= capacity) ++shift;
  while (ceil_div(width, std::size_t{1} << shift) > max_buckets) ++shift;

  const std::size_t passes = detail::plan_bucket<Target>(device, shift).passes;
  const std::size_t output_bytes = width * Target::bytes_per_bin;
  const std::size_t launches = 100'000'000;  // costs are as in scatter_plan.hpp
  const std::size_t tables = 2 * output_bytes + width * Target::cells::slot_bytes / 4;
  const std::size_t cost = 3 * element_bytes / 2 + 2 * (2 + value_bytes) + 6 * (passes - 1) +
                           (launches + tables) / plan.layout.count;
  const std::size_t cached = lesser(output_bytes, device.l2_bytes / 2);
  const std::size_t miss_cost =
      Target::atomics_per_update *
      (uncached_atomic_cost - (uncached_atomic_cost - cached_atomic_cost) * cached / output_bytes);
  // That counts only traffic. Sorting costs more, which matters where little is to be gained.
  constexpr std::size_t sorting = 12;
  if (cost + sorting >= miss_cost) return;
  // Hot keys crowd their buckets, which is worth bearing only far beyond the L2 cache. They show as
  // fewer misses than even keys would have.
  const bool bears_hot_keys = output_bytes >= std::size_t{2} * device.l2_bytes && passes <= 2;
  const std::size_t slotless = width - lesser(width, plan.shape.slot_count());
  plan.buckets = {static_cast<unsigned>(ceil_div(width, std::size_t{1} << shift)), shift,
                  static_cast<unsigned>(plan.threads * cost / miss_cost),
                  static_cast<unsigned>(bears_hot_keys ? 0 : 70 * slotless / width), nullptr};
  // That leaves the passes to hot keys, which stay in the cache in larger parts.
  if (plan.shape.direct_keys == 0) plan.option.passes = ceil_div(plan.option.passes * 3, 5);
}

}  // namespace cuprim::detail
#endif

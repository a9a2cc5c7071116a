// How a block reads its share of a scatter, when the table cannot hold every bin.
#pragma once

#include <cuprim/algorithm/detail/scatter/plan.hpp>
#include <cuprim/atomic/detail/table/combiner.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

enum class strategy {
  table,
  passes,          // see `pass_option`
  periodic_flush,  // the indices dwell on a few bins and move on, so the table is emptied now and
                   // then
  buckets,         // see buckets.hpp
};

/// Whether there is a choice of ways, and enough input to judge by.
__device__ inline bool needs_sample(block_share share, const scatter_plan& plan) {
  return plan.shape.tagged_slots != 0 && plan.passes == 1 &&
         scatter_pack * share.packs >= table_samples * blockDim.x;
}

/// Opens the table and tries it on a sample, to see how many updates will miss it and where they
/// land. The whole block calls it.
template <class Target, class Indices>
__device__ strategy choose_strategy(combiner<Target>& table, const Indices& indices,
                                    block_share share, const scatter_plan& plan) {
  // Each warp takes stretches from all over the share.
  const unsigned stride = scatter_pack * share.packs / (table_samples * blockDim.x) * warp_lanes;
  array<unsigned, table_samples> keys;
  CUPRIM_DETAIL_UNROLL
  for (unsigned i = 0; i < table_samples; ++i) {
    const auto bin = detail::element(
        indices, share.first + (threadIdx.x / warp_lanes * table_samples + i) * stride + lane_id());
    keys[i] = plan.covers(bin) ? static_cast<unsigned>(bin - plan.window.begin) : no_key;
  }
  const auto width = static_cast<unsigned>(plan.window.end - plan.window.begin);
  table.open(plan.window.begin, plan.shape.direct_keys != 0 ? width - plan.shape.direct_keys : 0);
  CUPRIM_DETAIL_UNROLL
  for (unsigned i = 1; i < table_samples; ++i) table.find(keys[i]);
  __syncthreads();
  const bool missed = keys[0] != no_key && !table.has_slot(keys[0]);
  const unsigned neighbour = __shfl_xor_sync(full_warp, keys[0], 1);
  const unsigned distance = __usad(keys[0], neighbour, 0);
  const auto misses_where = [&](bool holds) {
    return static_cast<unsigned>(__syncthreads_count(missed && holds));
  };

  // Pairs that are near each other, in either order. Sorted ones merge without a table.
  const bool local = distance <= plan.shape.tagged_slots / 4;
  const bool falls = (neighbour < keys[0]) == (threadIdx.x % 2 == 0);
  if (plan.shape.direct_keys == 0 &&
      detail::lesser(misses_where(local && distance != 0 && falls),
                     misses_where(local && distance != 0 && !falls)) >= blockDim.x / 8) {
    return strategy::periodic_flush;
  }
  if (plan.buckets.count != 0) {
    const unsigned covered = __syncthreads_count(keys[0] != no_key);
    if (plan.buckets.pay(misses_where(distance > 2U << plan.buckets.shift), covered))
      return strategy::buckets;
  }
  if (plan.option.passes <= 1) return strategy::table;
  if (Target::cells::spill_bytes != 0 && plan.shape.direct_keys != 0) {
    // Cells that retry would wait on hot keys in every pass.
    const bool repeated = __popc(__match_any_sync(full_warp, keys[0])) > 1 && keys[0] != no_key;
    if (static_cast<unsigned>(__syncthreads_count(repeated)) >= blockDim.x / 16)
      return strategy::table;
  }
  return misses_where(distance > plan.option.nearby) >= plan.option.min_misses ? strategy::passes
                                                                               : strategy::table;
}

}  // namespace cuprim::detail
#endif

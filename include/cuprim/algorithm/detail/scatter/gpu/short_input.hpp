// The kernel for inputs too short to repay a large table. A block updates the output directly,
// unless its first few indices show that a small table will pay.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/element_job.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/sketch.hpp>
#include <cuprim/atomic/detail/table/combiner.hpp>
#include <cuprim/runtime/launch.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Takes the positions below `end` that this thread has from `at` through a table in `storage`.
/// Lanes take consecutive updates, so that whatever misses the table coalesces as it would in a
/// plain kernel. Returns whether this thread met an invalid index.
template <class Destination, class Indices, class Values>
__device__ bool update_through_small_table(void* storage, const Destination& to,
                                           const Indices& indices, const Values& values,
                                           const block_plan& plan, unsigned at, unsigned end) {
  typename Indices::value_type next_bin = indices.items[lesser(at, end - 1)];
  typename Values::value_type next_term = values.items[lesser(at, end - 1)];
  combiner<Destination> table(storage, plan.shape, to, {threadIdx.x, blockDim.x});
  table.open(plan.window.begin);
  bool met_invalid = false;
  for (; at < end; at += blockDim.x) {
    const auto bin = next_bin;
    const auto term = next_term;
    next_bin = indices.items[lesser(at + blockDim.x, end - 1)];
    next_term = values.items[lesser(at + blockDim.x, end - 1)];
    met_invalid = met_invalid || !detail::is_below(bin, plan.bins);
    table.update({detail::key_in(bin, plan.window.begin, static_cast<unsigned>(plan.window.size())),
                  to.accumulator.lift(term)});
  }
  table.flush();
  return met_invalid;
}

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Destination, class Indices, class Values>
__global__ void __launch_bounds__(threads_of<Destination>)
    short_scatter_kernel(Destination to, const __grid_constant__ Indices indices,
                         const __grid_constant__ Values values, partition items,
                         const __grid_constant__ block_plan plan, index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  const auto begin = static_cast<unsigned>(items.share_of(blockIdx.x).begin);
  const auto end = static_cast<unsigned>(items.share_of(blockIdx.x).end);
  if (begin >= end) return;

  strategy chosen = plan.settled;
  bool met_invalid = false;
  if constexpr (Destination::accumulator_type::atomics_per_update == 1) {
    if (chosen != strategy::small_table) {
      direct_updates<Destination, Indices, Values> direct(indices, plan, {begin, end},
                                                          ceil_div(end - begin, blockDim.x));
      if (chosen == strategy::automatic) {
        const unsigned key = direct.first_key();
        // A table that holds every bin turns scattered atomics into coalesced ones.
        const bool table_pays =
            detail::has_hot_key<1>({{key}}, reinterpret_cast<unsigned*>(scatter_storage)) ||
            (plan.shape.tagged_slots == 0 && !keys_are_sparse(key) &&
             !keys_are_local(key, plan.shape.direct_keys));
        chosen = table_pays ? strategy::small_table : strategy::direct;
      }
      if (chosen == strategy::direct) met_invalid = direct.run(to, values);
    }
  }
  if (chosen == strategy::small_table) {
    met_invalid = detail::update_through_small_table(scatter_storage, to, indices, values, plan,
                                                     begin + threadIdx.x, end);
  }
  detail::note_strategy(plan, chosen);

  detail::report_invalid_among(reporter, indices, {begin, end}, plan.bins, met_invalid);
}

/// Keys have 32 bits, so there is a launch for each 2^31 bins.
template <class Destination, class Indices, class Values>
void launch_short(const gpu& executor, const scatter_plan& plan,
                  const element_job<Destination, Indices, Values>& job) {
  const partition items = partition::evenly(job.size(), plan.launch.blocks, warp_lanes);
  block_plan block = plan.block;
  for (unsigned pass = 0; pass < block.passes; ++pass) {
    block.window.begin = job.window.begin + pass * max_per_block;
    block.window.end = detail::lesser(block.window.begin + max_per_block, job.window.end);
    detail::launch_own(executor, config_of(plan.launch),
                       short_scatter_kernel<Destination, Indices, Values>, job.to, job.indices,
                       job.values, items, block, job.reporter);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif

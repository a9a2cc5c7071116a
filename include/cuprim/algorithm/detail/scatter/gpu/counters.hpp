// Counting into bins that fit in shared memory, or nearly. An increment there is one instruction
// however many lanes share its address, so nothing needs merging, and counting keeps up with
// memory.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/computed.hpp>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/input/mapped.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/element_job.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/reading.hpp>
#include <cuprim/atomic/detail/table/block_tools.hpp>
#include <cuprim/runtime/launch.hpp>
#include <type_traits>

#ifdef __CUDACC__
namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Enough bits to tell an index's bin.
template <class Indices>
using count_word = std::conditional_t<gives_near_bins<decltype(Indices::items)>, unsigned,
                                      index_word<typename Indices::value_type>>;

/// Counts `plan.shape.direct_keys` bins in each pass over the input.
template <class Destination, class Indices>
__global__ void __launch_bounds__(tuning::max_threads, 1)
    count_kernel(Destination to, const __grid_constant__ Indices indices, partition items,
                 block_plan plan, index_reporter reporter) {
  const auto bins = static_cast<unsigned>(plan.bins);
  const unsigned width = plan.shape.direct_keys;
  detail::note_strategy(plan, strategy::counters);
  using index = typename Indices::value_type;
  extern __shared__ uint4 scatter_storage[];
  auto* const counts = reinterpret_cast<unsigned*>(scatter_storage);
  unsigned& uncounted = counts[width + 1];

  for (unsigned first = 0; first < bins; first += width) {
    // Indices outside this pass are counted in one more bin, which saves a branch.
    const unsigned others = lesser(width, bins - first);
    block_team{threadIdx.x, tuning::max_threads}.fill(counts, others + 1, 0U);
    __syncthreads();
    detail::for_each_index_in(items, indices, [&](index bin) {
      ::atomicAdd(counts + detail::lesser(static_cast<count_word<Indices>>(bin) - first, others),
                  1U);
    });
    __syncthreads();

    unsigned counted = 0;
    for (unsigned i = threadIdx.x; i < others; i += tuning::max_threads) {
      if (counts[i] != 0) to.commit(first + i, counts[i]);
      counted += counts[i];
    }
    if (first != 0) {
      atomicSub(&uncounted, counted);
    } else if (threadIdx.x == 0) {
      uncounted = counts[others];
    }
    __syncthreads();
  }

  // What no pass counted is invalid.
  detail::report_invalid_in(items, indices, bins, reporter, uncounted != 0);
}

template <class Destination, class Indices, class Values>
void launch_counters(const gpu& executor, const scatter_plan& plan,
                     const element_job<Destination, Indices, Values>& job) {
  detail::launch_own(
      executor, config_of(plan.launch), count_kernel<Destination, Indices>, job.to, job.indices,
      detail::partition_for(plan.launch.blocks, job.indices, job.values), plan.block, job.reporter);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif

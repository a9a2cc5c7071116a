// Counting into bins that fit in shared memory, or nearly. An increment there is one instruction
// however many lanes share its address, so nothing needs merging, and counting keeps up with
// memory.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/plan.hpp>
#include <cuprim/algorithm/detail/source/pack.hpp>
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

/// Counts `width` bins in each pass over the input.
template <class Target, class Indices>
__global__ void __launch_bounds__(scatter_max_threads, 1)
    count_kernel(Target target, Indices indices, pack_layout layout, unsigned bins, unsigned width,
                 index_reporter reporter) {
  using index = typename Indices::value_type;
  extern __shared__ uint4 scatter_storage[];
  auto* const counts = reinterpret_cast<unsigned*>(scatter_storage);
  unsigned& uncounted = counts[width + 1];

  for (unsigned first = 0; first < bins; first += width) {
    // Indices outside this pass are counted in one more bin, which saves a branch.
    const unsigned others = lesser(width, bins - first);
    block_team{threadIdx.x, scatter_max_threads}.fill(counts, others + 1, 0U);
    __syncthreads();
    detail::stream_elements(indices, layout, [&](index bin, std::size_t /*position*/) {
      ::atomicAdd(counts + detail::lesser(static_cast<count_word<Indices>>(bin) - first, others),
                  1U);
    });
    __syncthreads();

    unsigned counted = 0;
    for (unsigned i = threadIdx.x; i < others; i += scatter_max_threads) {
      if (counts[i] != 0) target.commit(first + i, counts[i]);
      counted += counts[i];
    }
    if (first != 0) {
      atomicSub(&uncounted, counted);
    } else if (threadIdx.x == 0) {
      uncounted = counts[others];
    }
    __syncthreads();
  }

  // What no pass counted is invalid. Only then does the block look for where.
  if (reporter.record == nullptr || uncounted == 0) return;
  std::size_t invalid = indices.size();
  detail::stream_elements(indices, layout, [&](index bin, std::size_t position) {
    if (!detail::is_below(bin, bins)) invalid = position;
  });
  detail::report_first_lane(reporter, indices, invalid, bins);
}

/// Returns false, having done nothing, if the general kernel should count.
template <class Target, class Indices>
bool try_count(const gpu& executor, const Target& target, const Indices& indices, std::size_t bins,
               const index_reporter& reporter) {
  constexpr std::size_t max_passes = 4;
  const device_limits& device = gpu_internals::limits(executor);
  const std::size_t each = indices.size() / device.multiprocessors;
  const std::size_t passes = ceil_div(bins, max_table_bytes(device) / sizeof(unsigned));
  if (each <= max_short_input || each > max_per_block || bins == 0 || bins > each ||
      passes > max_passes) {
    return false;
  }
  const auto width = static_cast<unsigned>(ceil_div(bins, passes));
  detail::launch_own(executor,
                     {device.multiprocessors, scatter_max_threads, (width + 2) * sizeof(unsigned)},
                     count_kernel<Target, Indices>, target, indices,
                     detail::layout_for<scatter_pack>(indices.size(), indices.items),
                     static_cast<unsigned>(bins), width, reporter);
  return true;
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif

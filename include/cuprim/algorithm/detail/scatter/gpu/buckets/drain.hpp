// Takes full buckets through tables to the output. Blocks get even parts of all the buckets laid
// end to end, so that a large bucket is shared and small ones are not.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/storage.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/table/block.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// `plan` is for the bins of one bucket, and the first bucket starts at `first_bin`. Each bucket
/// counts as `overhead` elements longer than it is, for clearing and flushing its tables.
template <class Destination, class Keys, class Values>
__global__ void __launch_bounds__(threads_of<Destination>, 1)
    bucket_drain_kernel(Destination to, const __grid_constant__ Keys keys,
                        const __grid_constant__ Values values,
                        const __grid_constant__ block_plan plan, std::size_t first_bin,
                        unsigned overhead) {
  extern __shared__ uint4 scatter_storage[];
  const unsigned buckets = plan.buckets.count;
  const bucket_offsets* const offsets = plan.buckets.offsets;
  if (offsets->extent == 0) return;
  const unsigned each =
      round_up(ceil_div(offsets->extent + buckets * overhead, gridDim.x), bucket_alignment);
  const unsigned begin = each * blockIdx.x;
  const auto offset_of = [&](unsigned bucket) {
    return offsets->starts[bucket] + bucket * overhead;
  };

  unsigned bucket = 0;  // the last that starts no later than this block's part
  for (unsigned i = threadIdx.x + 1; i <= max_buckets; i += blockDim.x) {
    bucket += detail::count_in_block(i < buckets && offset_of(i) <= begin);
  }

  scatter_block<Destination, Keys, Values> block(scatter_storage, to, keys, values, plan);
  for (; bucket < buckets; ++bucket) {
    const unsigned offset = offset_of(bucket);
    if (offset >= begin + each) return;
    const unsigned from = greater(begin, offset) - offset;
    const unsigned until = lesser(begin + each - offset, offsets->sizes[bucket]);
    if (from >= until) continue;

    const block_share share{offsets->starts[bucket] + from, (until - from) / pack_width};
    const std::size_t base = first_bin + (std::size_t{bucket} << plan.buckets.shift);
    if (threadIdx.x < (until - from) % pack_width) {
      const std::size_t last = share.first + pack_width * share.packs + threadIdx.x;
      to.commit(base + detail::element(keys, last),
                to.accumulator.lift(detail::element(values, last)));
    }
    if (share.packs != 0) block.stream(share, plan.passes, base);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif

// Makes the shares of an exact scatter whose items are sorted by bucket. One kernel sizes the
// buckets, and sees whether the indices are in order already. Another lists the shares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/plan/owners.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/fill.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/sizes.hpp>

namespace cuprim::detail {

#ifdef __CUDACC__

struct owner_share {
  unsigned begin;
  unsigned end;
  unsigned bucket;
  unsigned split;  // the bucket's number among those that are split, or `no_key`
};

/// In device memory, and zero at the start. The shares follow it.
struct alignas(16) share_list {
  bucket_offsets offsets;
  unsigned is_unsorted;
  unsigned count;
  unsigned taken;  // beyond the first of each block
  unsigned splits;
  unsigned split_buckets[max_buckets];

  [[nodiscard]] __device__ owner_share* shares() {
    return reinterpret_cast<owner_share*>(this + 1);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// `plan` is that of the kernel which fills the buckets. An invalid index is out of order.
template <class Indices>
__global__ void __launch_bounds__(tuning::max_threads, 1)
    bucket_size_kernel(const __grid_constant__ Indices indices,
                       const __grid_constant__ partition items,
                       const __grid_constant__ block_plan plan, share_list* list,
                       index_reporter reporter) {
  using word = index_word<typename Indices::value_type>;
  extern __shared__ uint4 scatter_storage[];
  bucket_sizes sizes(scatter_storage, plan.buckets.shift);
  const auto bins = static_cast<word>(plan.window.end);
  const auto before = [&](std::size_t i) {
    return static_cast<word>(detail::element(indices, greater(i, 1) - 1));
  };
  bool falls = false;
  bool met_invalid = false;
  const auto count = [&](word last, word bin) {
    falls = falls || bin < last;
    met_invalid = met_invalid || bin >= bins;
    if (bin < bins) sizes.count(static_cast<unsigned>(bin));
    return bin;
  };

  const block_share share = block_share::of(items);
  struct fetched {
    word last;  // before the pack
    decltype(detail::fetch_pack<pack_width>(indices, 0)) pack;
  };
  const auto fetch = [&](unsigned at) {
    const std::size_t first = share.position_of(at);
    return fetched{before(first), detail::fetch_pack<pack_width, reading::cached>(indices, first)};
  };
  if (share.packs != 0) {
    detail::read_ahead(threadIdx.x, tuning::max_threads, share.packs, fetch,
                       [&](fetched next, unsigned /*at*/) {
                         CUPRIM_DETAIL_UNROLL
                         for (int i = 0; i < pack_width; ++i)
                           next.last = count(next.last, static_cast<word>(next.pack[i]));
                       });
  }
  if (has_edge(items)) {
    const std::size_t position = items.edge_position(threadIdx.x);
    count(before(position),
          static_cast<word>(detail::checked_bin(indices, position, plan.bins, reporter)));
  }
  sizes.publish(list->offsets);
  if (__syncthreads_or(falls || met_invalid) != 0 && threadIdx.x == 0) list->is_unsorted = 1;
  detail::report_invalid_among(reporter, indices, items.share_of(blockIdx.x), plan.bins,
                               met_invalid);
}

/// Each thread looks after one bucket. The first block writes the list, with the long shares of
/// split buckets first, and all of them clear those buckets' limbs, which take `split_words` each.
template <class = void>
__global__ void __launch_bounds__(max_buckets, 1)
    list_shares_kernel(owner_plan plan, share_list* list, std::int64_t* limbs,
                       std::size_t split_words) {
  extern __shared__ uint4 scatter_storage[];
  const auto sum_before = [&](unsigned value) {
    __syncthreads();
    return detail::block_prefix(value, reinterpret_cast<unsigned*>(scatter_storage));
  };
  const unsigned bucket = threadIdx.x;
  const unsigned size = list->offsets.sizes[bucket];
  const bool is_split = size > plan.most_owned;
  const prefix split = sum_before(is_split ? 1 : 0);
  for (std::size_t i = blockIdx.x * max_buckets + bucket; i < split.total * split_words;
       i += gridDim.x * max_buckets)
    limbs[i] = 0;
  if (blockIdx.x != 0) return;

  const bool is_sorted = list->is_unsorted == 0;
  if (is_sorted) list->offsets.chosen_by[bucket] = 0;  // so no block fills the buckets
  const unsigned begin = sum_before(is_sorted ? size : round_up(size, bucket_alignment)).before;
  const unsigned parts = is_split ? ceil_div(size, plan.split_items) : 0;
  const prefix long_shares = sum_before(parts);
  const prefix owned = sum_before(size != 0 && !is_split ? 1 : 0);
  for (unsigned k = 0; k < parts; ++k) {
    const unsigned first = begin + k * plan.split_items;
    list->shares()[long_shares.before + k] = {first, lesser(first + plan.split_items, begin + size),
                                              bucket, split.before};
  }
  if (is_split) {
    list->split_buckets[split.before] = bucket;
  } else if (size != 0) {
    list->shares()[long_shares.total + owned.before] = {begin, begin + size, bucket, no_key};
  }
  if (bucket != 0) return;
  list->count = long_shares.total + owned.total;
  list->splits = split.total;
}

}  // namespace CUPRIM_DETAIL_COMPILER

#endif

}  // namespace cuprim::detail

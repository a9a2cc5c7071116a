// Moves a block's share of the input into the buckets. Each tile is first sorted in shared memory,
// so that it is written in runs.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/storage.hpp>
#include <cuprim/algorithm/detail/scatter/plan.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

struct prefix {
  unsigned before;
  unsigned total;
};

/// Sums `value` over a block of 32 warps. `warp_totals` is free again after the next barrier.
__device__ inline prefix block_prefix(unsigned value, unsigned* warp_totals) {
  const auto through_lane = [](unsigned sum) {
    CUPRIM_DETAIL_UNROLL
    for (unsigned step = 1; step < warp_lanes; step *= 2) {
      const unsigned below = __shfl_up_sync(full_warp, sum, step);
      if (lane_id() >= step) sum += below;
    }
    return sum;
  };
  const unsigned warp = threadIdx.x / warp_lanes;
  const unsigned in_warp = through_lane(value);
  if (lane_id() == warp_lanes - 1) warp_totals[warp] = in_warp;
  __syncthreads();
  const unsigned own = warp_totals[lane_id()];
  const unsigned warps = through_lane(own);
  return {__shfl_sync(full_warp, warps - own, static_cast<int>(warp)) + in_warp - value,
          __shfl_sync(full_warp, warps, warp_lanes - 1)};
}

template <class Value, class Indices>
struct bucket_tile {
  static constexpr std::size_t bytes_each =
      detail::greater(item_bytes<decltype(Indices::items)>, 4) + stored_bytes<Value>;
  /// As many as a thread has registers for.
  static constexpr int packs = bytes_each <= 8 ? 4 : bytes_each <= 12 ? 3 : 2;
  static constexpr unsigned size = packs * scatter_pack * max_buckets;

  Value values[stored_bytes<Value> == 0 ? 1 : size];
  unsigned keys[size];  // bins, counted from the window's first
  unsigned cursors[max_buckets];
  unsigned moves[max_buckets];  // from a place in the tile to one in the buckets
  unsigned warp_totals[warp_lanes];
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Value, class Indices, class Values>
__global__ void __launch_bounds__(max_buckets, 1)
    bucket_fill_kernel(const __grid_constant__ Indices indices,
                       const __grid_constant__ Values values,
                       const __grid_constant__ scatter_plan plan, bucket_key* bucket_keys,
                       Value* bucket_values) {
  using tile_type = bucket_tile<Value, Indices>;
  constexpr int n = scatter_pack;
  constexpr int packs = tile_type::packs;
  constexpr bool has_values = stored_bytes<Value> != 0;
  extern __shared__ uint4 scatter_storage[];
  auto& tile = *reinterpret_cast<tile_type*>(scatter_storage);
  bucket_offsets& offsets = *plan.buckets.offsets;
  if (offsets.chosen_by[blockIdx.x] == 0) return;

  // Each thread looks after one bucket. Every block finds, and writes, the same starts.
  const unsigned mine = threadIdx.x;
  const prefix start =
      detail::block_prefix(round_up(offsets.sizes[mine], bucket_alignment), tile.warp_totals);
  offsets.starts[mine] = start.before;
  if (mine == 0) offsets.extent = start.total;
  tile.cursors[mine] = 0;
  __syncthreads();

  const block_share share = block_share::of(plan.layout);
  const unsigned shift = plan.buckets.shift;
  const auto width = static_cast<unsigned>(plan.window.end - plan.window.begin);
  array<uninitialized<decltype(detail::fetch_pack<n>(indices, 0))>, packs> bins;
  array<uninitialized<decltype(detail::fetch_pack<n>(values, 0))>, packs> terms;
  const auto fetch = [&](unsigned first) {
    CUPRIM_DETAIL_UNROLL
    for (int p = 0; p < packs; ++p)
      bins[p].value =
          detail::fetch_pack<n>(indices, share.position_of(first + p * max_buckets + mine));
    CUPRIM_DETAIL_UNROLL
    for (int p = 0; p < packs; ++p)
      terms[p].value =
          detail::fetch_pack<n>(values, share.position_of(first + p * max_buckets + mine));
  };

  fetch(0);
  for (unsigned first = 0; first < share.packs; first += packs * max_buckets) {
    array<unsigned, packs * n> keys;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < packs * n; ++i) {
      const bool exists = first + i / n * max_buckets + mine < share.packs;
      keys[i] = detail::key_in(bins[i / n].value[i % n], plan.window.begin, exists ? width : 0);
      if (keys[i] != no_key) ::atomicAdd(tile.cursors + (keys[i] >> shift), 1U);
    }
    __syncthreads();

    const unsigned run = tile.cursors[mine];
    const unsigned reserved = run != 0 ? atomicAdd(offsets.filled + mine, run) : 0;
    const prefix place = detail::block_prefix(run, tile.warp_totals);
    tile.cursors[mine] = place.before;
    __syncthreads();

    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < packs * n; ++i) {
      if (keys[i] == no_key) continue;
      const unsigned at = ::atomicAdd(tile.cursors + (keys[i] >> shift), 1U);
      tile.keys[at] = keys[i];
      if constexpr (has_values) tile.values[at] = detail::convert<Value>(terms[i / n].value[i % n]);
    }
    tile.moves[mine] = start.before + reserved - place.before;
    fetch(first + packs * max_buckets);
    __syncthreads();

    tile.cursors[mine] = 0;
#pragma unroll 4
    for (unsigned at = mine; at < place.total; at += max_buckets) {
      const unsigned key = tile.keys[at];
      const unsigned to = at + tile.moves[key >> shift];
      bucket_keys[to] = static_cast<bucket_key>(key & ((1U << shift) - 1));
      if constexpr (has_values) bucket_values[to] = tile.values[at];
    }
    __syncthreads();
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
